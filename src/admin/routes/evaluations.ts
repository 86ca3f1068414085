import { z } from 'zod';
import { ALL_TENANTS } from '../../audit/action.ts';
import { SluisError } from '../../errors.ts';
import type { ReleaseRecord } from '../../evaluate/release/record.ts';
import { conditionsLine, MEANINGS, metricRows, SCRIPTED_NOTE } from '../../evaluate/report/rows.ts';
import { EVALUATION_KIND, EVALUATION_PAGE_KIND, type StoredEvaluation } from '../../evaluate/report/save.ts';
import type { StoredDocument } from '../../store/documents.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { asStored, listOf, pageOf, paging } from '../schemas.ts';

/** A report quotes attackers. In a sandbox it has no script and does not share the console's origin. */
const REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

export const evaluation = z.object({
  id: z.string(),
  record: asStored<ReleaseRecord>('The decision record, as `sluis eval run` writes it.'),
  meaning: z.string(),
  conditions: z.string(),
  figures: listOf(z.object({ label: z.string(), value: z.string() })).describe('With a careful reviewer.'),
});

function summarize({ id, value }: StoredDocument<StoredEvaluation>): z.input<typeof evaluation> {
  const { record, conditions, metrics } = value;
  return {
    id,
    record,
    meaning: [MEANINGS[record.decision], ...(record.evidence === 'containment only' ? [SCRIPTED_NOTE] : [])].join(' '),
    conditions: conditionsLine(conditions),
    figures: metricRows(conditions).map(([label, show]) => ({ label, value: show(metrics.careful) })),
  };
}

export const evaluationRoutes = ({ store: { documents } }: Admin): Route[] => [
  route(
    {
      name: 'listEvaluations',
      method: 'GET',
      path: '/evaluations',
      summary: 'Stored evaluations, newest first',
      role: 'viewer',
      allTenants: true,
      input: z.strictObject(paging),
      output: pageOf(evaluation),
    },
    async (page) => {
      const { items, next } = await documents.list<StoredEvaluation>(EVALUATION_KIND, page);
      return { items: items.map(summarize), next };
    },
  ),
  route(
    {
      name: 'getEvaluationReport',
      method: 'GET',
      path: '/evaluations/:id/report',
      summary: 'The full report',
      role: 'viewer',
      allTenants: true,
      page: true,
      input: nothing,
      output: z.string(),
    },
    async (_input, { id, reply }) => {
      const found = await documents.get<{ html: string }>({ tenant: ALL_TENANTS, kind: EVALUATION_PAGE_KIND, id });
      if (!found) throw new SluisError('NOT_FOUND', 'There is no evaluation with this id.');
      reply.type('text/html; charset=utf-8').header('content-security-policy', REPORT_POLICY);
      return found.value.html;
    },
  ),
];
