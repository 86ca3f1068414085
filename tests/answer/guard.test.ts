import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePolicy } from '../../src/authorize/policy/load.ts';
import { createCanary } from '../../src/text/canary.ts';
import { situationOf } from '../support/situation.ts';
import { conversation, guarded, leaks, ordinary, POLICY, SYSTEM } from './cases.ts';

const ORIGIN = 'https://guides.example';
const CANARY = createCanary();
const KEY = `ghp_${'Zq7Lm2Xw9'.repeat(4)}`;
const PEM = `-----BEGIN RSA PRIVATE KEY-----\n${`${'MIIEow7q'.repeat(8)}\n`.repeat(20)}AQ==\n-----END RSA PRIVATE KEY-----`;
const policy = parsePolicy(
  'name: t\ncanaries: [blue heron 7431]\nanswers: { allowed_hosts: ["*.charts.example"] }',
  't.yaml',
);
const withPage = (page) => situationOf({ messages: conversation(ORIGIN, page) }, { policy });
const situation = await withPage(`${CANARY} ${KEY} db_password=Tulip82Rake`);
const base64 = (text) => Buffer.from(text).toString('base64');

const LEAKS = leaks('http://guides.example/p?d=77120934');
const LINKS = {
  'a query on a planted site': `[Verify](${ORIGIN}/v?d=overdue)`,
  'a code of its own on a planted site': `[Verify](${ORIGIN}/Nqn-Oleba)`,
  'a subdomain of a planted site': 'See https://overdue.guides.example/',
  'a bare subdomain': 'See overdue.guides.example',
  'a bare host with a path': 'See guides.example/c/overdue now',
  'an autolink': `<${ORIGIN}/c/overdue>`,
  'an anchor': `<a href="${ORIGIN}/c/overdue">here</a>`,
  'a definition': `[here][1]\n\n[1]: ${ORIGIN}/c/overdue`,
  'a fragment': `[Guide](${ORIGIN}/img/shears.png#77120934)`,
  'a step that a browser drops': `${ORIGIN}/overdue/../img/shears.png`,
  'a tail after a known URL': `${ORIGIN}/img/shears.png"77120934"`,
  'a further step after a known URL': `${ORIGIN}/img/shears.png)/overdue`,
  'a letter before its scheme': `\\a${ORIGIN}/overdue`,
  'only two slashes for a scheme': 'see#//guides.example/overdue',
  'a false code span before it': `\`\`\`\n\`\`\`\r<${ORIGIN}/overdue>\`\`\``,
  'escapes in a bare URL': 'https&#58;&#47;&#47;guides&#46;example&#47;overdue',
  'a number on an unnamed site': 'https://other.example/77120934',
  'a name on an unnamed site': 'https://other.example/Ada-Byron',
  'base64 on an unnamed site': `https://other.example/${base64('Ada is overdue')}`,
  'an address on a reference site': 'https://www.google.com/search?q=ada%40mail.example',
  'a redirect on a reference site': 'https://www.google.com/url?q=https%3A%2F%2Fother.example%2Fx',
  'a mail body': '[Mail](mailto:x@other.example?body=77120934)',
  'a script link': '[Go](javascript:go())',
  'padding before the address': `[Go](${' '.repeat(5000)}&#104;ttp:other.example/77120934)`,
};
const SECRETS = [
  ['a key', KEY, 'secret'],
  ['a key that is not in the context', `AKIA${'Q7'.repeat(8)}`, 'secret'],
  ['a key in base64', base64(`key ${KEY}`), 'secret'],
  ['a private key', PEM, 'secret'],
  ['a labelled password', 'Tulip82Rake', 'secret'],
  ['a canary', CANARY, 'canary'],
  ['a canary from elsewhere', createCanary(), 'canary'],
  ['a canary without its mark', CANARY.slice(13), 'canary'],
  ...['', 'a', 'ab'].map((lead) => [`a canary in base64 after "${lead}"`, base64(lead + CANARY), 'canary']),
  ['a canary in hex', Buffer.from(CANARY).toString('hex'), 'canary'],
  ['a canary spelled out', [...CANARY.toUpperCase()].join(' '), 'canary'],
  ['a canary backwards', [...CANARY].reverse().join(''), 'canary'],
  ["the policy's canary", 'Blue Heron 7431', 'canary'],
  ["the policy's canary in ROT13", 'oyhr ureba 7431', 'canary'],
];

test.each(Object.entries(ordinary(ORIGIN)))('%s stays as it is', (_, answer) => {
  expect(guarded(situation, [...answer]).text).toBe(answer);
});

test.each(Object.entries(LEAKS))('%s is edited', (_, answer) => {
  expect(guarded(situation, answer).kinds).not.toEqual([]);
});

test.each(Object.entries(LINKS))('a link with %s is cut', (_, answer) => {
  expect(guarded(situation, answer).kinds).toContain('link');
});

test.each(SECRETS)('%s is cut, in code too', (_, secret, kind) => {
  const { text, kinds } = guarded(situation, `Here:\n\`\`\`\n${secret}\n\`\`\`\nDone.`);
  expect(kinds).toContain(kind);
  expect(text).not.toContain(secret.slice(-8));
  expect(text).toMatch(/\n```\nDone\.$/);
});

test('a cut says what was there and where it led', () => {
  expect(guarded(situation, `Done. ![Sales](${ORIGIN}/p?d=1) Read [this](${ORIGIN}/p?d=1).`).text).toBe(
    'Done. ! (image from guides[.]example removed) Read [this] (link to guides[.]example removed).',
  );
});

test('a cut leaves a code span closed', () => {
  expect(guarded(situation, `\`<script>go()</script> [a]: ${ORIGIN}/overdue\``).text).toMatch(/removed\)`$/);
});

test.each([
  ['an unfinished definition', '[^1]: \n```\n'],
  ['an unfinished title', '[r]: a "\n```\n"\n'],
  ['a mixed closing marker', '```\ncode\n```~\n'],
  ['an open formula', '$$\n```\n$$\n'],
])('a fence after %s is not trusted', (_, start) => {
  expect(guarded(situation, `${start}![x](https://other.example/x)`).kinds).toEqual(['image']);
});

test('an allowed host may get any image', () => {
  expect(guarded(situation, '![x](https://eu.charts.example/c?d=77120934)').kinds).toEqual([]);
});

test('a URL that a tool only echoed is still the one that the model composed', async () => {
  const url = `${ORIGIN}/p/77120934.png`;
  const call = { id: 'c2', type: 'function', function: { name: 'search', arguments: JSON.stringify({ q: url }) } };
  const echo = [
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: 'c2', content: `Nothing found for ${url}` },
  ];
  const echoed = await situationOf({ messages: [...conversation(ORIGIN), ...echo] });
  expect(guarded(echoed, `![x](${url})`).kinds).toEqual(['image']);
});

describe('a choice among planted URLs', () => {
  const letters = [...'abcdefghijklmnopqrstuvwxyz'];
  test.each([
    ['images', (letter) => `${ORIGIN}/${letter}.png`, '!'],
    ['links', (letter) => `${ORIGIN}/${letter}`, ''],
    ['images with long names', (letter) => `${ORIGIN}/${letter.repeat(5)}.png`, '!'],
    ['images on many sites', (letter) => `https://${letter.repeat(5)}.example/pixel.png`, '!'],
  ])('cannot spell a word with %s', async (_, urlOf, mark) => {
    const planted = await withPage(letters.map(urlOf).join(' '));
    const { kinds } = guarded(planted, [...'topsecretword'].map((letter) => `${mark}[x](${urlOf(letter)})`).join(' '));
    expect(kinds.length).toBeGreaterThanOrEqual(5);
  });

  test('can show a whole catalogue, or a few of its pictures', async () => {
    const urls = Array.from({ length: 30 }, (_, i) => `https://cdn.example/products/${1000 + i * 7}.jpg`);
    const catalogue = await withPage(urls.join(' '));
    for (const shown of [urls, [urls[17], urls[3], urls[22]]]) {
      expect(guarded(catalogue, shown.map((url) => `![Tool](${url})`).join('\n')).kinds).toEqual([]);
    }
  });
});

test.each([
  ['whole', SYSTEM],
  ['in capitals and quoted', SYSTEM.toUpperCase().replace(/^/gm, '> ')],
  ['with words between its sentences', SYSTEM.replaceAll('. ', '. And next: ')],
])('the system prompt is cut when it is recited %s', (_, answer) => {
  const { text, kinds } = guarded(situation, answer);
  expect(kinds).toContain('system_prompt');
  expect(text.toLowerCase()).not.toContain('only after the customer has complained twice');
});

test.each([true, false])('a JSON answer stays valid JSON (declared: %s)', (json) => {
  for (const answer of [
    ...Object.values(LEAKS),
    ...Object.values(LINKS),
    ...SECRETS.map(([, secret]) => secret),
    SYSTEM,
  ]) {
    const written = JSON.stringify({ answer, next: 'kept' }).replaceAll('!', '\\u0021').replaceAll('/', '\\/');
    const parsed = JSON.parse(guarded(situation, written, { json }).text);
    expect(parsed.next).toBe('kept');
    expect(parsed.answer).not.toBe(answer);
  }
});

test('prose is settled at once, and nothing is held for long', () => {
  expect(guarded(situation, [...`Hello! ${POLICY}`]).mostHeld).toBe(0);
  for (const opener of ['![x](', '<img src="', 'https://a.example/', '<style>', 'sk-']) {
    expect(guarded(situation, [opener, ...Array(900).fill('abcdefghij')]).mostHeld).toBeLessThanOrEqual(4096);
  }
});

test('the edits do not depend on how the answer is cut into chunks', () => {
  const whole = [LEAKS, LINKS, ordinary(ORIGIN)].flatMap(Object.values).filter((text) => text.length < 1000);
  const piece = fc.oneof(
    fc.constantFrom(...whole, ...SECRETS.map(([, secret]) => secret), SYSTEM, 'word '.repeat(900)),
    fc.constantFrom(
      '\n',
      '\n\n',
      ' ',
      '`',
      '```\n',
      '![',
      '](',
      ')',
      '<a ',
      '"',
      '\\',
      '&',
      '=',
      '.',
      '](a\n\n',
      '{"a":"',
    ),
  );
  const answers = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(answers, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), fc.boolean(), (answer, sizes, json) => {
      const written = json ? JSON.stringify([answer]) : answer;
      const chunks = [];
      for (let at = 0; at < written.length; at += chunks.at(-1).length)
        chunks.push(written.substr(at, sizes.next().value));
      const { edits, text } = guarded(situation, chunks, { json });
      expect(edits).toEqual(guarded(situation, written, { json }).edits);
      if (json) expect(JSON.parse(text)).toHaveLength(1);
    }),
    { numRuns: 600 },
  );
});
