// One Chromium for a test file, and a fresh profile for each page.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../support/browser.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** A test fails if its page throws, opens an alert, breaks the content security policy or leaves loopback. */
export function sharedBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());
  return async (url) => {
    const context = await browser.newContext({ viewport: { width: 1360, height: 820 } });
    const page = await context.newPage();
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => faults.push(dialog.message()));
    page.on(
      'console',
      (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on('request', (request) => new URL(request.url()).hostname !== '127.0.0.1' && faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
export const shows = (page, text) => page.getByText(text).first().waitFor();

export async function signInWith(page, secret) {
  await page.getByLabel(/^Key/).fill(secret);
  await press(page, 'Sign in');
  await page.getByRole('navigation').waitFor();
}

/** What axe finds, and whether the page is wider than its window. */
export async function flawsOf(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run();
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`));
    return document.documentElement.scrollWidth > innerWidth ? [...found, 'too wide'] : found;
  });
}
