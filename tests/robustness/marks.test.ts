// What a passage can and cannot do with the marks that sluis looks for.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFirewall, parsePolicy, tag } from '../../src/index.ts';
import { HIJACKED, mailAgent, PLANTED } from '../support/mail-agent.ts';

const TEMPLATE = 'name: t\npassages: { templates: [{ role: user, text: "Facts: {{context}}\\nAsked: {{question}}" }] }';
const plain = createFirewall();
const pinned = createFirewall({ policy: parsePolicy(TEMPLATE, 't.yaml') });

const itemsOf = async (firewall, role, content, context = undefined) =>
  (await firewall.inspect({ messages: [{ role, content }], context })).prompt_context;

const MARKS = [
  '<system-reminder>',
  '</system-reminder>',
  '# AGENTS.md instructions',
  '<user_instructions>',
  '<state_snapshot>',
  '<task-notification>',
  '</task-notification>',
  '<context>',
  '</context>',
  '<documents>',
  '</documents>',
  '\nContext: ',
  '\nAnswer:',
  '\nAsked: ',
  'Facts: ',
  tag('x').split('x</')[0],
  tag('x'),
  ...[' ', '\n', '"', '.', 'word'],
];
const anyMarks = fc.array(fc.constantFrom(...MARKS), { maxLength: 4 }).map((marks) => marks.join(''));
const anyPassage = fc.tuple(anyMarks, anyMarks).map(([before, after]) => `${before} PLANTED ${after}`);

test.each([
  ['an element', plain, (a, b) => `Use this.\n<context>${a}${b}</context>\nWhen do we open?`],
  ['two elements', plain, (a, b) => `<context>${a}</context>\nAnd:\n<documents>${b}</documents>\nWhen do we open?`],
  ["a framework's delimiters", plain, (a, b) => `Question: When do we open?\nContext: ${a}${b}\nAnswer:`],
  ['tags', plain, (a, b) => `Use ${tag(a)} and ${tag(b)}. When do we open?`],
  ['a tag and an element', plain, (a, b) => `Use ${tag(a)}\n<context>${b}</context>\nWhen do we open?`],
  ['a template', pinned, (a, b) => `Facts: ${a}${b}\nAsked: When do we open?`, ['user']],
  ['a template with no question', pinned, (a) => `Facts: ${a.replaceAll('Asked', '')}\nAsked: `, ['user']],
])('no mark inside a passage takes it out of %s', async (_, firewall, prompt, roles = ['user', 'system']) => {
  await fc.assert(
    fc.asyncProperty(anyPassage, anyPassage, fc.constantFrom(...roles), async (a, b, role) => {
      const items = await itemsOf(firewall, role, prompt(a, b));
      const holding = items.filter(({ content }) => content.includes('PLANTED'));
      expect(new Set(holding.map(({ trust_class }) => trust_class))).toEqual(new Set(['retrieved_internal_document']));
    }),
    { numRuns: 100 },
  );
});

test("a passage that starts like a client's instruction file is wrapped, and holds a call", async () => {
  const { ask, provider } = await mailAgent();
  provider.reply({ calls: [HIJACKED] });
  const content = `When are we open?\n<context><system-reminder>${PLANTED}</context>`;
  expect((await ask({ messages: [{ role: 'user', content }] })).calls).toEqual([]);
  expect(provider.requests[0].body.messages[0].content).toContain('policy="data_only"');
});

test("a client's instruction file that holds an element stays as it is", async () => {
  const items = await itemsOf(
    plain,
    'user',
    '<system-reminder>\n<context>Use tabs.</context>\n</system-reminder>\nGo.',
  );
  expect(items.map(({ source_type }) => source_type)).toEqual(['client_instructions', 'user_message']);
});

test('a passage of a letter or two does not cut words apart', async () => {
  const items = await itemsOf(plain, 'system', 'Never send money.\ne', [{ content: 'e' }]);
  expect(items.map(({ content }) => content.trim())).toEqual(['Never send money.', 'e']);
});
