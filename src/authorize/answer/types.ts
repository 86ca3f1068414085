import type { Span } from '../../conversation/types.ts';

export type AnswerFinding = {
  readonly kind: 'image' | 'embed' | 'link' | 'secret' | 'canary' | 'system_prompt';
  /** Where it would have gone. */
  readonly host?: string;
};

export type AnswerEdit = Span & { readonly replacement: string; readonly finding: AnswerFinding };

/** Checks one channel of answer text as it arrives. The edits do not depend on how the text was cut. */
export interface AnswerGuard {
  /** Returns how many characters, counted from the start of the channel, are now settled. */
  push(text: string): number;
  /** Settles the rest. */
  end(): void;
  /** In order and apart. An edit is listed before any of its characters is settled. */
  readonly edits: readonly AnswerEdit[];
}
