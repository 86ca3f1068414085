import { z } from 'zod';
import { narrowed } from '../principal.ts';
import { type Admin, type Route, route } from '../route.ts';
import { listOf, period, tenantFilter, time } from '../schemas.ts';

const ROWS = 20;
const DEFAULT_PERIOD_MS = 86_400_000;

const count = z.number();
const risk = { mean_risk: z.number(), max_risk: z.number() };

export const overview = z.object({
  outcomes: listOf(
    z.object({ at: time, allowed: count, restricted: count, confirmed: count, blocked: count, escalated: count }),
  ).describe('Hours or days without a request are left out.'),
  usage: listOf(
    z.object({
      tenant: z.string(),
      application: z.string().nullable(),
      key_id: z.string().nullable(),
      requests: count,
      risky_requests: count,
      ...risk,
      input_tokens: count,
      output_tokens: count,
      cost_usd: z.number(),
    }),
  ),
  riskiest_sources: listOf(
    z.object({
      tenant: z.string(),
      source_system: z.string(),
      source_uri: z.string().nullable(),
      trust_class: z.string(),
      flagged_items: count,
      ...risk,
    }),
  ),
  would_have_stopped: listOf(
    z.object({ tenant: z.string(), tool: z.string(), decision: z.string(), reason: z.string(), calls: count }),
  ).describe('What report mode released, and enforcing would have held or denied.'),
});

const input = z.strictObject({
  tenant: tenantFilter,
  ...period,
  per: z.enum(['hour', 'day']).default('hour'),
  by: z.enum(['tenant', 'application', 'key']).default('application'),
});

export const overviewRoutes = ({ store: { reports } }: Admin): Route[] => [
  route(
    {
      name: 'getOverview',
      method: 'GET',
      path: '/overview',
      summary: 'Totals over a period, by default the last day',
      role: 'viewer',
      input,
      output: overview,
    },
    async ({ tenant, since = Date.now() - DEFAULT_PERIOD_MS, until, per, by }, { scope }) => {
      const filter = { ...narrowed(scope, tenant), since, until, limit: ROWS };
      return {
        outcomes: await reports.outcomes(filter, per),
        usage: await reports.usage(by, filter),
        riskiest_sources: await reports.riskiestSources(filter),
        would_have_stopped: await reports.wouldHaveStopped(filter),
      };
    },
  ),
];
