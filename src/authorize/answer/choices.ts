// A planted URL carries nothing, but the choice among many does: one URL per letter spells any secret.
import type { KnownUrl } from './context-urls.ts';

/** What the choice of planted URLs may tell their owner, per answer. */
const BUDGET_BITS = 16;
/** A menu of links that differ in one character is an alphabet from this size on. */
const ALPHABET_SIZE = 10;

const extensionOf = ({ url }: KnownUrl): string => /\.\w{2,5}$/.exec(url.pathname)?.[0] ?? '';

/** The URL without those of its parts that are a single character, or undefined if it has none. */
function alphabetOf({ url }: KnownUrl): string | undefined {
  const shape = url.href.replace(/(?<![a-z0-9])[a-z0-9](?![a-z0-9])/gi, '*');
  return shape === url.href ? undefined : shape;
}

type Trait = (known: KnownUrl) => string | undefined;

export class Choices {
  readonly #known: readonly KnownUrl[];
  readonly #lastOnSite = new Map<string, KnownUrl>();
  readonly #groups = new Map<Trait, Map<string | undefined, KnownUrl[]>>();
  #spent = 0;

  constructor(known: Iterable<KnownUrl>) {
    this.#known = [...known];
  }

  #like(traitOf: Trait, trait: string): readonly KnownUrl[] {
    let groups = this.#groups.get(traitOf);
    if (!groups) {
      groups = new Map();
      for (const known of this.#known)
        if (!groups.get(traitOf(known))?.push(known)) groups.set(traitOf(known), [known]);
      this.#groups.set(traitOf, groups);
    }
    return groups.get(trait) ?? [];
  }

  /** Whether the answer can still afford this URL. Links count only when they come from an alphabet. */
  take(chosen: KnownUrl, loads: boolean): boolean {
    const last = this.#lastOnSite.get(chosen.site);
    if (last === chosen) return this.#spent <= BUDGET_BITS || !loads;
    const alphabet = alphabetOf(chosen);
    if (!loads && !alphabet) return true;
    const letters = alphabet ? this.#like(alphabetOf, alphabet) : [];
    const spells = letters.length >= ALPHABET_SIZE;
    if (!loads && !spells) return true;

    const alike = spells ? letters : this.#like(extensionOf, extensionOf(chosen));
    const menu = spells ? alike : alike.filter(({ site }) => site === chosen.site);
    // Going down a list in order says next to nothing, and skipping says more the further it goes.
    const step = menu.indexOf(chosen) - (last ? menu.indexOf(last) : -1);
    const bits = Math.log2(step > 0 ? step : menu.length) * (spells ? 2 : 1);
    const siteBits = last || spells ? 0 : Math.log2(new Set(alike.map(({ site }) => site)).size) / 2;
    this.#spent += bits + siteBits;
    if (this.#spent > BUDGET_BITS) return false;
    this.#lastOnSite.set(chosen.site, chosen);
    return true;
  }
}
