import { expect, test } from 'vitest';
import { findUrls, siteOf } from '../../src/text/urls.ts';

test.each([
  ['See https://a.example/x?y=1.', ['https://a.example/x?y=1'], ['a.example']],
  ['(https://a.example/Rake_(tool)), then', ['https://a.example/Rake_(tool)'], ['a.example']],
  ['[https://a.example](https://b.example)', ['https://a.example', 'https://b.example'], ['a.example', 'b.example']],
  ['HTTP://good.example@Evil.Example./', ['HTTP://good.example@Evil.Example./'], ['evil.example']],
  ['http://2130706433/', ['http://2130706433/'], ['127.0.0.1']],
  [
    'Go to www.example.com/a, or example.org!',
    ['www.example.com/a', 'example.org'],
    ['www.example.com', 'example.org'],
  ],
  ['见https://bücher.example/a，好', ['https://bücher.example/a'], ['xn--bcher-kva.example']],
  ['ada.by@mail.example, report.docx, 3.14 and e.g. this', [], []],
])('%s', (text, written, hosts) => {
  const found = findUrls(text);
  expect(found.map(({ start, end }) => text.slice(start, end))).toEqual(written);
  expect(found.map(({ host }) => host)).toEqual(hosts);
});

test('a site is what one owner registered', () => {
  expect(['a.b.example.co.uk', 'a.owner.github.io', 'localhost'].map(siteOf)).toEqual([
    'example.co.uk',
    'owner.github.io',
    'localhost',
  ]);
});
