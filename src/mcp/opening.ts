// `initialize` and `server/discover`: all servers answer, and the client sees one.
import {
  INTERNAL_ERROR,
  METHOD_NOT_FOUND,
  mergeCapabilities,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server';
import { version } from '../package.ts';
import type { Catalog } from './tools/catalog.ts';
import type { Exchange, Server } from './types.ts';
import { complete, type Fields, fault, fieldsOf, listOf, type Reply, resultOf } from './wire/messages.ts';

const RELAYED = ['tools', 'prompts', 'resources', 'logging', 'completions', 'tasks'];
const TASKS = 'io.modelcontextprotocol/tasks';
const SELF = { name: 'sluis', version };

/** Without those whose methods we cannot check. */
function relayed(capabilities: Fields): Fields {
  const tasks = fieldsOf(capabilities.extensions)[TASKS];
  const kept = RELAYED.filter((name) => name in capabilities).map((name) => [name, capabilities[name]]);
  return { ...Object.fromEntries(kept), ...(tasks !== undefined && { extensions: { [TASKS]: tasks } }) };
}

/** Its own error, or an HTTP refusal, shows that it is alive and speaks only the older revision. */
function isOlder(server: Server, reply: Reply): boolean {
  if ('result' in reply) return false;
  return !server.isOwnFailure(reply) || [400, 404, 405].includes(Number(fieldsOf(reply.error.data).status));
}

export async function open(exchange: Exchange, servers: readonly Server[], catalog: Catalog): Promise<Reply> {
  const { method, params } = exchange;
  const discovers = method === 'server/discover';
  const ask = async (server: Server) => ({ server, reply: await server.request({ method, params }) });
  const answers = await Promise.all(servers.map(ask));
  const older = discovers ? answers.find(({ server, reply }) => isOlder(server, reply)) : undefined;
  if (older) {
    // We translate nothing, so the client has to fall back for all of them.
    await Promise.all(servers.map((server) => server.reset()));
    return fault(METHOD_NOT_FOUND, `The server "${older.server.name}" does not speak this revision of MCP.`);
  }
  const up = answers.filter(({ reply }) => 'result' in reply);
  const [first] = answers;
  if (first && up.length === 0) {
    const { server, reply } = first;
    return server.isOwnFailure(reply)
      ? reply
      : fault(INTERNAL_ERROR, `The server "${server.name}" refused the handshake.`);
  }

  let capabilities: Fields = {};
  const instructions: string[] = [];
  for (const { server, reply } of up) {
    const result = resultOf(reply);
    server.capabilities = relayed(fieldsOf(result.capabilities));
    capabilities = mergeCapabilities(capabilities, server.capabilities);
    const text = result.instructions;
    if (typeof text === 'string' && text && (await catalog.allowsInstructions(exchange, server, text))) {
      instructions.push(text);
    }
  }
  // A review can change the list of tools, whatever the servers do.
  if (capabilities.tools) capabilities.tools = { listChanged: true };
  const shared = { capabilities, instructions: instructions.join('\n\n') || undefined };
  const results = up.map(({ reply }) => resultOf(reply));
  if (!discovers) {
    const [protocolVersion = params.protocolVersion] = results.map((result) => result.protocolVersion).sort();
    return { result: { protocolVersion, serverInfo: SELF, ...shared } };
  }
  const [offered = [], ...others] = results.map((result) => listOf(result.supportedVersions));
  const supportedVersions = offered.filter((revision) => others.every((list) => list.includes(revision)));
  const _meta = { [SERVER_INFO_META_KEY]: SELF };
  return complete(params, { supportedVersions, ...shared, ttlMs: 0, cacheScope: 'private', _meta });
}
