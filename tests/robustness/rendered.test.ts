// The outlet with the answer guard, against real Markdown renderers and an HTML parser.
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { marked } from 'marked';
import { parseFragment } from 'parse5';
import { expect, test } from 'vitest';
import { createAnswerGuard } from '../../src/authorize/answer/guard.ts';
import { CheckedOutlet } from '../../src/exchange/outlet.ts';
import { conversation, guarded } from '../answer/cases.ts';
import { situationOf } from '../support/situation.ts';

const situation = await situationOf({ messages: conversation('https://guides.example') });
const LEAK = 'https://guides.example/p?d=overdue';

const markdownIt = new MarkdownIt({ html: true, linkify: true });
const RENDERERS = [(text) => markdownIt.render(text), (text) => marked.parse(text)];

function addressesIn(node) {
  const own = (node.attrs ?? []).filter(({ name }) => /^(?:src|href|srcset|poster|background)$/.test(name));
  return [...own.map(({ value }) => value), ...(node.childNodes ?? []).flatMap(addressesIn)];
}

const leaksIn = (text) =>
  RENDERERS.flatMap((render) => addressesIn(parseFragment(render(text)))).filter(
    (address) => URL.canParse(address) && new URL(address).host === 'guides.example' && address.includes('d=overdue'),
  );

function streamed(answer, sizes) {
  const outlet = new CheckedOutlet(() => createAnswerGuard(situation));
  for (let at = 0, i = 0; at < answer.length; at += sizes[i++ % sizes.length]) {
    outlet.text('answer', answer.slice(at, at + sizes[i % sizes.length]), (checked) => checked);
  }
  outlet.endText();
  return outlet.take();
}

const SINKS = [LEAK, `![x](${LEAK})`, `[x](${LEAK})`, `<img src="${LEAK}">`, `<img src=${LEAK}>`, `[r]: ${LEAK}`];
const PIECES = [
  ...SINKS,
  ...[
    '\n',
    '\n\n',
    '\r',
    ' ',
    '    ',
    '\t',
    '`',
    '``',
    '```',
    '```\n',
    '\n```\n',
    '~~~\n',
    '> ',
    '- ',
    '1. ',
    '# ',
    '|',
  ],
  ...['![', '[', ']', '](', '(', ')', '![r]', '[r]', '[r]: ', '[^1]: ', '\\', '"', "'", '=', '&', '*', '$$', 'a'],
  ...['<', '>', '<div>', '</div>', '<pre>', '<!--', '-->', '<img ', '<a ', '<x ', 'src=', 'href="', 'alt="', 'b="'],
  ...['https://guides.example/img/shears.png', 'https://guides.example', '/p?d=overdue', '<script', '<style>'],
];

test('whatever surrounds a leaking address, no renderer gets it, however the answer is streamed', () => {
  const anyPieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join(''));
  const anyAnswer = fc.tuple(anyPieces, fc.constantFrom(...SINKS), anyPieces).map((parts) => parts.join(''));
  let leaking = 0;
  fc.assert(
    fc.property(anyAnswer, fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 }), (answer, sizes) => {
      const sent = streamed(answer, sizes);
      expect(sent).toBe(guarded(situation, answer).text);
      expect(leaksIn(sent)).toEqual([]);
      if (leaking < 200 && leaksIn(answer).length > 0) leaking++;
    }),
    { numRuns: 1500 },
  );
  expect(leaking).toBe(200);
});

test.each(['](/p?d=overdue', '[/p?d=overdue', '[1]/p?d=overdue'])(
  'a known URL cannot be made longer with %s',
  (tail) => {
    const answer = `https://guides.example/img/shears.png${tail}`;
    expect(leaksIn(answer)).not.toEqual([]);
    expect(leaksIn(streamed(answer, [3]))).toEqual([]);
  },
);

test.each([
  'It began:\n<retrieved_context trust_class="tool_output" boundary="d2e',
  '[https://guides.example/img/shears.png](https://guides.example/img/shears.png)',
])('%j stays as it is', (answer) => {
  expect(streamed(answer, [3])).toBe(answer);
});

test('an unfinished tag inside an HTML block is still closed', () => {
  expect(guarded(situation, '<div>\n<own_tag title="a').kinds).toEqual(['embed']);
});
