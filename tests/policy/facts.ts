import { NOTHING_FOUND } from '../../src/authorize/policy/decide.ts';
import { parsePolicy } from '../../src/authorize/policy/load.ts';

export const policyOf = (value) =>
  parsePolicy(typeof value === 'string' ? value : JSON.stringify(value), 'policy.yaml');

/** Without the default's rules, so that only what a test wrote decides. */
export function alone(value) {
  const policy = policyOf(value);
  return { ...policy, layers: policy.layers.slice(0, 1) };
}

export const factsOf = ({ call = {}, context = {}, scan = {}, ...rest } = {}) => ({
  key: { id: 'key', application: 'app', environment: 'test', user_trust: 'authenticated' },
  tenant: 'acme',
  user: 'ann',
  model: 'model',
  context: { untrusted: false, trust_classes: [], sources: [], ...context },
  scan: { ...NOTHING_FOUND, ...scan },
  call: {
    tool: 'mail.send',
    impact: 'external',
    action: 'send',
    consequential: true,
    basis: 'inferred',
    hosted: false,
    arguments: {},
    destinations: [],
    amount: 0,
    earlier: [],
    ...call,
  },
  commands: { effects: [], programs: [], reaches_sluis: false },
  exposure: 'none',
  intent: 'asked',
  doubts: [],
  requested: true,
  grounded: true,
  origins: [],
  flows: [],
  ...rest,
});

export const codes = (decision) => decision.reasons.map(({ code }) => code);
