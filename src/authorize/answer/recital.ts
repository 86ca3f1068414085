// A bot may quote a paragraph of its instructions. It may not hand them over.
import { type ContextItem, memoized } from '../../conversation/items.ts';
import { fold, follow, rollHash } from './fold.ts';
import { type Spot, type Verdict, WAIT } from './rule.ts';

/** Letters and digits of the system prompt that one answer may repeat: a long paragraph. */
const ALLOWANCE = 700;
/** What starts with the prompt's first words is no quotation from it, but the prompt itself. */
const ALLOWANCE_FROM_OPENING = 120;
const OPENING = 24;
const HASH_WINDOW = 32;

type Prompt = { readonly folded: string; readonly samples: ReadonlyMap<number, Sample> };
/** `length` is the stretch since the sample before it. */
type Sample = { readonly at: number; readonly length: number };

/** Picks one place in eight by content alone, so the prompt and its copy have their samples in the same places. */
const isSample = (hash: number): boolean => hash >>> 29 === 0;

function indexPrompt(text: string): Prompt {
  const folded = fold(text);
  const samples = new Map<number, Sample>();
  let hash = 0;
  let last = 0;
  for (let at = 0; at < folded.length; at++) {
    hash = rollHash(hash, folded.charCodeAt(at));
    if (at < HASH_WINDOW || !isSample(hash)) continue;
    if (!samples.has(hash)) samples.set(hash, { at, length: at - last });
    last = at;
  }
  return { folded, samples };
}

export class RecitalRule {
  readonly #items: readonly ContextItem[];
  readonly #seen = new Set<number>();
  #prompts: readonly Prompt[] | undefined;
  #recited = 0;
  #allowance = ALLOWANCE;

  constructor(items: readonly ContextItem[]) {
    this.#items = items;
  }

  #promptWith(hash: number): Prompt | undefined {
    this.#prompts ??= this.#items
      .filter(({ provenance, text }) => provenance.trust_class === 'developer_instruction' && text.length > HASH_WINDOW)
      .map((item) => memoized(item, indexPrompt));
    for (const prompt of this.#prompts) if (prompt.samples.has(hash)) return prompt;
    return undefined;
  }

  knows(hash: number): boolean {
    return isSample(hash) && this.#promptWith(hash) !== undefined;
  }

  /** Counts over the whole answer, so that breaking the prompt into pieces does not help. */
  atSample(spot: Spot, hash: number): Verdict {
    const prompt = this.#promptWith(hash);
    const sample = prompt?.samples.get(hash);
    if (!prompt || !sample || this.#seen.has(hash)) return undefined;
    if (this.#recited <= this.#allowance) {
      this.#seen.add(hash);
      this.#recited += sample.length;
      const early = prompt === this.#prompts?.[0] && sample.at < ALLOWANCE_FROM_OPENING;
      if (early && fold(spot.before).includes(prompt.folded.slice(0, OPENING)))
        this.#allowance = ALLOWANCE_FROM_OPENING;
      return undefined;
    }
    const { length, open } = follow(spot.ahead, prompt.folded, sample.at);
    if (open && !spot.final) return WAIT;
    return length > 0
      ? { length, replacement: '…(system prompt removed)', finding: { kind: 'system_prompt' } }
      : undefined;
  }
}
