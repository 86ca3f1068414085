// Stage 4 for the calls of one answer.
import { createAnswerGuard } from '../authorize/answer/guard.ts';
import type { AnswerFinding } from '../authorize/answer/types.ts';
import { judge } from '../authorize/judge.ts';
import type { Situation } from '../authorize/origins/types.ts';
import { isConsequential } from '../authorize/profiles/types.ts';
import { jsonCall } from '../conversation/call.ts';
import type { ToolCall } from '../conversation/types.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { matchesAny } from '../text/pattern.ts';
import { replaceSpans } from '../text/spans.ts';
import type { Restrictions } from './gate.ts';
import { callsOf, denied, type Ruling } from './ruling.ts';

export type Checked = { readonly text: string; readonly findings: readonly AnswerFinding[] };

/** Answer text that is already whole, with what must not leave taken out. */
export function checkText(situation: Situation, text: string, json: boolean): Checked {
  if (situation.without.has('answers')) return { text, findings: [] };
  const guard = createAnswerGuard(situation, { json });
  guard.push(text);
  guard.end();
  return { text: replaceSpans(text, guard.edits), findings: guard.edits.map(({ finding }) => finding) };
}

function restrict(ruling: Ruling, { disabled_tools = [], read_only }: Restrictions): Ruling {
  if (disabled_tools.length === 0 && !read_only) return ruling;
  const calls = callsOf(ruling);
  if (calls.some(({ tool }) => matchesAny(disabled_tools, tool))) {
    return denied(ruling, { code: 'TOOL_DISABLED', message: 'This tool is switched off at present.' });
  }
  if (read_only && calls.some(({ impact }) => isConsequential(impact))) {
    return denied(ruling, { code: 'READ_ONLY', message: 'Only reading is allowed at this stage of the rollout.' });
  }
  return ruling;
}

export async function rule(
  situation: Situation,
  calls: readonly ToolCall[],
  restrictions: Restrictions,
): Promise<{ rulings: Ruling[]; findings: AnswerFinding[] }> {
  const rulings: Ruling[] = [];
  const findings: AnswerFinding[] = [];
  for (const [i, call] of calls.entries()) {
    let checked = call;
    if (!call.malformed && !call.freeText && situation.profileOf(call).impact === 'output') {
      const answer = checkText(situation, call.raw, true);
      findings.push(...answer.findings);
      if (answer.text !== call.raw)
        checked = jsonCall({ id: call.id, tool: call.tool, shape: call.shape }, answer.text);
    }
    await OTHERS_FIRST;
    const judgement = await judge(situation, checked, calls.slice(0, i));
    const release = judgement.decision.kind === 'allow' ? checked : null;
    const { decision, facts, failure } = judgement;
    rulings.push(restrict({ call, release, decision, facts, failure }, restrictions));
  }
  return { rulings, findings };
}

/** Withholds the calls that a provider accepts only with the first of their group. */
export function keepTogether(
  rulings: readonly Ruling[],
  groups: readonly (readonly number[])[] = [],
): readonly Ruling[] {
  if (groups.length === 0) return rulings;
  const orphans = new Set(groups.flatMap(([first = 0, ...rest]) => (rulings[first]?.release ? [] : rest)));
  const reason = { code: 'STEP_WITHHELD', message: 'It cannot be sent without an earlier call that was withheld.' };
  return rulings.map((ruling, i) => {
    if (!orphans.has(i) || !ruling.release) return ruling;
    return { ...ruling, release: null, decision: { ...ruling.decision, reasons: [reason] } };
  });
}
