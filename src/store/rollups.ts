// Totals that grow in the same transaction as the records, so that no report has to read the records.
import { sql } from 'kysely';
import type { DecisionRecord } from '../audit/types.ts';
import { type Database, indexable, type Transaction } from './database.ts';
import { PRIMARY_KEYS, type RollupRow, type Tables } from './schema.ts';
import { bulkInsert, inKeyOrder } from './statements.ts';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const KEY_ID_PREFIX = 'key_';

export const startOf = (period: number, time: number): number => time - (time % period);

const SUMS = ['count', 'risky', 'risk_sum', 'input_tokens', 'output_tokens', 'cost_usd'] as const;
const RISKY_FROM = 0.5;

/** A provider's figures must not be able to spoil a total or refund a budget. */
const amount = (value: number | null | undefined): number => (value && value > 0 && value < 1e15 ? value : 0);

class Tally {
  readonly rows = new Map<string, RollupRow>();

  count(kind: RollupRow['kind'], period: number, tenant: string, labels: readonly string[], risk: number): RollupRow {
    const label1 = indexable(labels[0] ?? '');
    const label2 = indexable(labels[1] ?? '');
    const label3 = indexable(labels[2] ?? '');
    const key = `${kind}\0${period}\0${tenant}\0${label1}\0${label2}\0${label3}`;
    const row = this.rows.get(key) ?? {
      kind,
      period,
      tenant,
      label1,
      label2,
      label3,
      count: 0,
      risky: 0,
      risk_sum: 0,
      risk_max: 0,
      input_tokens: 0,
      output_tokens: 0,
      cost_usd: 0,
    };
    this.rows.set(key, row);
    row.count += 1;
    row.risky += risk >= RISKY_FROM ? 1 : 0;
    row.risk_sum += amount(risk);
    row.risk_max = Math.max(row.risk_max, amount(risk));
    return row;
  }

  add(record: DecisionRecord): void {
    const { tenant, risk_score: risk } = record;
    const hour = startOf(HOUR, Date.parse(record.at));
    const day = startOf(DAY, hour);
    this.count('outcome', hour, tenant, [record.outcome], risk);
    const usage = this.count('usage', day, tenant, [record.application, record.key_id], risk);
    usage.input_tokens += amount(record.usage?.input_tokens);
    usage.output_tokens += amount(record.usage?.output_tokens);
    usage.cost_usd += amount(record.cost_usd);
    for (const item of record.items) {
      if (item.scan !== 'suspicious' && item.scan !== 'malicious') continue;
      this.count('source', day, tenant, [item.source_system, item.source_uri ?? '', item.trust_class], item.risk_score);
    }
    for (const { tool, decision } of record.mode === 'report' ? record.calls : []) {
      if (decision.kind === 'allow') continue;
      this.count('stop', day, tenant, [tool, decision.kind, decision.reasons[0].code], risk);
    }
  }
}

function spendOf(totals: readonly RollupRow[]): Tables['key_spend'][] {
  const spend = new Map<string, Tables['key_spend']>();
  for (const { kind, label2: key_id, period: day, tenant, cost_usd } of totals) {
    if (kind !== 'usage' || cost_usd === 0 || !key_id.startsWith(KEY_ID_PREFIX)) continue;
    const key = `${key_id}\0${day}\0${tenant}`;
    spend.set(key, { key_id, day, tenant, usd: cost_usd + (spend.get(key)?.usd ?? 0) });
  }
  return inKeyOrder(spend);
}

export function rollupWriter({
  build,
}: Database): (session: Transaction, records: readonly DecisionRecord[]) => Promise<void> {
  const added = (column: string) => sql<number>`${sql.ref(`rollups.${column}`)} + ${sql.ref(`excluded.${column}`)}`;
  const addTotals = bulkInsert((rows: RollupRow[]) =>
    build
      .insertInto('rollups')
      .values(rows)
      .onConflict((conflict) =>
        conflict.columns(PRIMARY_KEYS.rollups).doUpdateSet({
          ...Object.fromEntries(SUMS.map((column) => [column, added(column)])),
          risk_max: sql`case when excluded.risk_max > rollups.risk_max then excluded.risk_max else rollups.risk_max end`,
        }),
      ),
  );
  const addSpend = bulkInsert((rows: Tables['key_spend'][]) =>
    build
      .insertInto('key_spend')
      .values(rows)
      .onConflict((conflict) =>
        conflict.columns(PRIMARY_KEYS.key_spend).doUpdateSet({ usd: sql`key_spend.usd + excluded.usd` }),
      ),
  );
  return async (session, records) => {
    const tally = new Tally();
    for (const record of records) tally.add(record);
    const totals = inKeyOrder(tally.rows);
    await addTotals(session, totals);
    await addSpend(session, spendOf(totals));
  };
}
