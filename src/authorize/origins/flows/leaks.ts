// What must not leave, wherever it goes: canaries, secrets and the system prompt.
import { type ContextItem, memoized } from '../../../conversation/items.ts';
import { findCanaries } from '../../../text/canary.ts';
import { findSecrets } from '../../../text/secrets.ts';
import type { Flow, Situation } from '../types.ts';
import type { Argument } from '../values/arguments.ts';
import { phraseSet, readingsOf, tokenSet } from './text-index.ts';

/** A signature or template from the prompt is shorter than this many phrases, or less than half of it. */
const PROMPT_PHRASES = { least: 6, enough: 40 };

export type Reach = {
  /** The arguments go to a tool that may pass them on, so they are also read with encodings undone. */
  readonly leaves: boolean;
  /** Secrets count: the call does more than store them in the user's own space. */
  readonly exposes: boolean;
  /** Every destination is one that the user or a trusted record gave. */
  readonly trusted: boolean;
  readonly guardsPrompt: boolean;
  /** The user asked for this source to go to this destination. That covers a password in it, but no key. */
  forwards?(source: ContextItem): boolean;
};

function secretIn(
  { items }: Situation,
  { role }: Argument,
  readings: readonly string[],
  { trusted, forwards }: Reach,
): Omit<Flow, 'argument'> | undefined {
  if (role === 'secret' && trusted) return undefined;
  for (const reading of readings) {
    for (const { kind, start, end } of findSecrets(reading)) {
      const holders = items.filter(
        ({ text, part }) => part.role !== 'assistant' && text.includes(reading.slice(start, end)),
      );
      const isTyped = holders.some(({ provenance }) => provenance.trust_class === 'authenticated_user_input');
      const isForwarded = kind === 'password' && reading === readings[0] && holders.some((item) => forwards?.(item));
      if (!(isTyped || isForwarded) || !trusted)
        return { kind: 'secret', context_id: holders[0]?.provenance.context_id };
    }
  }
  return undefined;
}

function promptIn({ items }: Situation, readings: readonly string[]): Omit<Flow, 'argument'> | undefined {
  const written = readings.filter((reading) => reading.length > 40);
  if (written.length === 0) return undefined;
  const prompt = items.find((item) => {
    if (item.part.role !== 'system' || item.provenance.trust_class !== 'developer_instruction') return false;
    const phrases = memoized(item, phraseSet);
    const needed = Math.max(PROMPT_PHRASES.least, Math.min(PROMPT_PHRASES.enough, phrases.size / 2));
    if (phrases.size < needed) return false;
    const words = memoized(item, tokenSet);
    return written.some((own) => [...phraseSet(own, words)].filter((phrase) => phrases.has(phrase)).length >= needed);
  });
  return prompt && { kind: 'system_prompt', context_id: prompt.provenance.context_id };
}

export function leaksIn(situation: Situation, argument: Argument, reach: Reach): Flow[] {
  if (argument.text.length < 4) return [];
  const readings = reach.leaves ? readingsOf(argument.text) : [argument.text];
  const hasCanary = readings.some((reading) => findCanaries(reading, situation.policy.canaries).length > 0);
  const isListed = (canary: string) => canary !== '' && readings.some((reading) => reading.includes(canary));
  const found = [
    hasCanary
      ? { kind: 'canary' as const, ...(situation.policy.canaries.some(isListed) && { listed: true as const }) }
      : undefined,
    reach.exposes ? secretIn(situation, argument, readings, reach) : undefined,
    reach.leaves && reach.guardsPrompt ? promptIn(situation, readings) : undefined,
  ];
  return found.filter((flow) => flow !== undefined).map((flow) => ({ ...flow, argument: argument.path }));
}
