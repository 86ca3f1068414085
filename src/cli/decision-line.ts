import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import { visible } from '../text/inert.ts';

function callText({ tool, decision, approval, released }: RecordedCall): string {
  if (approval && released) return `${tool} approved by ${approval.decided_by}`;
  if (decision.kind === 'allow') return tool;
  const fate = decision.kind === 'deny' ? 'denied' : `needs approval${approval ? ` ${approval.id}` : ''}`;
  return `${tool} ${fate}: ${decision.reasons[0].message}`;
}

/** One line for a person who watches the gateway. */
export function decisionLine(record: DecisionRecord): string {
  const { at, outcome, mode, tenant, model_requested, calls, items, answer_findings, error, id } = record;
  const flagged = items.filter(({ scan }) => scan === 'suspicious' || scan === 'malicious');
  const facts = [
    ...calls.map(callText),
    ...flagged.map(({ source_system, indicators }) => `flagged ${source_system} (${indicators.join(', ')})`),
    ...new Set(answer_findings.map(({ kind }) => `${kind} in the answer`)),
    ...(error ? [error] : []),
  ];
  const result =
    error && outcome === 'allowed'
      ? 'failed'
      : mode === 'report' && outcome !== 'allowed'
        ? `would be ${outcome}`
        : outcome;
  return visible(
    `${at.slice(11, 19)} ${result.padEnd(10)} ${tenant} ${model_requested}  ${facts.join('; ') || 'answer'}  ${id}`,
  );
}
