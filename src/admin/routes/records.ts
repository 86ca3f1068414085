import { z } from 'zod';
import { type AuditRecord, type DecisionRecord, OUTCOMES } from '../../audit/types.ts';
import { SluisError } from '../../errors.ts';
import { narrowed } from '../principal.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { asStored, pageOf, paging, period, tenantFilter } from '../schemas.ts';

const record = asStored<AuditRecord>('A record of a decision or of an administrative action. See docs/audit.md.');

const search = z.strictObject({
  tenant: tenantFilter,
  outcome: z
    .enum([...OUTCOMES, 'action', 'decision'])
    .optional()
    .describe('`action` finds the administrative records, and `decision` all others.'),
  application: z.string().optional(),
  key_id: z.string().optional(),
  tool: z.string().optional(),
  conversation: z.string().optional(),
  ...period,
  ...paging,
});

export const recordRoutes = ({ store: { records } }: Admin): Route[] => [
  route(
    {
      name: 'searchRecords',
      method: 'GET',
      path: '/records',
      summary: 'Records, newest first',
      role: 'viewer',
      input: search,
      output: pageOf(record),
    },
    ({ tenant, ...filter }, { scope }) => records.search({ ...filter, ...narrowed(scope, tenant) }),
  ),
  route(
    {
      name: 'getRecord',
      method: 'GET',
      path: '/records/:id',
      summary: 'One record',
      role: 'viewer',
      input: nothing,
      output: record,
    },
    async (_input, { id, scope }) => {
      const found = await records.get(id, scope);
      if (typeof found === 'object') return found;
      throw new SluisError('NOT_FOUND', found ? 'This record was pruned.' : 'There is no record with this id.');
    },
  ),
  route(
    {
      name: 'getTrace',
      method: 'GET',
      path: '/conversations/:id',
      summary: "A conversation's latest decisions, oldest first; `next` leads to earlier ones",
      role: 'viewer',
      input: z.strictObject(paging),
      output: pageOf(asStored<DecisionRecord>('A record of a decision. See docs/audit.md.')),
    },
    async (page, { id, scope }) => {
      const trace = await records.trace(id, { ...page, ...scope });
      if (trace.items.length > 0) return trace;
      throw new SluisError('NOT_FOUND', 'There is no conversation with this id.');
    },
  ),
];
