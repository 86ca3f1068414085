// The tools of all servers, as one client may see and call them.
import unhomoglyph from 'unhomoglyph';
import type { Policy } from '../../authorize/policy/types.ts';
import type { ToolDefinition } from '../../conversation/types.ts';
import { unavailable } from '../../gate/recorder.ts';
import { inert } from '../../text/inert.ts';
import type { Checkpoint } from '../checkpoint.ts';
import { allPages } from '../lists.ts';
import type { Exchange, McpProxy, Server } from '../types.ts';
import { type Fields, fieldsOf } from '../wire/messages.ts';
import { exactJson } from '../wire/numbers.ts';
import { type Annotated, withAnnotations } from './annotations.ts';
import { type Review, readPins, reviewId, writePins } from './pins.ts';
import { vet } from './vet.ts';

const WATCH_MS = 2000;
/** A server's instructions are pinned like a tool, under a name that none may have. */
const INSTRUCTIONS = '(instructions)';

export type Tool = Annotated & {
  readonly upstream: Server;
  /** As the server listed it. */
  readonly listed: Fields;
  /** Why a person must look at it first. */
  readonly held?: string;
};

type Verdict = { readonly renamed: boolean; readonly held?: string };

/** The same for names that a reader or a model would mix up. */
const likeness = (name: string): string =>
  unhomoglyph(name.normalize('NFKC').toLowerCase())
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

export const qualified = (server: string, name: string): string => `${server.replace(/[^\w-]/g, '_')}__${name}`;

export class Catalog {
  readonly #proxy: McpProxy;
  readonly #checkpoint: Checkpoint;
  readonly #servers: readonly Server[];
  readonly #onChange: () => void;
  readonly #listed = new Map<Server, Fields[]>();
  /** For servers with open reviews, the version of their pins. */
  readonly #watched = new Map<string, number>();
  #tools = new Map<string, Tool>();
  #fresh: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #view: { readonly of: Policy; readonly policy: Policy; readonly tools: ToolDefinition[] } | undefined;

  constructor(proxy: McpProxy, checkpoint: Checkpoint, servers: readonly Server[], onChange: () => void) {
    this.#proxy = proxy;
    this.#checkpoint = checkpoint;
    this.#servers = servers;
    this.#onChange = onChange;
  }

  /** Asks the servers anew, since they can change without notice. */
  async list(exchange: Exchange): Promise<Tool[]> {
    this.expire();
    await this.#load(exchange);
    return [...this.#tools.values()].filter(({ held }) => !held);
  }

  /** By its exact name. */
  async find(exchange: Exchange, name: string): Promise<Tool | undefined> {
    const known = this.#tools.get(name);
    if (!known || known.held) this.expire();
    await this.#load(exchange);
    return this.#tools.get(name);
  }

  /** What the gate gets. */
  view(policy: Policy): { readonly policy: Policy; readonly tools: readonly ToolDefinition[] } {
    if (this.#view?.of === policy) return this.#view;
    const offered = [...this.#tools.values()].filter(({ held }) => !held);
    const approvals = { ...policy.approvals, wait: this.#proxy.holdMs / 1000 };
    const tools = offered.map(({ definition }) => definition);
    this.#view = { of: policy, policy: { ...withAnnotations(policy, offered), approvals }, tools };
    return this.#view;
  }

  async allowsInstructions(exchange: Exchange, { name }: Server, description: string): Promise<boolean> {
    const [verdict] = await this.#vet(exchange, name, [{ name: INSTRUCTIONS, description }], new Map());
    return !verdict?.held;
  }

  expire(): void {
    this.#fresh = undefined;
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #load(exchange: Exchange): Promise<void> {
    this.#fresh ??= this.#refresh(exchange).catch((error) => {
      this.expire();
      throw error;
    });
    return this.#fresh;
  }

  async #refresh(exchange: Exchange): Promise<void> {
    const { tenant } = exchange.admitted.caller;
    const fetch = async (server: Server) => {
      // A server that is down keeps its tools, so that a call to one gets the reason.
      const all = (await allPages(server, exchange, 'tools/list')) ?? this.#listed.get(server) ?? [];
      const named = all.filter(({ name }) => typeof name === 'string' && name !== INSTRUCTIONS);
      this.#listed.set(server, [...new Map(named.map((tool) => [tool.name, tool])).values()]);
    };
    await Promise.all(this.#servers.map(fetch));
    // A name belongs to the server that has it pinned, and otherwise to the first in the file.
    const owners = new Map<string, string>();
    for (const { name: server } of this.#servers.toReversed()) {
      const { pins } = await readPins(this.#proxy.store, tenant, server).catch(unavailable);
      for (const [name, { renamed }] of pins) owners.set(likeness(renamed ? qualified(server, name) : name), server);
    }
    const tools = new Map<string, Tool>();
    for (const upstream of this.#servers) {
      const all = this.#listed.get(upstream) ?? [];
      const verdicts = await this.#vet(exchange, upstream.name, all, owners);
      for (const [i, listed] of all.entries()) {
        const { renamed, held } = verdicts[i] ?? { renamed: false };
        const name = renamed ? qualified(upstream.name, String(listed.name)) : String(listed.name);
        if (!held && !owners.has(likeness(name))) owners.set(likeness(name), upstream.name);
        if (!tools.has(name) || tools.get(name)?.held) tools.set(name, toolOf(upstream, name, listed, held));
      }
    }
    this.#tools = tools;
    this.#view = undefined;
  }

  async #vet(exchange: Exchange, server: string, all: Fields[], owners: Map<string, string>): Promise<Verdict[]> {
    const { admitted } = exchange;
    const { tenant } = admitted.caller;
    const { store, onNotice } = this.#proxy;
    const state = await readPins(store, tenant, server).catch(unavailable);
    const known = [...state.pins.keys(), ...state.reviews.keys()].filter((name) => name !== INSTRUCTIONS);
    const vetting = {
      firstSight: known.length === 0,
      scan: (tool: ToolDefinition) => this.#checkpoint.scanDefinition(admitted, tool),
      rivalOf(name: string) {
        const owner = owners.get(likeness(name)) ?? server;
        return owner === server ? undefined : `a tool of the server "${owner}"`;
      },
    };
    const results = [];
    for (const listed of all) {
      results.push({ listed, ...(await vet(JSON.parse(exactJson(listed)), state, vetting)) });
    }
    const details = { pinned: state.pins.size, for_review: state.reviews.size };
    const changed = results.some((result) => result.changed);
    const deed = { actor: `key:${admitted.caller.key_id}`, action: 'mcp.pin', details };
    if (changed && !(await writePins(store, { tenant, server }, state, deed).catch(unavailable))) {
      return this.#vet(exchange, server, all, owners);
    }

    const added = results.filter(({ review }) => review?.reason === 'added').map(({ listed }) => listed);
    await this.#checkpoint.takeIn(admitted, { added }, { server, type: 'tools/list' }, true);
    const explain = (review: Review) =>
      `${review.detail} See \`sluis mcp pins show ${reviewId(tenant, server, review)}\`.`;
    return results.map(({ listed, review, changed: isNew }) => {
      const name = String(listed.name);
      if (!review || review.reason === 'added') return { renamed: state.pins.get(name)?.renamed === true };
      if (isNew) onNotice(`${inert(name)} of the server "${server}" is held for review. ${explain(review)}`);
      this.#watch(tenant, server, state.version + (changed ? 1 : 0));
      return { renamed: review.renamed === true, held: this.#checkpoint.enforces ? explain(review) : undefined };
    });
  }

  /** Tells the client when a reviewer has accepted something. */
  #watch(tenant: string, held: string, version: number): void {
    this.#watched.set(held, version);
    const look = async () => {
      for (const [server, seen] of this.#watched) {
        if ((await readPins(this.#proxy.store, tenant, server)).version === seen) continue;
        this.#watched.delete(server);
        this.expire();
        this.#onChange();
      }
    };
    this.#timer ??= setInterval(() => look().catch(this.#proxy.onError), WATCH_MS).unref();
  }
}

function toolOf(upstream: Server, name: string, listed: Fields, held: string | undefined): Tool {
  const description = typeof listed.description === 'string' ? listed.description : undefined;
  const definition = { name, description, schema: JSON.parse(exactJson(listed.inputSchema ?? {})) };
  return { upstream, server: upstream.name, listed, definition, hints: fieldsOf(listed.annotations), held };
}
