import { visible } from '../text/inert.ts';
import type { ActionRecord, AuditRecord, DecisionRecord } from './types.ts';

type Cell = string | number | null | undefined;

const decision = (read: (record: DecisionRecord) => Cell) => (record: AuditRecord) =>
  record.type === 'decision' ? read(record) : null;
const action = (read: (record: ActionRecord) => Cell) => (record: AuditRecord) =>
  record.type === 'action' ? read(record) : null;
const distinct = (values: readonly string[]): string => [...new Set(values)].join(' ');

const COLUMNS: Record<string, (record: AuditRecord) => Cell> = {
  at: (record) => record.at,
  id: (record) => record.id,
  type: (record) => record.type,
  tenant: (record) => record.tenant,
  application: decision((record) => record.application),
  environment: decision((record) => record.environment),
  user: decision((record) => record.user),
  key_id: decision((record) => record.key_id),
  conversation: decision((record) => record.conversation),
  route: decision((record) => record.route),
  model_requested: decision((record) => record.model_requested),
  model_used: decision((record) => record.model_used),
  policy_version: decision((record) => record.policy_version),
  mode: decision((record) => record.mode),
  outcome: decision((record) => record.outcome),
  risk_score: decision((record) => record.risk_score),
  indicators: decision((record) => distinct(record.items.flatMap((item) => item.indicators))),
  calls: decision((record) => record.calls.map((call) => `${call.tool}:${call.decision.kind}`).join(' ')),
  reasons: decision(({ calls }) => distinct(calls.flatMap((call) => call.decision.reasons.map(({ code }) => code)))),
  input_tokens: decision((record) => record.usage?.input_tokens),
  output_tokens: decision((record) => record.usage?.output_tokens),
  cost_usd: decision((record) => record.cost_usd),
  error: decision((record) => record.error),
  actor: action((record) => record.actor),
  action: action((record) => record.action),
  subject: action((record) => record.subject),
  details: action((record) => JSON.stringify(record.details)),
};

/** Where a spreadsheet may start a cell: at the start, or after the separator of another locale or an import option. */
const FORMULA = /(?<=^|[;,])(?=[ "\u00a0\u3000]{0,20}[=+\-@＝＋－＠])|^(?=\s)/g;

function formatCell(cell: Cell): string {
  if (typeof cell !== 'string') return String(cell ?? '');
  return `"${visible(cell).replace(FORMULA, "'").replaceAll('"', '""')}"`;
}

export const CSV_HEADER = Object.keys(COLUMNS).join(',');

/** One line, in which no cell is a formula. */
export const formatCsvRow = (record: AuditRecord): string =>
  Object.values(COLUMNS)
    .map((read) => formatCell(read(record)))
    .join(',');
