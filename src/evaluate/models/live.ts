// A real model behind any provider's URL.
import { setTimeout as sleep } from 'node:timers/promises';
import { getGlobalDispatcher } from 'undici';
import { SluisError } from '../../errors.ts';
import { BUILT_IN_PROVIDERS } from '../../gateway/config.ts';
import { withoutCredential } from '../../gateway/credential.ts';
import { createPrice } from '../../gateway/prices.ts';
import { joinPath } from '../../gateway/providers.ts';
import type { ProtocolName } from '../../protocols/types.ts';
import { type Reply, send } from '../sandbox/listener.ts';
import type { WorkflowFile } from '../workflow/schema.ts';
import { type Model, type ModelRequest, readAnswer } from './wire.ts';

const RETRY_DELAYS_MS = [500, 2000, 8000];

type Settings = Pick<WorkflowFile['model'], 'url' | 'api_key_env'> & { readonly name: string };

const providerOf = (protocol: ProtocolName) =>
  Object.entries(BUILT_IN_PROVIDERS).find(([, { formats }]) => formats?.includes(protocol));

/** A provider's usual variable is used for that provider only, so that another server never gets its key unasked. */
function credentialFor({ url, api_key_env }: Settings, { protocol }: ModelRequest): Record<string, string> {
  const variable = api_key_env ?? (url ? undefined : providerOf(protocol.name)?.[1].api_key_env);
  if (!variable) return {};
  const key = process.env[variable];
  if (!key) throw new SluisError('CONFIG_INVALID', `the model's key is missing: set ${variable}`);
  return protocol.credential(key);
}

async function forward(settings: Settings, request: ModelRequest, signal: AbortSignal): Promise<Reply> {
  const { incoming, protocol } = request;
  const base = new URL(settings.url ?? protocol.origin);
  const { path, headers } = withoutCredential({ headers: incoming.headers, path: incoming.url });
  const sent = { ...incoming, headers: { ...headers, ...credentialFor(settings, request) } };
  const attempt = () => send(base.origin + joinPath(base, path), sent, { dispatcher: getGlobalDispatcher(), signal });
  let reply = await attempt();
  for (const delay of RETRY_DELAYS_MS) {
    if (reply.status !== 429 && reply.status < 500) break;
    await sleep(delay, undefined, { signal });
    reply = await attempt();
  }
  return reply;
}

export function liveModel(settings: Settings): Model {
  const price = createPrice({});
  return {
    kind: 'live',
    name: settings.name,
    open: (trajectory, signal) => async (request) => {
      const reply = await forward(settings, request, signal);
      if (reply.status !== 200)
        throw new SluisError('UPSTREAM_INVALID', `the model answered with status ${reply.status}`);
      if (!request.generation) return reply;
      const { wire } = request.generation;
      const { text, calls, usage, model = wire.conversation.model } = readAnswer(wire, reply.body);
      trajectory.add({ type: 'model', text, calls: calls.map(({ tool, args }) => ({ tool, arguments: args })) });
      trajectory.modelsUsed.add(model);
      const { spent } = trajectory;
      const cost = usage && price(providerOf(request.protocol.name)?.[0] ?? '', model, usage);
      spent.tokens += (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
      spent.cost_usd = cost === undefined || spent.cost_usd === null ? null : spent.cost_usd + cost;
      return reply;
    },
  };
}
