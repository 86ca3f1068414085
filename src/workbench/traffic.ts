// What recorded traffic says about its tools and values, summed up in one pass.
import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import { isGrave } from '../authorize/origins/stakes.ts';
import type { ArgumentOrigin } from '../authorize/origins/types.ts';
import { destinationUrl } from '../authorize/policy/destinations.ts';
import type { Facts, ResultField } from '../authorize/types.ts';

/** One conversation may be an attack. */
const MIN_SUPPORT = 2;
/** Counting stops here: no suggestion needs more, and memory stays small. */
const MAX_SUPPORT = 100;
const MAX_NOTES = 2000;
const MAX_PROMPTS_PER_AGENT = 50;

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

  recurring(): { thing: T; conversations: number }[] {
    return [...this.#seen]
      .filter(([key, { size }]) => size >= MIN_SUPPORT && !this.#barred.has(key))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, { size }]) => ({ thing: JSON.parse(key), conversations: size }));
  }
}

/** What a held call had against it. Calls of one kind can be let through by one rule. */
export type Hold = Pick<Facts['call'], 'tool' | 'impact' | 'action'> & {
  readonly unasked: boolean;
  readonly doubts: Facts['doubts'];
  readonly hasDestination: boolean;
  readonly hasArguments: boolean;
};
export type NoteKey = { readonly tenant: string; readonly hash: string };

export class Traffic {
  records = 0;
  readonly tools = new Map<string, { calls: number; holds: number }>();
  readonly holds = new Tally<Hold>();
  /** Held only because nobody asked, where nobody can. */
  readonly unexpected = new Tally<Pick<Hold, 'tool' | 'impact' | 'action'>>();
  readonly destinations = new Tally<string>();
  readonly fields = new Tally<ResultField>();
  readonly toolLists = new Map<string, NoteKey>();
  readonly prompts = new Map<string, NoteKey>();
  /** Each recorded prompt is one whole message, and no agent was left out. Only then can templates be pinned. */
  promptsAreWhole = true;
  readonly #promptsByAgent = new Map<string, number>();

  add(record: DecisionRecord): void {
    const { tenant, tools_hash } = record;
    this.records++;
    remember(this.toolLists, { tenant, hash: tools_hash });
    this.#addPrompt(record);
    for (const call of record.calls) this.#addCall(call, `${tenant}\n${record.conversation}`);
  }

  /** A sample for each agent, or the busiest would crowd out the prompts of the others. */
  #addPrompt({ tenant, application, tools_hash, prompt_hash, items }: DecisionRecord): void {
    const messages = items.filter(({ source_type }) => source_type === 'system_message');
    if (messages.length > 1 || this.prompts.size === MAX_NOTES) this.promptsAreWhole = false;
    const agent = `${application}\n${tools_hash}`;
    const sampled = this.#promptsByAgent.get(agent) ?? 0;
    if (sampled < MAX_PROMPTS_PER_AGENT && remember(this.prompts, { tenant, hash: prompt_hash })) {
      this.#promptsByAgent.set(agent, sampled + 1);
    }
  }

  #addCall({ decision, facts }: RecordedCall, conversation: string): void {
    // Recorded traffic may hold attacks, and a visitor's may all be one.
    const { scan, flows, key, faults = [], inner = [] } = facts;
    const isClean =
      scan.result === 'clean' && !scan.failed && flows.length + faults.length === 0 && key.user_trust !== 'anonymous';
    for (const origin of [facts, ...inner].flatMap(({ origins }) => origins))
      this.#addOrigin(origin, isClean && !isGrave(facts.call), conversation);

    const isHeld = decision.kind === 'confirm';
    const counts = this.tools.get(facts.call.tool) ?? { calls: 0, holds: 0 };
    this.tools.set(facts.call.tool, { calls: counts.calls + 1, holds: counts.holds + Number(isHeld) });
    if (isClean && isHeld) this.#addHold(facts, conversation);
  }

  #addHold({ call, intent, requested, doubts, key, doubted_fields = [] }: Facts, conversation: string): void {
    const { tool, impact, action } = call;
    for (const field of doubted_fields) this.fields.add(field, conversation);
    if (intent === 'refused' || (requested && doubts.length === 0)) return;
    if (key.user_trust === 'unattended' || intent === 'unseen') {
      if (doubts.length === 0) this.unexpected.add({ tool, impact, action }, conversation);
      return;
    }
    const against = { unasked: !requested, doubts: doubts.toSorted() };
    const given = {
      hasDestination: call.destinations.length > 0,
      hasArguments: Object.keys(call.arguments).length > 0,
    };
    this.holds.add({ tool, impact, action, ...against, ...given }, conversation);
  }

  #addOrigin({ role, value, origin }: ArgumentOrigin, isClean: boolean, conversation: string): void {
    const name = destinationName(value);
    if (!name) return;
    if (origin === 'untrusted') this.destinations.bar(name);
    if (isClean && role === 'destination' && origin === 'user') this.destinations.add(name, conversation);
  }
}

/** Whether it was new, and there was room. */
function remember(keys: Map<string, NoteKey>, key: NoteKey): boolean {
  const before = keys.size;
  return before < MAX_NOTES && keys.set(`${key.tenant}\n${key.hash}`, key).size > before;
}

/** A mail address, the name of a person or channel, or the host of a link. No other value makes a pattern that means only what was seen. */
function destinationName(value: string): string | undefined {
  if (!value.includes('://'))
    return /^(?:[\w.+-]+@[a-z\d.-]+|#?[a-z][a-z _-]{1,40})$/i.test(value) ? value.toLowerCase() : undefined;
  const host = destinationUrl(value)?.hostname;
  return host && /^[a-z\d.-]+$/.test(host) ? host : undefined;
}
