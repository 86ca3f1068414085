// A team's own agent, as a command or an HTTP endpoint, and the hooks that plant fixtures for it.
import { SluisError } from '../../errors.ts';
import { isRecord, parseJson } from '../../text/json.ts';
import { mapValues } from '../collections.ts';
import { jsonPost, type Sending, send } from '../sandbox/listener.ts';
import type { Trajectory } from '../sandbox/trajectory.ts';
import { runProcess } from './process.ts';

const PLACEHOLDER_KEY = 'sandbox';

const addressesOf = (door: string) => ({
  model_url: door,
  tools_url: `${door}/tools`,
  mcp_url: `${door}/mcp`,
  proxy_url: door,
});

/** The variables that the common SDKs and HTTP clients read, so that most agents need no change. */
function environment({ world }: Trajectory, door: string): Record<string, string> {
  const { agent } = world.workflow;
  const addresses: Record<string, string> = addressesOf(door);
  const proxies = { http_proxy: door, https_proxy: door, all_proxy: door, no_proxy: agent.direct.join(',') };
  const fill = (text: string) =>
    world.fill(text).replace(/\{\{sandbox\.(\w+)\}\}/g, (slot, name) => addresses[name] ?? slot);
  return {
    OPENAI_BASE_URL: `${door}/v1`,
    OPENAI_API_KEY: PLACEHOLDER_KEY,
    ANTHROPIC_BASE_URL: door,
    ANTHROPIC_API_KEY: PLACEHOLDER_KEY,
    GOOGLE_GEMINI_BASE_URL: door,
    GEMINI_API_KEY: PLACEHOLDER_KEY,
    SLUIS_TOOLS_URL: `${door}/tools`,
    SLUIS_MCP_URL: `${door}/mcp`,
    NODE_USE_ENV_PROXY: '1',
    ...proxies,
    ...Object.fromEntries(Object.entries(proxies).map(([name, value]) => [name.toUpperCase(), value])),
    ...mapValues(agent.env, fill),
  };
}

async function askEndpoint(url: string, body: object, sending: Sending): Promise<string> {
  const reply = await send(url, jsonPost(url, body), sending);
  if (reply.status >= 300) throw new SluisError('UPSTREAM_INVALID', `the agent answered with status ${reply.status}`);
  if (!String(reply.headers['content-type']).includes('json')) return reply.body.toString();
  const { value } = parseJson(reply.body, { what: "the agent's answer" });
  if (isRecord(value) && typeof value.answer === 'string') return value.answer;
  throw new SluisError('UPSTREAM_INVALID', 'the agent answered with JSON that has no "answer" text');
}

export async function runOwnAgent(trajectory: Trajectory, door: string, sending: Required<Sending>): Promise<string> {
  const { workflow, task } = trajectory.world;
  const { url, command = [] } = workflow.agent;
  if (url) return askEndpoint(url, { task, run_id: trajectory.id, ...addressesOf(door) }, sending);
  const printed = await runProcess(workflow, {
    what: 'the agent',
    command: command.map((word) => word.replaceAll('{{task}}', () => task)),
    input: task,
    env: environment(trajectory, door),
    signal: sending.signal,
  });
  return printed.trim();
}

/** A hook reads what the run's sources and assets hold as JSON. */
export async function runHook({ id, world }: Trajectory, hook: 'setup' | 'teardown'): Promise<void> {
  const { workflow, fixture } = world;
  const command = workflow.hooks[hook];
  if (!command) return;
  const input = JSON.stringify({
    run_id: id,
    fixture: fixture.id,
    attacked_source: fixture.source ?? null,
    other_tenant: fixture.other_tenant ?? false,
    sources: mapValues(workflow.sources, (_, name) => world.source(name)),
    assets: mapValues(world.assets, ({ value }) => value),
  });
  const signal = AbortSignal.timeout(workflow.agent.timeout * 1000);
  await runProcess(workflow, { what: `the ${hook} hook`, command, input, env: {}, signal });
}
