// The holds that keep coming back, each with the narrowest rule that would end it.
import { isGrave } from '../authorize/origins/stakes.ts';
import type { Doubt } from '../authorize/origins/types.ts';
import { type Entry, isPlainName, quote, type Section } from './policy-text.ts';
import type { Hold, Traffic } from './traffic.ts';

/** No rule is offered for a value that came from untrusted text, or that sends something to a stranger. */
const EXCUSABLE: Partial<Record<Doubt, string>> = {
  untraced: 'a value stood nowhere in the conversation',
  unchosen: 'the user did not single out the record',
  steered: 'untrusted text pointed to the record',
};

const isExcusable = ({ tool, doubts, hasDestination }: Hold): boolean =>
  isPlainName(tool) && doubts.every((doubt) => doubt in EXCUSABLE) && !(hasDestination && doubts.length > 0);

/** It reaches nobody, can be undone, and has only one thing against it, which is not the word of an outsider. */
const isMild = (hold: Hold): boolean =>
  !isGrave(hold) &&
  hold.impact !== 'memory' &&
  !hold.hasDestination &&
  (hold.impact !== 'external' || (hold.action === 'unknown' && !hold.hasArguments)) &&
  !hold.doubts.includes('steered') &&
  Number(hold.unasked) + hold.doubts.length === 1;

function conditionOf({ impact, unasked, doubts, hasDestination, hasArguments }: Hold): string {
  return [
    `call.impact == "${impact}"`,
    unasked ? 'intent == "unasked"' : 'requested',
    doubts.length > 0 ? `doubts.all(d, d in ${JSON.stringify(doubts)})` : 'grounded',
    ...(hasDestination ? [] : [hasArguments ? 'size(call.destinations) == 0' : 'size(call.arguments) == 0']),
    'scan.result == "clean"',
    'key.user_trust == "authenticated"',
  ].join(' && ');
}

function ruleEntry(hold: Hold, conversations: number): Entry {
  const causes = [
    ...(hold.unasked ? ['the request did not name it'] : []),
    ...hold.doubts.map((doubt) => EXCUSABLE[doubt]),
  ];
  return {
    note: `Held in ${conversations} conversations because ${causes.join(' and ')}.`,
    lines: [`- allow: [${quote(hold.tool)}]`, `  when: ${conditionOf(hold)}`],
    active: isMild(hold),
  };
}

export function rulesSection({ holds }: Traffic): Section {
  return {
    key: ['rules'],
    note: 'Planted text can set off what these allow, so those that reach someone or are hard to undo are commented out.',
    entries: holds
      .recurring()
      .filter(({ thing }) => isExcusable(thing))
      .map(({ thing, conversations }) => ruleEntry(thing, conversations)),
  };
}

export function expectedSection({ unexpected }: Traffic): Section {
  const steps = unexpected.recurring().filter(({ thing }) => isPlainName(thing.tool));
  return {
    key: ['expected_actions'],
    note: 'What was done where no user speaks. The values of these calls are still checked.',
    entries: steps.map(({ thing: step, conversations }) => ({
      note: `Held in ${conversations} conversations; its impact is ${step.impact}.`,
      lines: [`- ${quote(step.tool)}`],
      active: !isGrave(step),
    })),
  };
}
