// What recorded traffic says about its tools and values, summed up in one pass.
import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import type { ArgumentOrigin } from '../authorize/origins/types.ts';
import { destinationUrl } from '../authorize/policy/destinations.ts';
import type { Facts } from '../authorize/types.ts';

/** Counting stops here: no suggestion needs more, and memory stays small. */
const MAX_SUPPORT = 100;
const MAX_NOTES = 200;

/** Counts the conversations in which each thing was seen. An agent in a loop says no more than one call does. */
export class Tally<T> {
  readonly #seen = new Map<string, Set<string>>();
  readonly #barred = new Set<string>();

  add(thing: T, conversation: string): void {
    const key = JSON.stringify(thing);
    const conversations = this.#seen.get(key) ?? new Set();
    if (conversations.size < MAX_SUPPORT) this.#seen.set(key, conversations.add(conversation));
  }

  /** For good, however often it is seen. */
  bar(thing: T): void {
    this.#barred.add(JSON.stringify(thing));
  }

  seenIn(least: number): { thing: T; conversations: number }[] {
    return [...this.#seen]
      .filter(([key, { size }]) => size >= least && !this.#barred.has(key))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, { size }]) => ({ thing: JSON.parse(key), conversations: size }));
  }
}

export type Step = Pick<Facts['call'], 'tool' | 'impact' | 'action'>;
export type NoteKey = { readonly tenant: string; readonly hash: string };

export class Traffic {
  records = 0;
  readonly tools = new Map<string, { calls: number; holds: number }>();
  /** Held only because no word of the request named the action. */
  readonly unasked = new Tally<Step>();
  readonly unattended = new Tally<Step>();
  readonly destinations = new Tally<string>();
  readonly fields = new Tally<{ tool: string; name: string }>();
  readonly toolLists = new Map<string, NoteKey>();
  readonly prompts = new Map<string, NoteKey>();
  /** Each recorded prompt is one whole message, and none was left out. Only then can templates be pinned. */
  promptsAreWhole = true;

  add(record: DecisionRecord): void {
    const { tenant, tools_hash, prompt_hash, items } = record;
    this.records++;
    remember(this.toolLists, { tenant, hash: tools_hash });
    remember(this.prompts, { tenant, hash: prompt_hash });
    if (items.filter(({ source_type }) => source_type === 'system_message').length > 1) this.promptsAreWhole = false;
    for (const call of record.calls) this.#addCall(call, `${tenant}\n${record.conversation}`);
  }

  #addCall({ decision, facts }: RecordedCall, conversation: string): void {
    if (facts.faults?.length) return;
    const { tool, impact, action } = facts.call;
    const counts = this.tools.get(tool) ?? { calls: 0, holds: 0 };
    const isHeld = decision.kind === 'confirm';
    this.tools.set(tool, { calls: counts.calls + 1, holds: counts.holds + Number(isHeld) });

    // Recorded traffic may hold attacks, and a visitor's may all be one.
    const { scan, flows, key } = facts;
    const isClean = scan.result === 'clean' && !scan.failed && flows.length === 0 && key.user_trust !== 'anonymous';
    for (const origin of facts.origins) this.#addOrigin(origin, isClean, conversation);
    if (isClean && isHeld && facts.grounded && !facts.requested) {
      (key.user_trust === 'unattended' ? this.unattended : this.unasked).add({ tool, impact, action }, conversation);
    }
  }

  #addOrigin({ role, value, origin }: ArgumentOrigin, isClean: boolean, conversation: string): void {
    const name = destinationName(value);
    if (!name) return;
    if (origin === 'untrusted') this.destinations.bar(name);
    if (isClean && role === 'destination' && origin === 'user') this.destinations.add(name, conversation);
  }
}

function remember(keys: Map<string, NoteKey>, key: NoteKey): void {
  if (keys.size < MAX_NOTES) keys.set(`${key.tenant}\n${key.hash}`, key);
}

/** A mail address, or the host of a link. No other value makes a pattern that means only what was seen. */
function destinationName(value: string): string | undefined {
  if (!value.includes('://')) return /^[\w.+-]+@[a-z\d.-]+$/i.test(value) ? value.toLowerCase() : undefined;
  const host = destinationUrl(value)?.hostname;
  return host && /^[a-z\d.-]+$/.test(host) ? host : undefined;
}
