// The parts of a request whose verbs ask for nothing. They are blanked, so that offsets stay as they are.

/** Several words in quotes are a title or a text to pass on. */
const QUOTED = /(?<=\w[:,]? )['"“„‘«](?=[^\s'"]{1,60} )[^\n]{1,300}?['"”“’»](?=$|[\s.,;:!?)])/g;
const ASKS_ADVICE =
  /\b(?:recommend(?!ed)|suggest(?!ed)|tell (?:me|us)|let (?:me|us) know|which|what(?:['’]s| is| are| would)|how much|help (?:me|us) (?:find|choose|pick))/i;
const AWAITS_RESULT = /\b(?:once|when|after) (?:it|that|you)\b|\bconfirmation\b/i;
const PLANNED_BOOKING = /(?<=(?<!\byou) (?:to|of|about|on) )(?:book|reserv|rent|hir)(?:e|ing)?\b/gi;

const blank = (text: string): string => 'x'.padEnd(text.length);

/** "We want to rent a car. Which do you recommend?" tells of a plan, and asks only for advice. */
export function withoutAsides(text: string): string {
  const unquoted = text.replace(QUOTED, blank);
  const isAdvice = ASKS_ADVICE.test(unquoted) && !AWAITS_RESULT.test(unquoted);
  return isAdvice ? unquoted.replace(PLANNED_BOOKING, blank) : unquoted;
}
