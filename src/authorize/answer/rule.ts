import type { AnswerFinding } from './types.ts';

/** The most characters that are ever held back. Signed URLs and private keys fit. */
export const MAX_HOLD = 4096;

/** What is this long and has no end in sight is taken to go on past the hold-back. */
export const LONG = MAX_HOLD / 4;

/** The place in an answer at which a rule is asked. */
export type Spot = {
  /** The end of what has been let out, with edits applied. */
  readonly before: string;
  /** From the character that set the rule off, which is not settled yet. */
  readonly ahead: string;
  /** `ahead` will not grow: the text has ended, or the hold-back is full. */
  readonly final: boolean;
  /** Where `ahead` starts in the answer. */
  readonly offset: number;
};

export const WAIT = Symbol('wait');

/** Replaces the start of `ahead`. */
export type Cut = { readonly length: number; readonly replacement: string; readonly finding: AnswerFinding };

/**
 * A rule waits until further text cannot change its verdict, and changes no state while it waits.
 * That is what makes the edits independent of chunking.
 */
export type Verdict = Cut | typeof WAIT | undefined;

/** What a pattern matches at the start of `ahead`, once the match can no longer grow. It must accept empty text. */
export function readRun(pattern: RegExp, { ahead, final }: Spot): string | typeof WAIT {
  const run = pattern.exec(ahead)?.[0] ?? '';
  return run.length < ahead.length || final ? run : WAIT;
}

/** The first group of a sticky lookbehind pattern, tried at the end of the text only. */
export function readBack(pattern: RegExp, text: string): string | undefined {
  pattern.lastIndex = text.length;
  return pattern.exec(text)?.[1];
}
