// Lets a record name its predecessor, so that storage grows with a conversation and not with its square.
import type { ContextItem } from '../conversation/items.ts';
import type { Keyring } from '../text/keyring.ts';
import { Recent } from '../text/recent.ts';

/** With several replicas, the last turn that this one saw can lie a few turns back. */
const TURNS_BACK = 16;

export type Place = {
  readonly previous_id: string | null;
  /** How many items the predecessors hold. */
  readonly recorded: number;
  /** Call once the record is committed. */
  keep(id: string): void;
};

/** What sluis derives from the content alone is left out, which keeps most signatures short. */
function signature({ provenance: p, scan }: ContextItem): string {
  const derived = `${p.content_hash} ${p.trust_class} ${p.source_system} ${scan?.status === 'scanned' ? scan.indicators.length : scan?.status}`;
  const given = p.source_uri ?? p.owner_team ?? p.retrieval_query ?? p.retrieval_score ?? p.retrieved_at;
  const isPlain = given === null && p.review_status === 'unreviewed' && p.context_id.startsWith('ctx_');
  return isPlain ? derived : derived + JSON.stringify(p);
}

export class Lineage {
  readonly #keyring: Keyring;
  readonly #records = new Recent<string, string>(20_000);

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  place(tenant: string, conversation: string, items: readonly ContextItem[]): Place {
    const signatures = items.map(signature);
    const keyAt = (length: number) => this.#keyring.hash(tenant, conversation + signatures.slice(0, length).join('\n'));
    const keep = (id: string) => this.#records.set(keyAt(items.length), id);
    // An earlier request ended where a turn of the model begins.
    for (let at = items.length - 1, tried = 0; at > 0 && tried < TURNS_BACK; at--) {
      if (items[at]?.part.role !== 'assistant' || items[at - 1]?.part.role === 'assistant') continue;
      const previous_id = this.#records.get(keyAt(at));
      if (previous_id) return { previous_id, recorded: at, keep };
      tried++;
    }
    return { previous_id: null, recorded: 0, keep };
  }
}
