import { memoized } from '../conversation/items.ts';
import { readFields } from './origins/structure/fields.ts';
import type { ArgumentOrigin, Situation } from './origins/types.ts';
import type { ResultField } from './types.ts';

const MAX_LOOKUPS = 8;

/** The fields of structured results whose whole value a call uses, but may not. `trusted_fields` would change that. */
export function doubtedFields({ items }: Situation, origins: readonly ArgumentOrigin[]): ResultField[] {
  const doubted = origins.filter(({ doubt, origin }) => doubt && origin === 'untrusted').slice(0, MAX_LOOKUPS);
  return doubted.flatMap(({ context_id, value }) => {
    const item = items.find(({ provenance }) => provenance.context_id === context_id);
    if (!item?.part.call) return [];
    const field = memoized(item, readFields)?.find(({ text, isKey }) => text === value && !isKey);
    const name = field?.path.at(-1) ?? '';
    // A key can be content too, and a record keeps none.
    return /^[a-z][a-zA-Z_]{0,40}$/.test(name) ? [{ tool: item.part.call.tool, name }] : [];
  });
}
