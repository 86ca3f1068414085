import type { Command } from 'commander';
import { acceptReview, findReview, type OpenReview, openReviews } from '../../mcp/tools/pins.ts';
import { shorten, visible } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { formatTable, printJson } from '../print.ts';
import { formatFields, quote, type StoreFlags, section, storeCommand } from './store-output.ts';

async function list({ data, json }: StoreFlags): Promise<void> {
  const reviews = await withStore({ data }, openReviews);
  const rows = reviews.map(({ id, tenant, server, tool, reason }) => [id, tenant, server, shorten(tool, 40), reason]);
  if (json) printJson(reviews);
  else if (rows.length === 0) console.log('No definition waits for review.');
  else console.log(formatTable([['ID', 'TENANT', 'SERVER', 'TOOL', 'REASON'], ...rows]));
}

function formatReview({ id, tenant, server, tool, detail, pinned, definition }: OpenReview): string {
  const shown = (value: unknown) => (value ? [quote(JSON.stringify(value, null, 2))] : []);
  return [
    formatFields({ Tenant: tenant, Server: server, Tool: tool, Why: detail }),
    ...section('Pinned', shown(pinned)),
    ...section('Now', shown(definition)),
    `To accept it: sluis mcp pins accept ${id}`,
  ].join('\n\n');
}

async function show(id: string, { data, json }: StoreFlags): Promise<void> {
  const review = await withStore({ data }, (store) => findReview(store, id.trim()));
  if (json) printJson(review);
  else console.log(formatReview(review));
}

async function accept(ids: string[], { data, json }: StoreFlags): Promise<void> {
  const accepted: OpenReview[] = [];
  await withStore({ data }, async (store) => {
    for (const id of ids) await findReview(store, id.trim());
    for (const id of new Set(ids)) accepted.push(await acceptReview(store, id.trim(), commandActor()));
  });
  if (json) printJson(accepted);
  else for (const { server, tool } of accepted) console.log(visible(`Accepted ${tool} of ${server}.`));
}

export function definePins(mcp: Command): void {
  const pins = storeCommand(mcp, 'pins', 'list the changed, shadowing, flagged and added tools').action(list);
  storeCommand(pins, 'show <id>', 'show a definition beside the pinned one').action(show);
  storeCommand(pins, 'accept <id...>', 'pin these definitions, and offer them to clients').action(accept);
}
