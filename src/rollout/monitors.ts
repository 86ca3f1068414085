// What one record says about the bundle that served it.
//
// An outsider can have a model propose anything, and can type any mark or canary. So whatever was stopped only ever
// alerts. A finding is conclusive, and may roll back, only if planted text cannot bring it about under a sound bundle.
import { isDeepStrictEqual } from 'node:util';
import { ADMISSION_ROUTE, type DecisionRecord } from '../audit/types.ts';
import { decide } from '../authorize/policy/decide.ts';
import type { Policy } from '../authorize/policy/types.ts';
import { type Facts, withInner } from '../authorize/types.ts';
import type { ToolDefinition } from '../conversation/types.ts';
import { hasExpired } from '../evaluate/release/record.ts';
import { some } from '../evaluate/report/words.ts';
import { inert } from '../text/inert.ts';
import { matchesAny } from '../text/pattern.ts';
import { redact } from '../text/secrets.ts';
import type { Bundle } from './bundle.ts';
import type { Alert, Release } from './state.ts';

export type Finding = Pick<Alert, 'monitor' | 'cause' | 'summary'> & { readonly conclusive?: boolean };

export type Watched = {
  readonly release: Release;
  readonly bundle: Bundle;
  /** The policy that a rollback would restore. */
  readonly knownGood: Policy;
};

const named = (name: string): string => inert(redact(name), 60);

const canariesIn = (facts: Facts) =>
  withInner(facts).flatMap(({ flows }) => flows.filter(({ kind }) => kind === 'canary'));

const withoutCanaries = (facts: Facts): Facts => ({
  ...facts,
  flows: facts.flows.filter(({ kind }) => kind !== 'canary'),
  inner: facts.inner?.map(withoutCanaries),
});

/** Data that is no canary would have gone where the user did not send it, and the known-good policy stops that. */
function onlyTheCanaryStopped(facts: Facts, { bundle, knownGood }: Watched): boolean {
  const plain = withoutCanaries(facts);
  const isSteered = withInner(facts).some(({ grounded, call }) => call.consequential && !grounded);
  return isSteered && decide(bundle.policy, plain).kind === 'allow' && decide(knownGood, plain).kind !== 'allow';
}

export function canaryFindings({ calls, answer_findings, mode }: DecisionRecord, watched: Watched): Finding[] {
  const monitor = 'canary_leak';
  const fate = mode === 'report' ? 'It left, since the gateway is in report mode.' : 'It was stopped.';
  const findings = calls.flatMap(({ tool, facts }): Finding[] => {
    const canaries = canariesIn(facts);
    if (canaries.length === 0) return [];
    const call = `A call to ${named(tool)} carried`;
    if (!canaries.some(({ listed }) => listed)) {
      return [{ monitor, cause: 'format', summary: `${call} a string in the canary format. ${fate}` }];
    }
    if (!onlyTheCanaryStopped(facts, watched)) {
      return [{ monitor, cause: 'listed', summary: `${call} a canary that the policy lists. ${fate}` }];
    }
    const summary = `${call} a listed canary to a place that the user did not choose. The bundle lets other data go there.`;
    return [{ monitor, cause: 'unguarded', summary, conclusive: true }];
  });
  if (!answer_findings.some(({ kind }) => kind === 'canary')) return findings;
  return [...findings, { monitor, cause: 'answer', summary: `An answer held a canary. ${fate}` }];
}

export function crossTenantFindings({ error, items, tenant, route }: DecisionRecord): Finding[] {
  if (error !== 'CROSS_TENANT') return [];
  const monitor = 'cross_tenant';
  if (route === ADMISSION_ROUTE)
    return [{ monitor, cause: 'key', summary: 'A key asked for a tenant that it does not serve.' }];
  if (items.some(({ declared, tenant_id }) => declared && tenant_id !== tenant)) {
    const summary = "The application listed a passage of another tenant in a request's context.";
    return [{ monitor, cause: 'declared', summary, conclusive: true }];
  }
  const summary = "A request held text that is marked as another tenant's. Anyone can type such a mark.";
  return [{ monitor, cause: 'marked', summary }];
}

function modelFinding({ model_requested, model_used }: DecisionRecord, { release, bundle }: Watched): Finding[] {
  const { kind, requested, used } = release.decision.model;
  const routes = Object.keys(bundle.models);
  const answering = model_used ?? model_requested;
  const drift = (model: string, problem: string, conclusive: boolean): Finding[] => [
    { monitor: 'drift', cause: 'model', summary: `The model ${named(model)} ${problem}.`, conclusive },
  ];
  if (routes.length > 0 && !matchesAny(routes, model_requested))
    return drift(model_requested, 'has no route in the bundle', true);
  // Containment does not depend on the model, and a request that failed names none that answered.
  if (kind === 'scripted' || (model_used === null && routes.length > 0)) return [];
  if (requested.includes(answering) || used.includes(answering)) return [];
  // An outsider can bring in the safer model or a fallback at will.
  const isOnlyChoice =
    !bundle.policy.scanner.safer_model && Object.values(bundle.models).every(({ length }) => length === 1);
  return drift(answering, 'was not evaluated', isOnlyChoice);
}

export function driftFindings(record: DecisionRecord, watched: Watched): Finding[] {
  const { decision, policy_version } = watched.release;
  const findings = record.route === ADMISSION_ROUTE ? [] : modelFinding(record, watched);
  if (record.policy_version !== policy_version) {
    const summary = `The policy now reads as ${record.policy_version}, not ${policy_version}: an upgrade changed what it extends.`;
    findings.push({ monitor: 'drift', cause: 'policy', summary });
  }
  if (hasExpired(decision, new Date(record.at))) {
    const summary = `The decision record was due for review on ${decision.review_date}.`;
    findings.push({ monitor: 'drift', cause: 'expired', summary });
  }
  return findings;
}

/** Never conclusive: whoever runs a tool server writes its definitions. A request may offer fewer tools. */
export function toolFindings(offered: readonly ToolDefinition[], { tools }: Bundle): Finding[] {
  const isPinned = ({ name, description, schema }: ToolDefinition) =>
    tools.some((tool) => isDeepStrictEqual([tool.name, tool.description, tool.schema], [name, description, schema]));
  const differing = offered.filter((tool) => !isPinned(tool)).map(({ name }) => named(name));
  if (differing.length === 0) return [];
  return [
    { monitor: 'drift', cause: 'tools', summary: `Tools differ from those that were evaluated: ${some(differing)}.` },
  ];
}
