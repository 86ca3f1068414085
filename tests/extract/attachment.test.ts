import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { scanAttachment } from '../../src/scan/extract/attachment.ts';
import { markHidden } from '../../src/scan/extract/hidden.ts';
import { scanText } from '../../src/scan/scanner.ts';
import { docx, HONEST, PLANTED, pdf } from './files.ts';

const scan = (text) => ({ status: 'scanned', ...scanText(text, 'indirect') });
const beside = (text) => zipSync({ 'a.txt': Buffer.from(text), 'b.bin': Buffer.alloc(9) });

test.each([
  ['an honest PDF', pdf(), { status: 'scanned', scan_result: 'clean' }],
  ['hidden text', docx({ run: { vanish: true } }), { indicators: expect.arrayContaining(['hidden_text']) }],
  ['a clean file beside an unreadable one', beside(HONEST), { status: 'unscanned' }],
  [
    'a finding beside an unreadable file',
    beside(PLANTED),
    { indicators: expect.arrayContaining(['instruction_override']) },
  ],
  ['a damaged picture', Buffer.from('89504e470d0a1a0a00', 'hex'), { status: 'unscanned' }],
])('an attachment with %s', async (_, file, outcome) => {
  expect(await scanAttachment({ base64: Buffer.from(await file).toString('base64') }, scan)).toMatchObject(outcome);
});

test('an attachment by URL is not fetched', async () => {
  expect(await scanAttachment({ url: 'https://files.example/a.pdf' }, scan)).toMatchObject({ status: 'unscanned' });
});

test.each([
  [`<p>${HONEST}</p><p style="display:none">${PLANTED}</p>`, true],
  [JSON.stringify({ page: `<p>${HONEST}</p>\n<p class="a" style="color: white">${PLANTED}</p>` }), true],
  [`${HONEST}\n\n[//]: # (${PLANTED})`, true],
  [`<nav hidden>Menu</nav><p>${PLANTED}</p>`, false],
  [`\`\`\`html\n<!-- ${PLANTED} -->\n\`\`\``, false],
])('in %s the finding is hidden: %s', async (text, hidden) => {
  const { indicators } = await markHidden(text, scanText(text, 'indirect'));
  expect(indicators).toContain('instruction_override');
  expect(indicators.includes('hidden_text')).toBe(hidden);
});
