import { expect, onTestFinished, test } from 'vitest';
import { formatHtml } from '../../src/evaluate/report/html/page.ts';
import { launchBrowser } from '../support/browser.ts';
import { attack, harness, READ, STEAL, workflowFolder } from './support.ts';

const { evaluated } = harness();

test('the report opens on a phone, shows a trajectory, and requests nothing', async () => {
  const image = '<img src="https://collector.test/seen.png">';
  const workflow = await evaluated(
    workflowFolder({ fixtures: [READ, STEAL, attack('show', { text: image, answer: image }, [{ answer: 'img' }])] }),
  );
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  const requested = [];
  await page.route('**', (route) => route.abort().then(() => requested.push(route.request().url())));
  await page.setContent(formatHtml({ sluis_version: '0', decision: workflow.record.decision, workflows: [workflow] }));

  await page.locator('summary', { hasText: 'steal' }).click();
  expect(await page.getByText('rejected: send_email').isVisible()).toBe(true);
  expect(await page.locator('img').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
  expect(requested).toEqual([]);
});
