import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { addSamples } from '../../src/evaluate/demo-traffic.ts';
import { listIncidents } from '../../src/rollout/incidents.ts';
import { HONEST, office as rolloutOffice } from '../rollout/project.ts';
import { flawsOf, press, sharedBrowser, shows, signInWith } from './browser.ts';
import { office, withAdmin } from './office.ts';

const open = sharedBrowser();

const PAGES = [
  'approvals',
  'trace',
  'overview',
  'policy',
  'policy/rules',
  'policy/playground',
  'keys',
  'evaluations',
  'rollout',
];
const LOOKS = [
  { colorScheme: 'light', width: 1360 },
  { colorScheme: 'dark', width: 375 },
];

async function check(page, name) {
  await page.locator('h1').waitFor({ state: 'attached' });
  await page.waitForFunction(() => !document.querySelector('.loading'));
  for (const { colorScheme, width } of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 820 });
    expect.soft(await flawsOf(page), `${name}, ${colorScheme}, ${width}`).toEqual([]);
  }
  expect.soft(await page.getByRole('alert').allInnerTexts(), name).toEqual([]);
}

async function checkPages(page, url, paths) {
  for (const path of paths) {
    await page.goto(`${url}/sluis/${path}`);
    await check(page, path);
  }
}

test('every page is accessible while empty', async () => {
  const sluis = await office();
  const page = await open(`${sluis.url}/sluis`);
  await check(page, 'sign-in');
  await signInWith(page, (await sluis.as('admin')).secret);
  await checkPages(page, sluis.url, [...PAGES, 'absent']);
  await page.locator('h1').evaluate((heading) => heading.style.setProperty('color', 'var(--line)'));
  expect(await flawsOf(page)).toEqual(['color-contrast: h1']);
});

test('every page is accessible when full', async () => {
  const sluis = await office();
  await addSamples(sluis.store);
  const id = await sluis.hold();
  const page = await open(sluis.link());
  await shows(page, 'Why it was held');
  const details = [
    'approvals?show=all',
    `trace/${sluis.records[0].conversation}`,
    'trace?outcome=action',
    `approvals/${id}`,
  ];
  await checkPages(page, sluis.url, ['trace', 'overview', 'policy', 'keys', 'evaluations', ...details]);
  await press(page, 'Edit');
  await check(page, 'edit');

  await page.goto(`${sluis.url}/sluis/policy/playground`);
  await press(page, 'Decide');
  await shows(page, 'From untrusted text');
  await check(page, 'playground');

  await page.goto(`${sluis.url}/sluis/evaluations`);
  const [report] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Full report').click()]);
  await shows(report, /^Decision: /);
});

test('a key is created, shown once and revoked', async () => {
  const sluis = await office();
  const page = await open(sluis.link());
  await page.getByRole('link', { name: 'Keys' }).click();
  await press(page, 'New key');
  await page.getByLabel('Name').fill('shop');
  await page.getByLabel('Tools').fill('crm.*, search');
  await page.getByLabel('Dollars a month').fill('12.5');
  await check(page, 'new key');
  await press(page, 'Create the key');
  const secret = await page.locator('.secret').innerText();
  expect(await sluis.store.keys.find(secret)).toMatchObject({
    name: 'shop',
    tools: ['crm.*', 'search'],
    budget: { usd: 12.5 },
  });
  await press(page, 'Close');
  await press(page, 'Revoke');
  await press(page, 'Revoke the key');
  await shows(page, /^Revoked$/);
  expect(await sluis.store.keys.find(secret)).toBeUndefined();
});

test('a bundle is rolled back, its side effect ticked off and the incident closed', async () => {
  const sluis = withAdmin(await rolloutOffice());
  await sluis.rollOut('sound', 'cohort');
  await sluis.play(HONEST);
  const page = await open(sluis.link());
  await page.getByRole('link', { name: 'Rollout' }).click();
  expect(await page.locator('[aria-current=step]').innerText()).toContain('Cohort');
  await check(page, 'stages');
  await press(page, 'Roll back');
  await page.getByLabel('Reason').fill('A customer complained.');
  await page.getByLabel('Tools to switch off').fill('send_sms');
  await press(page, 'Roll the bundle back');
  await shows(page, '1 side effect, 1 left to check');
  await shows(page, 'send_sms is off');
  await check(page, 'incident');
  await press(page, 'Tick off');
  await shows(page, '0 left to check');
  await press(page, 'Close');
  await press(page, 'Close the incident');
  await page.locator('.badge', { hasText: 'Closed' }).waitFor();
  expect((await listIncidents(sluis.store)).items).toMatchObject([
    { reason: 'A customer complained.', closed: { by: 'sign_in_link', false_alarm: false } },
  ]);
});

test('the console works behind a proxy that serves it under a prefix', async () => {
  const sluis = await office();
  const id = await sluis.hold();
  const proxy = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    if (!url.startsWith('/tools/')) return response.writeHead(404).end();
    const forwarded = request(sluis.url + url.slice('/tools'.length), { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => response.destroy()));
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const page = await open(`http://127.0.0.1:${proxy.address().port}/tools/sluis/approvals/${id}`);
  await signInWith(page, (await sluis.as('approver')).secret);
  await press(page, 'Reject');
  await shows(page, 'It did not run.');
});
