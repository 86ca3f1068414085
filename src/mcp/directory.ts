// Prompts and resources: listed from all servers, and each asked for from the one server that has it.
import { INVALID_PARAMS, INVALID_REQUEST } from '@modelcontextprotocol/server';
import type { ToolDefinition } from '../conversation/types.ts';
import type { Checkpoint } from './checkpoint.ts';
import { allPages, type ListMethod, listReply, offers } from './lists.ts';
import type { Relay } from './relay.ts';
import { callOf } from './tools/calls.ts';
import { type Catalog, qualified } from './tools/catalog.ts';
import type { Exchange, Server } from './types.ts';
import { type Fields, fault, fieldsOf, isModern, type Reply } from './wire/messages.ts';

/** The 2025 revision's code. The 2026 revision counts it among the invalid parameters. */
const RESOURCE_NOT_FOUND = -32002;

/** A web address carries data out like any fetch, so policy sees it as a call to this tool. */
const FETCH: ToolDefinition = {
  name: 'mcp.fetch_url',
  schema: { type: 'object', properties: { url: { type: 'string' } } },
};

export class Directory {
  readonly #servers: readonly Server[];
  readonly #checkpoint: Checkpoint;
  readonly #catalog: Catalog;
  readonly #relay: Relay;
  #prompts = new Map<unknown, { readonly server: Server; readonly name: unknown }>();
  #templates: { readonly server: Server; readonly start: string }[] = [];
  #listed = new Set<unknown>();

  constructor(servers: readonly Server[], checkpoint: Checkpoint, catalog: Catalog, relay: Relay) {
    this.#servers = servers;
    this.#checkpoint = checkpoint;
    this.#catalog = catalog;
    this.#relay = relay;
  }

  async list(exchange: Exchange, method: Exclude<ListMethod, 'tools/list'>): Promise<Reply> {
    const lists = await this.#gather(exchange, method);
    for (const { server, entries } of lists) {
      await this.#checkpoint.takeIn(exchange.admitted, { entries }, { server: server.name, type: method }, true);
    }
    return listReply(
      exchange,
      method,
      lists.flatMap(({ entries }) => entries),
    );
  }

  async prompt(exchange: Exchange): Promise<Reply> {
    const { params } = exchange;
    const found = await this.#findPrompt(exchange, params.name);
    if (!found) return fault(INVALID_PARAMS, 'Unknown prompt: no server lists this name.');
    return this.#relay.send(exchange, found.server, { params: { ...params, name: found.name } });
  }

  async resource(exchange: Exchange): Promise<Reply> {
    const { params } = exchange;
    const uri = String(params.uri);
    const server = await this.#findResource(exchange, uri);
    if (!server) return fault(isModern(params) ? INVALID_PARAMS : RESOURCE_NOT_FOUND, 'No server has this resource.');
    const isFetch = /^\s*https?:/i.test(uri) && !this.#listed.has(uri);
    return (isFetch && (await this.#withheldFetch(exchange, uri))) || this.#relay.send(exchange, server);
  }

  async completion(exchange: Exchange): Promise<Reply> {
    const { params } = exchange;
    const ref = fieldsOf(params.ref);
    const prompt = 'name' in ref ? await this.#findPrompt(exchange, ref.name) : undefined;
    const server = 'name' in ref ? prompt?.server : await this.#findResource(exchange, String(ref.uri));
    if (!server) return fault(INVALID_PARAMS, 'No server has this prompt or resource.');
    return this.#relay.send(exchange, server, { params: { ...params, ref: { ...ref, name: prompt?.name } } });
  }

  async #withheldFetch({ admitted, signal }: Exchange, url: string): Promise<Reply | undefined> {
    const { policy, tools } = this.#catalog.view(admitted.policy);
    const call = callOf(FETCH.name, { url });
    const proposal = { call, policy, tools: [FETCH, ...tools], waitMs: 0, signal };
    const { rulings, notice, withheld } = await this.#checkpoint.authorize(admitted, proposal);
    if (rulings[0]?.release?.raw === call.raw) return undefined;
    return { error: { code: INVALID_REQUEST, message: notice, data: { withheld } } };
  }

  async #findPrompt(exchange: Exchange, name: unknown) {
    if (!this.#prompts.has(name)) await this.#gather(exchange, 'prompts/list');
    return this.#prompts.get(name);
  }

  /** A URI is never tried on each server in turn, which would show it to all of them. */
  async #findResource(exchange: Exchange, uri: string): Promise<Server | undefined> {
    const [first, second] = this.#servers.filter((server) => offers(server, 'resources'));
    if (!second) return first;
    const known = () =>
      this.#relay.resources.get(uri) ?? this.#templates.find(({ start }) => uri.startsWith(start))?.server;
    if (!known())
      await Promise.all([this.#gather(exchange, 'resources/list'), this.#gather(exchange, 'resources/templates/list')]);
    return known();
  }

  /** Also learns who has what. */
  async #gather(exchange: Exchange, method: ListMethod): Promise<{ server: Server; entries: Fields[] }[]> {
    const ask = async (server: Server) => ({ server, entries: (await allPages(server, exchange, method)) ?? [] });
    const lists = await Promise.all(this.#servers.map(ask));
    const all = lists.flatMap(({ server, entries }) => entries.map((entry) => ({ server, entry })));
    if (method === 'prompts/list') {
      this.#prompts = new Map();
      for (const { server, entry } of all) {
        const { name } = entry;
        if (this.#prompts.has(name)) entry.name = qualified(server.name, String(name));
        this.#prompts.set(entry.name, { server, name });
      }
    } else if (method === 'resources/list') {
      this.#listed = new Set(all.map(({ entry }) => entry.uri));
      for (const { server, entry } of all.toReversed()) this.#relay.resources.set(String(entry.uri), server);
    } else if (method === 'resources/templates/list') {
      this.#templates = all
        .map(({ server, entry }) => ({ server, start: String(entry.uriTemplate).replace(/\{.*/s, '') }))
        .sort((a, b) => b.start.length - a.start.length);
    }
    return lists;
  }
}
