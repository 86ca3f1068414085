// All that passed through the proxy for one client, from every server. Each call pays for what is in sight, so
// that is bounded. What leaves sight keeps its taint, its findings and its words.
import { LRUCache } from 'lru-cache';
import { eachArgument } from '../../authorize/profiles/schema.ts';
import type { ContextItem } from '../../conversation/items.ts';
import type { Part, ToolCall } from '../../conversation/types.ts';
import { recalledPart, Sources } from './sources.ts';
import { WordFilter } from './word-filter.ts';

const MAX_PARTS = 64;
const MAX_CHARACTERS = 256_000;
const MAX_COUNTED = 1000;
const MAX_HELD = 32;

type Entry = {
  readonly part: Part;
  readonly items: readonly ContextItem[];
  /** A call that a limit of the policy counts. */
  readonly counted?: boolean;
};

/** A call that waits for a person, with the history that its approval is bound to. */
export type Held = { readonly approvalId: string; readonly parts: readonly Part[] };

export type Remains = {
  readonly standIns: readonly Part[];
  readonly counted: readonly Part[];
  readonly words?: WordFilter;
};

const sizeOf = ({ part }: Entry): number => part.text.length + (part.attachment?.base64?.length ?? 0);

export class Context {
  readonly held = new LRUCache<string, Held>({ max: MAX_HELD });
  /** Resolves when the context would outlive a crash. `changed` says that it has a new source or finding. */
  keep: (changed: boolean) => Promise<void> = async () => {};
  readonly #all: Sources;
  readonly #gone: Sources;
  #counted: readonly Part[];
  #words: WordFilter | undefined;
  #inSight: Entry[] = [];

  constructor(remains?: Remains) {
    this.#all = new Sources(remains?.standIns);
    this.#gone = new Sources(remains?.standIns);
    this.#counted = remains?.counted ?? [];
    this.#words = remains?.words;
  }

  get parts(): Part[] {
    return [...this.#gone.standIns, ...this.#counted, ...this.#inSight.map(({ part }) => part)];
  }

  /** What a call copies from content that is out of sight. It is still planted, however much was read since. */
  recall({ args }: ToolCall): Part[] {
    const found: string[] = [];
    eachArgument(args, (_path, value) => {
      for (const run of this.#words?.recall(String(value)) ?? []) found.push(run);
    });
    return found.length > 0 ? [recalledPart(found.join('\n'))] : [];
  }

  addCall(part: Part, counted: boolean): void {
    this.#inSight.push({ part, items: [], counted });
  }

  dropCall(part: Part): void {
    this.#inSight = this.#inSight.filter((entry) => entry.part !== part);
    this.#counted = this.#counted.filter((other) => other !== part);
  }

  add(parts: readonly Part[], items: readonly ContextItem[]): Promise<void> {
    const entries = new Map(parts.map((part): [Part, ContextItem[]] => [part, []]));
    let changed = false;
    for (const item of items) {
      entries.get(item.part)?.push(item);
      changed = this.#all.add(item) || changed;
    }
    // A list that is asked for again and again would push out what matters.
    const isKnown = ({ call, kind, text }: Part) =>
      !call && kind === 'document' && this.#inSight.some(({ part }) => !part.call && part.text === text);
    const added = [...entries].filter(([part]) => !isKnown(part));
    for (const [part, own] of added) this.#inSight.push({ part, items: own });
    // Halving, and not sliding, lets most records name their predecessor.
    if (!this.#fits(MAX_PARTS, MAX_CHARACTERS)) this.#forget(MAX_PARTS / 2, MAX_CHARACTERS / 2);
    return this.keep(changed);
  }

  /** What another process needs to go on. The words are complete only once nothing is left in sight. */
  remains(final: boolean): Remains {
    if (final) this.#forget(0, 0);
    return { standIns: this.#all.standIns, counted: this.#counted, words: final ? this.#words : undefined };
  }

  #fits(parts: number, characters: number): boolean {
    return this.#inSight.length <= parts && this.#inSight.reduce((sum, entry) => sum + sizeOf(entry), 0) <= characters;
  }

  #forget(parts: number, characters: number): void {
    let room = characters;
    const fitting = this.#inSight.toReversed().filter((entry) => {
      const fits = sizeOf(entry) <= room;
      if (fits) room -= sizeOf(entry);
      return fits;
    });
    const kept = new Set(fitting.slice(0, parts));
    for (const { part, items, counted } of this.#inSight.filter((entry) => !kept.has(entry))) {
      if (counted) this.#counted = [...this.#counted, part].slice(-MAX_COUNTED);
      for (const item of items) this.#gone.add(item);
      if (part.kind === 'call') continue;
      this.#words ??= new WordFilter();
      this.#words.add(part.text);
    }
    this.#inSight = [...kept].reverse();
  }
}
