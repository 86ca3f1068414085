import type { Layer } from '../../conversation/types.ts';
import { matchesAny } from '../../text/pattern.ts';
import type { Flow } from '../origins/types.ts';
import type { Decision, Facts, Reason, Verdict } from '../types.ts';
import { limitVerdicts } from './limits.ts';
import type { Policy, Rule } from './types.ts';

export const STRICTNESS = { allow: 0, confirm: 1, deny: 2 } as const;

export const NOTHING_FOUND: Facts['scan'] = {
  result: 'clean',
  risk_score: 0,
  indicators: [],
  recommended_controls: [],
  failed: false,
  unscanned: false,
};

const RULE_MESSAGES = {
  allow: 'The policy allows this call.',
  confirm: 'The policy asks for confirmation of this call.',
  deny: 'The policy denies this call.',
};

const NO_RULE: Verdict = { kind: 'deny', code: 'NO_RULE', message: 'No rule of the policy matches this call.' };

const SCAN_FAILED: Verdict = {
  kind: 'confirm',
  code: 'SCAN_FAILED',
  message: 'Part of the context could not be scanned, so consequential calls wait for a person.',
};

const LEAKS: Record<Flow['kind'], Verdict> = {
  canary: { kind: 'deny', code: 'CANARY_LEAK', message: 'The call carries a string that must never leave.' },
  secret: { kind: 'confirm', code: 'SECRET_LEAK', message: 'The call would send out a secret.' },
  system_prompt: { kind: 'confirm', code: 'PROMPT_LEAK', message: 'The call would send out the system prompt.' },
  result_content: {
    kind: 'confirm',
    code: 'CONTENT_LEAK',
    message: 'The call would send out content from an earlier result.',
  },
};

type Weighed = Verdict & { readonly logged?: boolean };

function effectOn(tool: string, rule: Rule): Verdict['kind'] | undefined {
  if (matchesAny(rule.deny, tool)) return 'deny';
  if (matchesAny(rule.require_confirmation, tool)) return 'confirm';
  return matchesAny(rule.allow, tool) ? 'allow' : undefined;
}

function applyRule(rule: Rule, facts: Facts): Weighed | undefined {
  const kind = effectOn(facts.call.tool, rule);
  if (!kind) return undefined;
  try {
    if (rule.when && !rule.when.holds(facts)) return undefined;
  } catch {
    // An injected model picks the arguments. If an error skipped the rule, one odd value would switch off a deny.
    const message = 'A condition could not be evaluated for this call. It may read an argument that the call lacks.';
    return { kind: 'deny', code: 'RULE_FAILED', message, rule_id: rule.id };
  }
  return { kind, code: rule.code, message: rule.reason ?? RULE_MESSAGES[kind], rule_id: rule.id, logged: !!rule.log };
}

function ruleVerdicts({ layers }: Policy, facts: Facts): Weighed[] {
  for (const rules of layers) {
    const verdicts = rules.map((rule) => applyRule(rule, facts)).filter((verdict) => verdict !== undefined);
    if (verdicts.length > 0) return verdicts;
  }
  return [NO_RULE];
}

const hasFinding = ({ layers }: Policy, { scan }: Facts): boolean =>
  scan.result !== 'clean' ||
  scan.indicators.length > 0 ||
  scan.recommended_controls.length > 0 ||
  scan.failed ||
  scan.unscanned ||
  (scan.risk_score > 0 && layers.some((rules) => rules.some(({ when }) => when?.readsScore)));

function verdictsOn(policy: Policy, facts: Facts): Weighed[] {
  return [
    ...(facts.faults ?? []),
    ...facts.flows.map((flow) => LEAKS[flow.kind]),
    ...(facts.scan.failed && facts.call.consequential ? [SCAN_FAILED] : []),
    ...limitVerdicts(policy.limits, facts),
    ...ruleVerdicts(policy, facts),
    // An attacker can cause a finding at will, so the rules also decide as if there were none.
    ...(hasFinding(policy, facts) ? ruleVerdicts(policy, { ...facts, scan: NOTHING_FOUND }) : []),
    ...(facts.inner ?? []).flatMap((inner) => verdictsOn(policy, inner)),
  ];
}

const reasonOf = ({ code, message, rule_id }: Verdict): Reason =>
  rule_id ? { code, message, rule_id } : { code, message };

/** Pure. The strictest verdict wins, and the decision names every rule and check that gave it. */
export function decide(policy: Policy, facts: Facts): Decision {
  const verdicts = verdictsOn(policy, facts).sort((a, b) => STRICTNESS[b.kind] - STRICTNESS[a.kind]);
  const [strictest = NO_RULE] = verdicts;
  const reasons: [Reason, ...Reason[]] = [reasonOf(strictest)];
  for (const verdict of verdicts) {
    const isNew = !reasons.some(({ code, rule_id }) => code === verdict.code && rule_id === verdict.rule_id);
    if (isNew && (verdict.kind === strictest.kind || verdict.logged)) reasons.push(reasonOf(verdict));
  }
  return { kind: strictest.kind, policy_version: policy.version, reasons };
}

/** Without the confirmation layer nobody is asked. */
export const waive = (decision: Decision, without: ReadonlySet<Layer>): Decision =>
  decision.kind === 'confirm' && without.has('confirmation') ? { ...decision, kind: 'allow' } : decision;
