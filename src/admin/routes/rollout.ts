import { z } from 'zod';
import { closeIncident, listIncidents, tickOff } from '../../rollout/incidents.ts';
import { rollBack } from '../../rollout/rollback.ts';
import { listRollouts, STAGES } from '../../rollout/state.ts';
import { type Admin, nothing, type Route, route } from '../route.ts';
import { listOf, pageOf, paging, time, words } from '../schemas.ts';

const stage = z.enum(STAGES);

const release = z.object({
  bundle: z.string(),
  policy_version: z.string(),
  stage,
  steps: listOf(z.object({ stage, at: time, by: z.string(), notes: words })),
  decision: z.object({
    workflow: z.string(),
    decision: z.string(),
    evidence: z.string(),
    owner: z.string(),
    review_date: z.string(),
  }),
  alerts: listOf(z.object({ monitor: z.string(), at: time, summary: z.string(), record_id: z.string() })),
});

export const rollout = z.object({
  name: z.string(),
  candidate: release.optional().describe('At a stage before `full`.'),
  released: listOf(release).describe('The last one serves.'),
  disabled_tools: words,
});

const sideEffect = z.object({
  id: z.string(),
  record_id: z.string(),
  at: time,
  tenant: z.string(),
  user: z.string().nullable(),
  tool: z.string(),
  values: words,
  doubted: z.boolean().describe('Untrusted text may have chosen the action or a value.'),
  checked: z.object({ at: time, by: z.string(), note: z.string().optional() }).optional(),
});

export const incident = z.object({
  id: z.string(),
  rollout: z.string(),
  bundle: z.string(),
  restored: z.string().nullable(),
  opened_at: time,
  opened_by: z.string(),
  reason: z.string(),
  disabled_tools: words,
  steps: listOf(
    z.object({ name: z.string(), status: z.enum(['planned', 'done', 'skipped', 'failed']), summary: z.string() }),
  ),
  side_effects: listOf(sideEffect),
  side_effects_omitted: z.int(),
  closed: z.object({ at: time, by: z.string(), false_alarm: z.boolean() }).optional(),
});

const reading = { method: 'GET', role: 'viewer', allTenants: true } as const;
const acting = { method: 'POST', role: 'admin', allTenants: true, output: incident } as const;

export const rolloutRoutes = ({ store }: Admin): Route[] => [
  route(
    {
      ...reading,
      name: 'listRollouts',
      path: '/rollouts',
      summary: 'Which bundle serves whom',
      input: nothing,
      output: z.object({ items: listOf(rollout) }),
    },
    async () => ({ items: await listRollouts(store) }),
  ),
  route(
    {
      ...reading,
      name: 'listIncidents',
      path: '/incidents',
      summary: 'Rollbacks and their side effects',
      input: z.strictObject(paging),
      output: pageOf(incident),
    },
    (page) => listIncidents(store, page),
  ),
  route(
    {
      ...acting,
      name: 'rollBack',
      path: '/incidents',
      summary: 'Roll a bundle back, which opens an incident',
      input: z.strictObject({
        target: z.string().min(1).describe("A rollout's name, a bundle or an incident."),
        reason: z.string().optional(),
        disable: z
          .array(z.string().min(1))
          .optional()
          .describe('Sinks or tools to switch off until the incident is closed.'),
      }),
    },
    (given, { principal }) => rollBack(store, { ...given, by: principal.name }),
  ),
  route(
    {
      ...acting,
      name: 'tickOff',
      path: '/incidents/:id/tick',
      summary: 'Mark side effects as dealt with',
      input: z.strictObject({ side_effects: z.array(z.string()).min(1), note: z.string().optional() }),
    },
    ({ side_effects, note }, { id, principal }) => tickOff(store, id, side_effects, { by: principal.name, note }),
  ),
  route(
    {
      ...acting,
      name: 'closeIncident',
      path: '/incidents/:id/close',
      summary: 'Close an incident, which switches its tools on again',
      input: z.strictObject({ false_alarm: z.boolean().optional() }),
    },
    ({ false_alarm }, { id, principal }) => closeIncident(store, id, { by: principal.name, falseAlarm: false_alarm }),
  ),
];
