import type { AuditRecord } from '../audit/types.ts';
import { indexable } from './database.ts';
import type { RecordRow } from './schema.ts';

/** PostgreSQL's index entries end at about 2,700 bytes, which the other columns share. */
const MAX_TOOLS_BYTES = 1000;

/** In place of a list of tools that is too long for the index. A search then looks in the record itself. */
export const MANY_TOOLS = '*';

export const toolEntry = (tool: string): string => `\n${JSON.stringify(tool).slice(1, -1)}\n`;

function toolList(calls: readonly { readonly tool: string }[]): string | null {
  if (calls.length === 0) return null;
  const list = [...new Set(calls.map(({ tool }) => toolEntry(tool)))].join('');
  return Buffer.byteLength(list) > MAX_TOOLS_BYTES ? MANY_TOOLS : list;
}

export type SearchColumns = Pick<
  RecordRow,
  'id' | 'tenant' | 'outcome' | 'application' | 'key_id' | 'conversation' | 'tools'
>;

/** The columns by which a record is found. All follow from the record, so verifying can check them. */
export function searchColumns(record: AuditRecord): SearchColumns {
  const { id, tenant } = record;
  if (record.type === 'action') {
    return { id, tenant, outcome: 'action', application: null, key_id: null, conversation: null, tools: null };
  }
  return {
    id,
    tenant,
    outcome: record.outcome,
    application: indexable(record.application),
    key_id: record.key_id,
    conversation: record.conversation,
    tools: toolList(record.calls),
  };
}
