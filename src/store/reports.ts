import { sql } from 'kysely';
import { OUTCOMES, type Outcome } from '../audit/types.ts';
import { iso } from '../text/time.ts';
import type { Database } from './database.ts';
import { inScope, type Paging, pageSize, type Scope } from './paging.ts';
import type { Period } from './records.ts';
import { DAY, HOUR, startOf } from './rollups.ts';
import type { RollupRow } from './schema.ts';

/** A period is widened to whole UTC hours for `outcomes`, and to whole days for the others. */
export type ReportFilter = Scope & Period & Pick<Paging, 'limit'>;

export type OutcomePoint = { readonly at: string } & Record<Outcome, number>;

const total = <Name extends string>(column: keyof RollupRow, name: Name) =>
  sql<number>`sum(${sql.ref(column)})`.as(name);

const RISK = [
  sql<number>`sum(risk_sum) / sum(count)`.as('mean_risk'),
  sql<number>`max(risk_max)`.as('max_risk'),
] as const;

const USAGE_GROUPS = {
  tenant: { columns: ['tenant'], application: sql<null>`null`, key: sql<null>`null` },
  application: { columns: ['tenant', 'label1'], application: sql<string>`label1`, key: sql<null>`null` },
  key: { columns: ['tenant', 'label1', 'label2'], application: sql<string>`label1`, key: sql<string>`label2` },
} as const;

const ALL_LABELS = ['tenant', 'label1', 'label2', 'label3'] as const;

/** Totals from the roll-ups. They include records that have since been pruned. */
export class Reports {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Oldest first. Hours or days without a request are left out. */
  async outcomes(filter: Scope & Period = {}, per: 'hour' | 'day' = 'hour'): Promise<OutcomePoint[]> {
    const start = per === 'hour' ? sql<number>`period` : sql<number>`period - period % ${sql.lit(DAY)}`;
    const rows = await this.#db.background.rows(
      this.#rollups('outcome', HOUR, filter)
        .select([start.as('start'), 'label1', total('count', 'requests')])
        .groupBy([start, 'label1'])
        .orderBy(start),
    );
    const points = new Map<number, OutcomePoint>();
    for (const { start, label1, requests } of rows) {
      const point = points.get(start) ?? {
        at: iso(start),
        allowed: 0,
        restricted: 0,
        confirmed: 0,
        blocked: 0,
        escalated: 0,
      };
      const outcome = OUTCOMES.find((known) => known === label1);
      points.set(start, outcome ? { ...point, [outcome]: requests } : point);
    }
    return [...points.values()];
  }

  /** Risk, tokens and cost, dearest first. A request is risky from a score of 0.5. */
  usage(by: keyof typeof USAGE_GROUPS, filter: ReportFilter = {}) {
    const { columns, application, key } = USAGE_GROUPS[by];
    return this.#db.background.rows(
      this.#rollups('usage', DAY, filter)
        .select([
          'tenant',
          sql<string | null>`${application}`.as('application'),
          sql<string | null>`${key}`.as('key_id'),
        ])
        .select([total('count', 'requests'), total('risky', 'risky_requests'), ...RISK])
        .select([total('input_tokens', 'input_tokens'), total('output_tokens', 'output_tokens')])
        .select(total('cost_usd', 'cost_usd'))
        .groupBy([...columns])
        .orderBy(sql`sum(cost_usd) desc, sum(count) desc, ${sql.join(columns.map((column) => sql.ref(column)))}`)
        .limit(pageSize(filter)),
    );
  }

  /** The sources of flagged items, by the sum of their scores. */
  riskiestSources(filter: ReportFilter = {}) {
    return this.#db.background.rows(
      this.#rollups('source', DAY, filter)
        .select(['tenant', 'label1 as source_system', sql<string | null>`nullif(label2, '')`.as('source_uri')])
        .select(['label3 as trust_class', total('count', 'flagged_items'), ...RISK])
        .groupBy(ALL_LABELS)
        .orderBy(sql`sum(risk_sum) desc, tenant, label1, label2`)
        .limit(pageSize(filter)),
    );
  }

  /** The calls that report mode released and enforcing would have held or denied, most frequent first. */
  wouldHaveStopped(filter: ReportFilter = {}) {
    return this.#db.background.rows(
      this.#rollups('stop', DAY, filter)
        .select(['tenant', 'label1 as tool', 'label2 as decision', 'label3 as reason', total('count', 'calls')])
        .groupBy(ALL_LABELS)
        .orderBy(sql`sum(count) desc, tenant, label1, label2, label3`)
        .limit(pageSize(filter)),
    );
  }

  #rollups(
    kind: RollupRow['kind'],
    grain: number,
    { since = 0, until = Number.MAX_SAFE_INTEGER, ...scope }: ReportFilter,
  ) {
    return this.#db.build
      .selectFrom('rollups')
      .where('kind', '=', kind)
      .where('period', '>=', startOf(grain, since))
      .where('period', '<', until)
      .where(inScope(this.#db, scope));
  }
}
