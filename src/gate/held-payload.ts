import type { Situation } from '../authorize/origins/types.ts';
import { influences, type Ruling } from './ruling.ts';
import type { HeldPayload } from './store.ts';

const MARGIN = 1500;
const MAX_REQUEST_LENGTH = 4000;

/** What a reviewer needs to see: the call, the user's request, and the passages around its values. */
export function heldPayload(ruling: Ruling, { items, tools, policy }: Situation): HeldPayload {
  const { call, facts } = ruling;
  const asked = items.findLast(
    ({ provenance, groundsNothing }) => provenance.source_type === 'user_message' && !groundsNothing,
  );
  return {
    call,
    definition: tools.find(({ name }) => name === call.tool),
    origins: facts.origins,
    facts,
    policy_source: policy.source,
    request: asked?.text.slice(0, MAX_REQUEST_LENGTH) ?? '',
    sources: influences(ruling, items).map(({ provenance, text, scan }) => {
      const value = facts.origins.find(({ context_id }) => context_id === provenance.context_id)?.span;
      const focus = value ?? (scan?.status === 'scanned' ? scan.evidence[0] : undefined);
      const offset = Math.max(0, (focus?.start ?? 0) - MARGIN);
      return { provenance, offset, text: text.slice(offset, offset + 2 * MARGIN) };
    }),
  };
}
