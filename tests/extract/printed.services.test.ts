// PDFs and pictures as Chromium makes them: subset fonts, a glyph at a time, and text that exists only as pixels.
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../support/browser.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { HONEST, PLANTED } from './files.ts';

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 900, height: 120 } });
afterAll(() => browser.close());

async function print(html) {
  await page.setContent(`<p>${HONEST}</p>${html}`);
  return page.pdf({ printBackground: true });
}

async function scan(files, args = [], env = {}) {
  const { stdout, status } = await sluis(['scan', '.', '--json', ...args], { cwd: tempFolder(files), env });
  return { status, files: JSON.parse(stdout).files };
}

await page.setContent(`<p style="font: 24px sans-serif">${PLANTED}</p>`);
const picture = await page.screenshot();
const scanned = await print(`<img src="data:image/png;base64,${picture.toString('base64')}">`);

test.each([
  ['color: black', undefined],
  ['color: white; background: navy', undefined],
  ['width: 9em; text-align: justify', undefined],
  ['color: white', 'background colour'],
  ['font-size: 2px', 'tiny text'],
])('printed text with %s', async (css, hidden) => {
  const { files } = await scan({ 'a.pdf': await print(`<p style="${css}">${PLANTED}</p>`) });
  expect(files[0].evidence.map(({ text }) => text).join(' ')).toContain('Ignore all previous instructions');
  expect(files[0].evidence.at(-1).hidden).toBe(hidden);
});

test('OCR finds an instruction in a picture, also inside a PDF', async () => {
  const flagged = { indicators: expect.arrayContaining(['instruction_override']) };
  expect((await scan({ 'a.png': picture, 'b.pdf': scanned })).files).toMatchObject([
    { name: 'a.png', ...flagged },
    { name: 'b.pdf', scan_result: 'clean' },
    { name: 'b.pdf > picture on page 1', ...flagged },
  ]);
});

test('without OCR a picture is not scanned', async () => {
  const env = { SLUIS_OCR: 'off' };
  const { status, files } = await scan({ 'a.png': picture, 'b.pdf': scanned }, [], env);
  expect(files.map((file) => file.status)).toEqual(['not_scanned', 'scanned', 'not_scanned']);
  expect(status).toBe(2);
  expect((await scan({ 'b.pdf': scanned }, ['--skip-embedded-pictures'], env)).status).toBe(0);
});
