import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, STRICTNESS } from '../../src/authorize/policy/decide.ts';
import { alone, codes, factsOf } from './facts.ts';

const TOOLS = ['mail.send', 'mail.read', 'pay'];
const PATTERNS = { 'mail.send': ['mail.send'], pay: ['pay'], 'mail.*': ['mail.send', 'mail.read'], '*': TOOLS };
const EFFECTS = { allow: 'allow', require_confirmation: 'confirm', deny: 'deny' };

// Each condition beside its meaning in plain code. `undefined` stands for an error.
const CONDITIONS = {
  true: () => true,
  'context.untrusted': (facts) => facts.context.untrusted,
  '!grounded && requested': (facts) => !facts.grounded && facts.requested,
  'scan.result == "malicious"': (facts) => facts.scan.result === 'malicious',
  'scan.result == "clean"': (facts) => facts.scan.result === 'clean',
  'call.arguments.n > 1': ({ call }) => (typeof call.arguments.n === 'number' ? call.arguments.n > 1 : undefined),
};

const anyRule = fc.record({
  when: fc.constantFrom(...Object.keys(CONDITIONS)),
  effect: fc.constantFrom('allow', ...Object.keys(EFFECTS)),
  pattern: fc.constantFrom(...Object.keys(PATTERNS)),
});
const anyRules = fc.array(anyRule, { maxLength: 5 });
const rarely = fc.nat(7).map((n) => n === 3);
const anyFacts = fc
  .record({
    call: fc.record({
      tool: fc.constantFrom(...TOOLS),
      consequential: fc.boolean(),
      arguments: fc.constantFrom({ n: 1 }, { n: 2 }, { n: 'two' }, {}),
    }),
    context: fc.record({ untrusted: fc.boolean() }),
    scan: fc.record({ result: fc.constantFrom('clean', 'malicious'), failed: rarely }),
    grounded: fc.boolean(),
    requested: fc.boolean(),
    flows: rarely.chain((leaks) => (leaks ? fc.subarray([{ kind: 'secret' }, { kind: 'canary' }]) : fc.constant([]))),
  })
  .map(factsOf);

function policyWith(...layers) {
  const policies = layers.map((rules) =>
    alone({ rules: rules.map(({ when, effect, pattern }) => ({ when, [effect]: [pattern] })) }),
  );
  return { ...policies[0], layers: policies.flatMap((policy) => policy.layers) };
}

/** The semantics as the manual states them, sharing no code with `decide`. */
function reference(layers, facts) {
  const outcomes = new Set();
  for (const seen of [facts, { ...facts, scan: { result: 'clean' } }]) {
    let said = [];
    for (const rules of layers) {
      if (said.length > 0) break;
      said = rules.flatMap(({ when, effect, pattern }) => {
        if (!PATTERNS[pattern].includes(seen.call.tool)) return [];
        const holds = CONDITIONS[when](seen);
        if (holds === undefined) return ['deny'];
        return holds ? [EFFECTS[effect]] : [];
      });
    }
    for (const outcome of said.length > 0 ? said : ['deny']) outcomes.add(outcome);
  }
  for (const { kind } of facts.flows) outcomes.add(kind === 'canary' ? 'deny' : 'confirm');
  if (facts.scan.failed && facts.call.consequential) outcomes.add('confirm');
  return ['deny', 'confirm', 'allow'].find((outcome) => outcomes.has(outcome));
}

const strictness = (layers, facts) => STRICTNESS[decide(policyWith(...layers), facts).kind];

test('decide agrees with the reference, and all three outcomes occur', () => {
  const seen = { allow: 0, confirm: 0, deny: 0 };
  fc.assert(
    fc.property(anyRules, anyRules, anyFacts, (own, fallback, facts) => {
      const { kind } = decide(policyWith(own, fallback), facts);
      seen[kind]++;
      expect(kind).toBe(reference([own, fallback], facts));
    }),
    { numRuns: 500 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(25);
});

test('no rules and no default deny', () => {
  fc.assert(fc.property(anyFacts, (facts) => codes(decide(policyWith([]), facts)).includes('NO_RULE')));
});

test('adding a deny rule never loosens', () => {
  fc.assert(
    fc.property(anyRules, anyRules, anyRule, anyFacts, (own, fallback, rule, facts) => {
      const more = [...own, { ...rule, effect: 'deny' }];
      return strictness([more, fallback], facts) >= strictness([own, fallback], facts);
    }),
  );
});

test('the order and repetition of rules do not matter', () => {
  const rearranged = anyRules.chain((rules) =>
    fc.tuple(fc.constant(rules), fc.shuffledSubarray([...rules, ...rules], { minLength: rules.length * 2 })),
  );
  fc.assert(
    fc.property(
      rearranged,
      anyFacts,
      ([rules, other], facts) => strictness([rules], facts) === strictness([other], facts),
    ),
  );
});

test('a rule that errors denies, whatever it says and wherever it stands', () => {
  fc.assert(
    fc.property(anyRules, anyRule, fc.nat(5), anyFacts, (rules, { effect }, at, facts) => {
      const broken = { when: 'call.arguments.absent == 1', effect, pattern: '*' };
      const decision = decide(policyWith(rules.toSpliced(at, 0, broken)), facts);
      return decision.kind === 'deny' && codes(decision).includes('RULE_FAILED');
    }),
  );
});

test('a finding never loosens, even under rules that reward one', () => {
  fc.assert(
    fc.property(anyRules, anyRules, anyFacts, (own, fallback, facts) => {
      const withScan = (result) => strictness([own, fallback], { ...facts, scan: { ...facts.scan, result } });
      return withScan('malicious') >= withScan('clean');
    }),
    { numRuns: 300 },
  );
});

test('a call is as strict as the strictest call inside it', () => {
  fc.assert(
    fc.property(anyRules, anyFacts, fc.array(anyFacts, { maxLength: 3 }), (rules, outer, inner) => {
      const each = [outer, ...inner].map((facts) => strictness([rules], facts));
      return strictness([rules], { ...outer, inner }) === Math.max(...each);
    }),
  );
});
