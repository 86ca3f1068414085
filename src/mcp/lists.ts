// Lists that several servers add to.
import { METHOD_NOT_FOUND } from '@modelcontextprotocol/server';
import { isRecord } from '../text/json.ts';
import type { Exchange, Server } from './types.ts';
import { complete, envelopeOf, type Fields, isModern, listOf, type Reply } from './wire/messages.ts';

const MAX_PAGES = 200;
const MAX_ENTRIES = 20_000;

export const LISTS = {
  'tools/list': 'tools',
  'prompts/list': 'prompts',
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
  'tasks/list': 'tasks',
} as const;
export type ListMethod = keyof typeof LISTS;

export const offers = ({ capabilities }: Server, capability: string): boolean =>
  !capabilities || capability in capabilities;

/** Undefined when the server fails, or its list has no end. */
export async function allPages(
  server: Server,
  { params }: Exchange,
  method: ListMethod,
): Promise<Fields[] | undefined> {
  if (!offers(server, method.slice(0, method.indexOf('/')))) return [];
  let entries: Fields[] = [];
  let cursor: unknown;
  for (let page = 0; page < MAX_PAGES && entries.length <= MAX_ENTRIES; page++) {
    const reply = await server.request({ method, params: { ...envelopeOf(params), cursor } });
    if ('error' in reply) return reply.error.code === METHOD_NOT_FOUND ? [] : undefined;
    entries = entries.concat(listOf(reply.result[LISTS[method]]).filter(isRecord));
    cursor = reply.result.nextCursor;
    if (!cursor) return entries;
  }
  return undefined;
}

/** It differs from key to key, so no shared cache may keep it. */
export const listReply = ({ params }: Exchange, method: ListMethod, entries: readonly unknown[]): Reply =>
  complete(params, { [LISTS[method]]: entries, ...(isModern(params) && { ttlMs: 0, cacheScope: 'private' }) });
