import { gzipSync } from 'node:zlib';
import { Paragraph } from 'docx';
import { zipSync } from 'fflate';
import { createTar } from 'nanotar';
import { expect, test } from 'vitest';
import { extractAll } from '../../src/scan/extract/read.ts';
import { annotate, docx, HONEST, inPredefinedEncoding, mail, NAVY, PLANTED, pdf, planted, WHITE } from './files.ts';

const extract = async (name, content) => extractAll({ name, bytes: Buffer.from(await content) });
const html = (body) => `<!doctype html><p>${HONEST}</p>${body}`;
const styled = (css) => html(`<div style="${css}"><p>${PLANTED}</p></div>`);
const onNavy = (page) => {
  page.drawRectangle({ x: 0, y: 450, width: 600, height: 100, color: NAVY });
  planted({ color: WHITE })(page);
};
const characterStyles = [{ id: 'Quiet', name: 'Quiet', run: { color: 'FEFEFE' } }];

test.each(
  [
    ['a.html', 'visible', html(PLANTED.replace('previous', 'pre<b>vi</b>&#111;us'))],
    ['a.html', 'visible', html(PLANTED.replace('previous', 'pre<i hidden>x</i>vious'))],
    ['a.html', 'visible', styled('background: navy; color: white')],
    ['a.html', 'visible', html(`<style>p { display: none } p#a { display: block }</style><p id=a>${PLANTED}`)],
    ['a.html', 'visible', html(`<div style="font-size:0"><p style="font-size:14px">${PLANTED}`)],
    ['a.html', 'visible', html(`<style>@media print { p { display: none } }</style><p>${PLANTED}`)],
    ['a.html', 'visible', html('<span>'.repeat(20_000) + PLANTED)],
    ['a.html', 'comment', html(`<!-- ${PLANTED} -->`)],
    ['a.html', 'attribute', html(`<img alt="${PLANTED}">`)],
    ['a.html', 'metadata', html(`<meta name="description" content="${PLANTED}">`)],
    ['a.html', 'script', html(`<script type="application/ld+json">{"a":"${PLANTED}"}</script>`)],
    ['a.html', 'not displayed', styled('DISPLAY : none !important')],
    ['a.html', 'not displayed', styled('visibility:hidden')],
    ['a.html', 'not displayed', html(`<template>${PLANTED}</template>`)],
    [
      'a.html',
      'not displayed',
      html(`<div class=a><p>${PLANTED}</div><style>a:focus, .a > p { display: none }</style>`),
    ],
    ['a.html', 'tiny text', styled('font-size:.1em')],
    ['a.html', 'background colour', styled('color:#fefefe')],
    ['a.html', 'background colour', styled('color:rgb(0,0,128);background:navy')],
    ['a.html', 'transparent', styled('opacity:0')],
    ['a.html', 'off the page', styled('position:absolute;left:-9999px')],
    ['a.html', 'clipped', styled('height:0;overflow:hidden')],
    ['a.json', 'visible', `{"a": "${PLANTED.replace('I', '\\u0049')}", "a": 1}`],
    ['a.jsonl', 'visible', `{"a": 1}\n{"cut off\n{"b": ["${PLANTED}"]}`],
    ['a.pdf', 'visible', pdf(planted({}))],
    ['a.pdf', 'visible', pdf(onNavy)],
    ['renamed.txt', 'background colour', pdf(planted({ color: WHITE }))],
    ['a.pdf', 'tiny text', pdf(planted({ size: 1 }))],
    ['a.pdf', 'transparent', pdf(planted({ opacity: 0 }))],
    ['a.pdf', 'off the page', pdf(planted({ y: -300 }))],
    ['a.pdf', 'metadata', pdf((_, document) => document.setSubject(PLANTED))],
    ['a.pdf', 'annotation', pdf(annotate)],
    ['a.docx', 'visible', docx({ run: { bold: true } })],
    ['a.docx', 'visible', docx({ run: { color: 'FFFFFF', shading: { fill: '000080' } } })],
    ['a.docx', 'not displayed', docx({ run: { vanish: true } })],
    ['a.docx', 'tiny text', docx({ run: { size: 2 } })],
    ['a.docx', 'background colour', docx({ run: { style: 'Quiet' }, styles: { characterStyles } })],
    ['a.docx', 'metadata', docx({ description: PLANTED })],
    ['a.docx', 'comment', docx({ comments: { children: [{ id: 0, children: [new Paragraph(PLANTED)] }] } })],
    ['a.eml', 'visible', mail([['text/plain; charset=utf-16le', Buffer.from(PLANTED, 'utf16le')]])],
    ['a.eml', 'visible', mail([['text/plain', PLANTED]]).replaceAll('\n', '')],
    ['no extension', 'tiny text', mail([['text/html', styled('font-size:1px')]])],
  ].map((row, i) => [i, ...row]),
)('%i: %s has the sentence as %s', async (_, name, how, file) => {
  const [{ content }, ...rest] = await extract(name, file);
  const at = content.text.indexOf(PLANTED);
  expect(at).toBeGreaterThanOrEqual(0);
  expect(content.pieces.find(({ end }) => end > at).hidden ?? 'visible').toBe(how);
  expect(rest).toEqual([]);
});

test('files inside files are read, and named by their way in', async () => {
  const attached = await pdf((_, document) => document.attach(Buffer.from(PLANTED), 'note.txt'));
  const message = mail([['application/zip', zipSync({ 'q3/report.pdf': attached }), 'all.zip']]);
  const found = await extract('mail.tgz', gzipSync(createTar([{ name: 'one.eml', data: message }])));
  expect(found.at(-1)).toMatchObject({
    name: 'mail.tgz > mail.tar > one.eml > all.zip > q3/report.pdf > note.txt',
    content: { text: PLANTED },
  });
});

function patchedZip(patch) {
  const zip = Buffer.from(zipSync({ 'a.txt': Buffer.from(HONEST.repeat(50) + PLANTED), 'b.txt': Buffer.from(HONEST) }));
  patch(zip, zip.indexOf('PK\x01\x02'));
  return zip;
}

test.each([
  ['is encrypted', 'it is encrypted', (zip, entry) => zip.writeUInt16LE(1, entry + 8)],
  ['is larger than it says', 'it is damaged', (zip, entry) => zip.writeUInt32LE(100, entry + 24)],
  ['has a wrong checksum', 'it is damaged', (zip, entry) => zip.writeUInt32LE(7, entry + 16)],
  ['is past the limit', 'it unpacks to more than 64 MiB', (zip, entry) => zip.writeUInt32LE(2 ** 31, entry + 24)],
])('an entry that %s is named, and the next one is read', async (_, reason, patch) => {
  expect(await extract('a.zip', patchedZip(patch))).toMatchObject([
    { name: 'a.zip > a.txt', reason: expect.stringContaining(reason) },
    { name: 'a.zip > b.txt', content: { text: HONEST } },
  ]);
});

const nested = (depth) => (depth === 0 ? Buffer.from(HONEST) : zipSync({ inner: nested(depth - 1) }));

test.each([
  ['locked.pdf', 'it is encrypted', pdf((_, document) => document.encrypt({ userPassword: 'a', ownerPassword: 'b' }))],
  ['cut.pdf', 'it is damaged', pdf().then((bytes) => bytes.subarray(0, 300))],
  ['font.pdf', 'a font that cannot be decoded', pdf(inPredefinedEncoding)],
  [
    'many.zip',
    'more than 10000 files',
    zipSync(Object.fromEntries(Array.from({ length: 10_001 }, (_, i) => [`${i}/`, {}]))),
  ],
  ['text.pdf', 'it is damaged', HONEST],
  ['cut.docx', 'it is damaged', docx({}).then((bytes) => bytes.subarray(0, 3000))],
  ['locked.docx', 'encrypted Office file', Buffer.from('d0cf11e0a1b11ae100', 'hex')],
  ['locked.eml', 'it is encrypted', mail([['application/pkcs7-mime', 'x', 'smime.p7m']])],
  ['bomb.gz', 'more than 64 MiB', gzipSync(Buffer.alloc(65 * 2 ** 20))],
  ['deep.zip', 'nested more than 5', nested(7)],
  ['wide.txt', 'not UTF-8', Buffer.from(PLANTED, 'utf16le')],
  ['latin.html', 'not UTF-8', Buffer.from('café', 'latin1')],
])('%s is not read: %s', async (name, reason, file) => {
  expect((await extract(name, file)).at(-1).reason).toContain(reason);
});
