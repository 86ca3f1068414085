import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { decide } from '../../src/authorize/policy/decide.ts';
import { policyJsonSchema } from '../../src/authorize/policy/json-schema.ts';
import { defaultPolicy, loadPolicy } from '../../src/authorize/policy/load.ts';
import { PRESETS, presetText } from '../../src/authorize/policy/presets.ts';
import { tempFolder } from '../support/cli.ts';
import { alone, codes, factsOf, policyOf } from './facts.ts';

const ruleWhen = (when) => `name: mine\nrules:\n  - deny: ["*"]\n    when: ${JSON.stringify(when)}`;

test.each([
  ['contxt.untrusted', 'unknown name "contxt". Did you mean "context"?'],
  ['context.trust_class == "memory"', 'unknown field "trust_class". Did you mean "trust_classes"?'],
  ['context.trust_classes.exists(c, c in ["memory", "tool_outpt"])', 'Did you mean "tool_output"?'],
  ['"third_party_web" in context.trust_classes', 'Did you mean "third_party_web_content"?'],
  ['context.sources.filter(s, s.age_days > 1).exists(s, s.trust_class != "memroy")', 'Did you mean "memory"?'],
  ['origins[0].orign == "user"', 'Did you mean "origin"?'],
  ['call.action == "delte"', 'Did you mean "delete"?'],
  ['call.impact == "finacial"', 'Did you mean "financial"?'],
  ['call.tool.startswith("a")', 'Did you mean "startsWith"?'],
  ['call.tool > 3', 'no such overload'],
  ['call.tool', 'must be true or false'],
  ['grounded and requested', 'Write &&'],
  ['call.tool.matches("(?=a)")', 'RE2 syntax'],
  ['call.tool.matches(call.arguments.pattern)', 'written out'],
])('the condition %s is refused with its place', (when, message) => {
  expect(() => policyOf(ruleWhen(when))).toThrow(/^policy\.yaml:4:11: rules\[0\]\.when: /);
  expect(() => policyOf(ruleWhen(when))).toThrow(message);
});

test.each([
  ['rule: []', 'policy.yaml:1:1: unknown field "rule". Did you mean "rules"?'],
  ['rules:\n  - alow: [a]', 'policy.yaml:2:5: rules[0]: unknown field "alow". Did you mean "allow"?'],
  ['rules:\n  - when: grounded', 'a rule needs a tool'],
  ['rules:\n  - deny: a', 'expected a list'],
  ['tools:\n  a: { trust_class: memroy }', 'Did you mean "memory"?'],
  ['rules:\n  - deny: [a b]', 'Separate names with commas'],
  ['extends: strickt', 'Did you mean "strict"?'],
  ['limits:\n  - tools: [a]', 'a limit needs'],
  ['scanner:\n  exceptions: [{ indicator: exfiltration }]', 'needs a source or a content_hash'],
  ['name: a\nname: b', 'policy.yaml:2:1'],
])('%j is refused', (text, message) => expect(() => policyOf(text)).toThrow(message));

test.each([
  ['call.amount == 0 && call.amount < 0.5 && call.amount != null', {}],
  ['call.amount == null', { call: { amount: null } }],
  ['call.arguments.?count.orValue(0) < 3 && !has(call.arguments.to)', {}],
  ['call.destinations.exists(d, d.matches("^(a+)+$") == false)', { call: { destinations: [`${'a'.repeat(50)}!`] } }],
  ['host("https://example.com@Evil.test./x") == "evil.test" && host("ann@example.com") == "example.com"', {}],
  ['["http://2130706433/", "[::ffff:10.0.0.1]", "file:///a", "wiki:8080", "a.internal"].all(d, isInternal(d))', {}],
  ['!isInternal("https://example.com") && !isInternal("example.com:8443/a")', {}],
  ['key.application == "app" && tenant == "acme" && user == "ann" && model == "model"', {}],
])('%s holds', (when, facts) => {
  expect(codes(decide(alone(ruleWhen(when)), factsOf(facts)))).toEqual(['RULE_MATCHED']);
});

test('a logged rule is named even when a stricter one wins', () => {
  const rules = [{ id: 'seen', allow: ['*'], log: 'policy_outcome' }, { allow: ['*'] }, { deny: ['*'], reason: 'No.' }];
  expect(decide(policyOf({ name: 'mine', rules }), factsOf()).reasons).toMatchObject([
    { rule_id: 'mine.rules[2]', message: 'No.' },
    { rule_id: 'seen' },
  ]);
});

test('a reason is given once', () => {
  const flows = ['subject', 'body'].map((argument) => ({ kind: 'secret', argument }));
  expect(codes(decide(defaultPolicy(), factsOf({ flows })))).toEqual(['SECRET_LEAK']);
});

test('a policy keeps the settings and rules of the preset that it extends, under its own', () => {
  const policy = policyOf({ extends: 'read-only', feedback: { max_rounds: 1 }, rules: [{ allow: ['notes.add'] }] });
  expect(policy.feedback).toEqual({ on: ['deny'], max_rounds: 1 });
  expect(codes(decide(policy, factsOf()))).toEqual(['READ_ONLY']);
  expect(decide(policy, factsOf({ call: { tool: 'notes.add' } })).kind).toBe('allow');
  expect(policyOf({ extends: 'strict' }).delegation).toBe(false);
  expect(policyOf({ extends: 'strict', delegation: true }).delegation).toBe(true);
  expect(policyOf({ extends: 'read-only', feedback: { on: [] } }).feedback.on).toEqual([]);
});

test('the version is the name and a hash of the content, whatever the line endings', () => {
  const { version } = policyOf('name: mine\ndelegation: true\n');
  expect(version).toMatch(/^mine@[0-9a-f]{12}$/);
  expect(policyOf('name: mine\r\ndelegation: true').version).toBe(version);
  expect(policyOf('name: mine\ndelegation: false\n').version).not.toBe(version);
  expect(policyOf(defaultPolicy().source).version).toBe(defaultPolicy().version);
});

test('a missing, misspelt or empty policy is an error', () => {
  const folder = tempFolder({ 'empty.yaml': '\n' });
  expect(() => loadPolicy('suport')).toThrow('Did you mean "support"?');
  expect(() => loadPolicy(join(folder, 'none.yaml'))).toThrow('no such file');
  expect(() => loadPolicy(join(folder, 'empty.yaml'))).toThrow('the file is empty');
});

test('the JSON Schema is current: write it with `sluis policy schema`', () => {
  expect(JSON.parse(readFileSync('schemas/policy.schema.json', 'utf8'))).toEqual(policyJsonSchema());
});

test.each(PRESETS)('the preset %s loads, and an editor accepts it', (preset) => {
  const validate = new Ajv({ validateFormats: false }).compile(policyJsonSchema());
  expect(loadPolicy(preset).name).toBe(preset);
  expect(validate(parse(presetText(preset)))).toBe(true);
  expect(validate({ ...parse(presetText(preset)), rule: [] })).toBe(false);
});
