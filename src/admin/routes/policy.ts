import { z } from 'zod';
import { PRESETS } from '../../authorize/policy/presets.ts';
import type { Policy } from '../../authorize/policy/types.ts';
import { profileTool } from '../../authorize/profiles/profile.ts';
import { IMPACTS, ROLES } from '../../authorize/profiles/types.ts';
import { type ToolDefinition, TRUST_CLASSES, USER_TRUST } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import type { Store } from '../../store/open.ts';
import type { Scope } from '../../store/paging.ts';
import { origin } from '../held-call.ts';
import { scopeFor } from '../principal.ts';
import { type Admin, type Route, route } from '../route.ts';
import { decision, listOf, words } from '../schemas.ts';

const RECENT_RECORDS = 200;
const MAX_TOOLS = 300;
const MAX_PASTED = 256 * 1024;

const profile = z.object({
  tool: z.string(),
  impact: z.enum(IMPACTS),
  action: z.string(),
  arguments: z.record(z.string(), z.enum(ROLES)),
  returns: z.string(),
  basis: z.enum(['policy', 'inferred', 'guessed']),
});

const rule = z.object({
  id: z.string(),
  when: z.string().optional(),
  allow: words,
  require_confirmation: words,
  deny: words,
  reason: z.string().optional(),
});

export const policyView = z.object({
  version: z.string(),
  choices: words.describe('The names that `policy` takes.'),
  rules: listOf(rule).optional().describe('For viewers of all tenants, since a rule may name any of them.'),
  tools: listOf(profile).describe('Those offered in the latest requests.'),
});

export const explanation = z.object({
  policy_version: z.string(),
  items: listOf(
    z.object({
      context_id: z.string(),
      trust_class: z.enum(TRUST_CLASSES),
      source_system: z.string(),
      content: z.string(),
      scan: z
        .object({ status: z.string(), scan_result: z.string().optional(), indicators: words.optional() })
        .optional(),
    }),
  ),
  tools: listOf(z.object({ profile })),
  calls: listOf(z.object({ tool: z.string(), decision, origins: listOf(origin) })),
});

const named = {
  policy: z.string().optional().describe("A preset or a configured name. Absent means the gateway's own."),
};

const trial = z.strictObject({
  conversation: z.string().max(MAX_PASTED).describe('A request body or a list of messages, in JSON or YAML.'),
  ...named,
  policy_text: z
    .string()
    .max(MAX_PASTED)
    .optional()
    .describe('A draft, in place of `policy`. For admins of all tenants.'),
  user_trust: z.enum(USER_TRUST).default('authenticated'),
});

async function recentTools(store: Store, scope: Scope): Promise<ToolDefinition[]> {
  const { items } = await store.records.search({ ...scope, outcome: 'decision', limit: RECENT_RECORDS });
  const decisions = items.filter((record) => record.type === 'decision');
  const tools = new Map<string, ToolDefinition>();
  for (const [hash, tenant] of new Map(decisions.map(({ tools_hash, tenant }) => [tools_hash, tenant]))) {
    if (tools.size >= MAX_TOOLS) break;
    const list: ToolDefinition[] = JSON.parse((await store.notes(tenant, 'tools', [hash])).get(hash) ?? '[]');
    for (const tool of list) if (!tools.has(tool.name)) tools.set(tool.name, tool);
  }
  return [...tools.values()].slice(0, MAX_TOOLS).sort((a, b) => a.name.localeCompare(b.name));
}

export function policyRoutes({ store, policies, config, playground }: Admin): Route[] {
  /** A configured policy may be another tenant's, so a limited caller gets those of their own keys. */
  async function choicesFor(scope: Scope): Promise<string[]> {
    const used = scope.tenants && (await store.keys.list(scope)).map(({ policy }) => policy);
    return [...new Set([...Object.keys(config.policies).filter((name) => used?.includes(name) ?? true), ...PRESETS])];
  }

  async function policyNamed(name: string | undefined, scope: Scope): Promise<Policy> {
    if (name === undefined || (await choicesFor(scope)).includes(name)) return policies.get(name);
    throw new SluisError('NOT_FOUND', 'There is no policy with this name.');
  }

  return [
    route(
      {
        name: 'getPolicy',
        method: 'GET',
        path: '/policy',
        summary: "A policy's rules, and the tools as it understands them",
        role: 'viewer',
        input: z.strictObject(named),
        output: policyView,
      },
      async (given, { scope }) => {
        const { version, layers, tools } = await policyNamed(given.policy, scope);
        return {
          version,
          choices: await choicesFor(scope),
          rules: scope.tenants ? undefined : layers.flat().map((rule) => ({ ...rule, when: rule.when?.source })),
          tools: (await recentTools(store, scope)).map((definition) => profileTool(definition, tools)),
        };
      },
    ),
    route(
      {
        name: 'explainConversation',
        method: 'POST',
        path: '/policy/explain',
        summary: 'Decide the calls in a pasted conversation. Nothing is stored',
        role: 'viewer',
        input: trial,
        output: explanation,
      },
      async ({ conversation, policy, policy_text, user_trust }, { principal, scope }) => {
        // A condition can be written to keep a core busy.
        if (policy_text && scopeFor(principal, 'admin').tenants)
          throw new SluisError('FORBIDDEN', 'Trying a draft policy takes the role admin for all tenants.');
        if (policy_text) return playground.explain({ conversation, policy_source: policy_text, user_trust });
        const { source, version } = await policyNamed(policy, scope);
        // A policy may take its name from its file, which its text alone does not give.
        return {
          ...(await playground.explain({ conversation, policy_source: source, user_trust })),
          policy_version: version,
        };
      },
    ),
  ];
}
