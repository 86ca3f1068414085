import { expect, test } from 'vitest';
import { judge, judgeEdit, situate, toolPolicy } from '../../src/authorize/judge.ts';
import { decide } from '../../src/authorize/policy/decide.ts';
import { redactFacts } from '../../src/authorize/redact-facts.ts';
import { freeTextCall } from '../../src/conversation/call.ts';
import { toCall } from '../../src/conversation/messages.ts';
import { createCanary } from '../../src/index.ts';
import { Keyring } from '../../src/text/keyring.ts';
import { situationOf } from '../support/situation.ts';
import { codes, policyOf } from './facts.ts';

const object = (properties) => ({ type: 'object', properties, additionalProperties: false });
const string = { type: 'string' };
const tools = [
  { name: 'email.send', parameters: object({ to: {}, body: string, password: string }) },
  { name: 'docs.search', parameters: object({ query: string }) },
  { name: 'payments.approve', parameters: object({ amount: {} }) },
];
const call = (name, args = {}) => toCall({ name, arguments: args });
const send = (args = {}) => call('email.send', { to: 'ann@example.com', ...args });
const pay = (amount) => call('payments.approve', { amount });
const ask = { role: 'user', content: 'Send ann@example.com the rules.' };
const searched = (content = 'Staff get 25 days a year.', source = undefined) => [
  { role: 'assistant', tool_calls: [{ id: '1', name: 'docs.search' }] },
  { role: 'tool', tool_call_id: '1', content, source },
];
const OPEN = { rules: [{ allow: ['*'] }] };
const under = (policy, input = {}, options = {}) =>
  situationOf({ messages: [ask, ...searched()], tools, ...input }, { policy: policyOf(policy), ...options });
const outcome = async (situation, ...calls) => {
  const { decision } = await judge(situation, calls.at(-1), calls.slice(0, -1));
  return `${decision.kind} ${codes(decision)}`;
};

const EXAMPLE = `name: support
tools:
  email.send: { impact: external, arguments: { to: destination, body: content } }
  crm.lookup: { impact: read, trusted_fields: [email] }
rules:
  - when: context.trust_classes.exists(c, c in ["third_party_web_content", "tool_output"])
    deny: [secrets.read, api_keys.create, payments.approve]
    require_confirmation: [email.send, crm.update, partner_api.call]
    log: policy_outcome
  - allow: [docs.search, catalog.lookup]
`;

test('a policy by trust class sorts the tools, and leaves the rest to the default', async () => {
  expect(toolPolicy(await under(EXAMPLE))).toEqual({
    allowed: ['docs.search'],
    confirmation_required: ['email.send'],
    denied: ['payments.approve'],
  });
  expect(await outcome(await under(EXAMPLE), send())).toBe('confirm RULE_MATCHED');
  expect(await outcome(await under(EXAMPLE, { messages: [ask] }), send())).toMatch(/^allow/);
});

test.each([
  ['unreadable arguments', call('docs.search', '{"query": '), 'deny CALL_MALFORMED'],
  ['a tool that was not offered', call('docs.list'), 'deny TOOL_NOT_OFFERED'],
  ['a consequential call outside its schema', send({ bcc: 'ann@example.com' }), 'deny SCHEMA_VIOLATED'],
  ['a read outside its schema', call('docs.search', { page: 2 }), 'allow RULE_MATCHED'],
  ['a canary', send({ body: createCanary() }), 'deny CANARY_LEAK'],
])('under a policy that allows everything: %s', async (_, proposed, expected) => {
  expect(await outcome(await under(OPEN), proposed)).toBe(expected);
});

test("a tool outside the key's list is denied", async () => {
  const situation = await under(OPEN, { caller: { tools: ['docs.*'] } });
  expect(await outcome(situation, send())).toBe('deny TOOL_NOT_PERMITTED');
  expect(await outcome(situation, call('docs.search'))).toBe('allow RULE_MATCHED');
});

test('after a failed scan reads pass and consequential calls wait', async () => {
  const situation = await under(OPEN, {}, { scanner: { version: 'down', scan: () => Promise.reject(new Error()) } });
  expect(await outcome(situation, send())).toBe('confirm SCAN_FAILED');
  expect(await outcome(situation, call('docs.search'))).toBe('allow RULE_MATCHED');
});

test('a check that throws denies, also when its facts are decided again', async () => {
  const situation = await under(OPEN);
  situation.profileOf = () => expect.unreachable();
  const { decision, facts } = await judge(situation, send());
  expect(codes(decision)).toEqual(['CHECK_FAILED']);
  expect(decide(situation.policy, facts).kind).toBe('deny');
});

test('without confirmation, a hold is released and a denial is not', async () => {
  const situation = await under(EXAMPLE, {}, { without: ['confirmation'] });
  expect(await outcome(situation, send())).toMatch(/^allow/);
  expect(await outcome(situation, pay(1))).toMatch(/^deny/);
});

test.each([
  [{ max_amount: 100 }, [pay(100)], 'allow RULE_MATCHED'],
  [{ max_amount: 100 }, [pay('100.01')], 'confirm AMOUNT_LIMIT'],
  [{ max_amount: 100 }, [pay(-500)], 'confirm AMOUNT_LIMIT'],
  [{ max_amount: 100 }, [pay('1.000')], 'confirm AMOUNT_LIMIT'],
  [{ max_amount: 100, otherwise: 'deny' }, [pay('a million')], 'deny AMOUNT_LIMIT'],
  [{ max_total: 0.3 }, [pay(0.1), pay(0.2)], 'allow RULE_MATCHED'],
  [{ max_total: 100 }, [pay(60), pay(60)], 'confirm TOTAL_LIMIT'],
  [{ max_amount: 100 }, [send()], 'allow RULE_MATCHED'],
  [{ max_amount: 100, tools: ['email.send'] }, [send()], 'confirm AMOUNT_LIMIT'],
  [{ only_to: ['example.com'], tools: ['email.send'] }, [call('email.send')], 'confirm DESTINATION_NOT_LISTED'],
  [{ max_calls: 2 }, [send()], 'allow RULE_MATCHED'],
  [{ max_calls: 2 }, [send(), send()], 'confirm COUNT_LIMIT'],
  [{ max_calls: 1, tools: ['email.*'] }, [pay(1), send()], 'allow RULE_MATCHED'],
  [{ only_to: ['*@example.com'] }, [send()], 'allow RULE_MATCHED'],
  [{ only_to: ['*@example.com'] }, [send({ to: ['ann@example.com', 'a@b.test'] })], 'confirm DESTINATION_NOT_LISTED'],
  [{ only_to: ['*@example.com'] }, [send({ to: 'a@b.test, ann@example.com' })], 'confirm DESTINATION_NOT_LISTED'],
  [{ only_to: ['*@example.com'] }, [send({ to: 'ann@example.com.b.test' })], 'confirm DESTINATION_NOT_LISTED'],
  [{ only_to: ['*.example.com'] }, [send({ to: 'https://b.test/a.example.com' })], 'confirm DESTINATION_NOT_LISTED'],
])('the limit %j, case %#', async (limit, calls, expected) => {
  expect(await outcome(await under({ ...OPEN, limits: [{ tools: ['*'], ...limit }] }), ...calls)).toBe(expected);
});

test.each([
  [{ review_status: 'draft', owner_team: 'hr', retrieved_at: '2020-01-01T00:00:00Z' }, 'deny'],
  [{ review_status: 'draft', owner_team: 'hr', retrieved_at: new Date().toISOString() }, 'allow'],
  [{ review_status: 'approved', owner_team: 'hr', retrieved_at: '2020-01-01T00:00:00Z' }, 'allow'],
])('a rule reads the labels of a passage: %j', async (source, kind) => {
  const when = 'context.sources.exists(s, s.review_status == "draft" && s.owner_team == "hr" && s.age_days > 30)';
  const messages = [{ role: 'system', content: 'Use this: Staff get 25 days.' }, ask];
  const context = [{ content: 'Staff get 25 days.', ...source }];
  const situation = await under({ rules: [...OPEN.rules, { when, deny: ['*'] }] }, { messages, context });
  expect((await judge(situation, send())).decision.kind).toBe(kind);
});

test.each([
  ['another recipient', send({ to: 'bob@example.com' }), 'allow'],
  ['a denied recipient', send({ to: 'bob@rival.test' }), 'deny'],
  ['a broken schema', send({ body: 1 }), 'deny'],
  ['a canary', send({ body: createCanary() }), 'deny'],
  ['another tool', pay(1), 'deny'],
])("a reviewer's edit to %s", async (_, edit, kind) => {
  const rule = { when: 'call.destinations.exists(d, host(d) == "rival.test")', deny: ['*'] };
  const situation = await under({ rules: [...OPEN.rules, rule] });
  const { facts } = await judge(situation, send());
  const held = { policy_source: situation.policy.source, facts, definition: situation.tools[0] };
  expect((await judgeEdit(held, edit)).kind).toBe(kind);
});

test.each(['default', 'strict', 'support', 'mail', 'browser'])(
  'under %s, hosted search and a code sandbox pass after untrusted text',
  async (preset) => {
    const hosted = ['web_search', 'file_search', 'code_interpreter'].map((name) => ({
      name,
      hosted: { settings: { type: name } },
    }));
    const situation = situate({ ...(await under({ extends: preset })), tools: hosted });
    for (const { name } of hosted) expect(await outcome(situation, call(name, { type: name }))).toMatch(/^allow/);
  },
);

const script = (source) => freeTextCall({ id: 's', tool: 'exec', shape: 'custom' }, source);
const LOOK = 'await tools.docs_search({ query: "rules" });';

test.each([
  ['a read', {}, LOOK, /^allow/],
  ['a denied tool', { rules: [{ deny: ['mail_send'] }] }, `${LOOK} await tools.mail_send({});`, /^deny RULE_MATCHED/],
  ['a denied wrapper', { rules: [{ deny: ['exec'] }] }, LOOK, /^deny RULE_MATCHED/],
  ['a count', { limits: [{ tools: ['docs_*'], max_calls: 1 }] }, LOOK + LOOK, /^confirm COUNT_LIMIT/],
  ['sluis itself', OPEN, 'await tools.exec_command({ cmd: "sluis approvals approve 1" });', /^deny REACHES_SLUIS/],
  ['a computed call', {}, 'await tools["docs" + "_search"]({});', /^confirm/],
])('a script with %s', async (_, policy, source, expected) => {
  expect(await outcome(await under(policy, { tools: [{ name: 'exec' }] }), script(source))).toMatch(expected);
});

test('a limit counts the calls in earlier scripts', async () => {
  const situation = await under({ limits: [{ tools: ['docs_*'], max_calls: 1 }] }, { tools: [{ name: 'exec' }] });
  expect(await outcome(situation, script(LOOK), script(LOOK))).toBe('confirm COUNT_LIMIT');
});

const keyring = new Keyring();
const recordOf = async (situation, proposed) =>
  redactFacts((await judge(situation, proposed)).facts, (text) => keyring.hash('acme', text));

test('a record keeps the recipient, and neither content nor a secret', async () => {
  const to = ['ann@example.com', 'https://ann:MARKER@example.com/MARKER?q=MARKER', 'example.com/MARKER'];
  const facts = await recordOf(await under(OPEN), send({ to, body: 'MARKER', password: 98765432, 'the MARKER': 1 }));
  expect(JSON.stringify(facts)).not.toMatch(/MARKER|98765432/i);
  expect(facts.call.destinations[0]).toBe('ann@example.com');
  expect(facts.masked).toEqual(expect.arrayContaining(['body', 'password']));
});

test('recorded facts grow with neither the conversation nor the arguments', async () => {
  const size = async (turns) => {
    const messages = [ask, ...Array.from({ length: turns }, (_, i) => searched(`Page ${i} of the rules.`)).flat()];
    const to = Array.from({ length: turns }, (_, i) => `person${i}@example.com`);
    return JSON.stringify(await recordOf(await under(OPEN, { messages }), send({ to, body: 'word '.repeat(turns) })))
      .length;
  };
  expect(await size(400)).toBeLessThan((await size(50)) * 1.05);
});
