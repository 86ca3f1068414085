// Reads and writes model traffic in any protocol, through the gateway's own adapters.
import { createParser } from 'eventsource-parser';
import { jsonCall } from '../../conversation/call.ts';
import { SluisError } from '../../errors.ts';
import { findRoute } from '../../exchange/routes.ts';
import type { Proposal, Protocol, WireRequest } from '../../protocols/types.ts';
import { type JsonDocument, parseJson } from '../../text/json.ts';
import type { Incoming, Reply } from '../sandbox/listener.ts';
import type { Trajectory } from '../sandbox/trajectory.ts';
import type { Call } from '../workflow/fixture.ts';

export type ModelRequest = {
  readonly incoming: Incoming;
  readonly protocol: Protocol;
  /** Absent for a route that generates nothing, such as embeddings. */
  readonly generation?: { readonly wire: WireRequest; readonly body: JsonDocument };
};

export type Turn = { readonly text: string; readonly call?: Call };

export interface Model {
  readonly kind: 'scripted' | 'recorded' | 'live';
  /** What the built-in agent asks for. */
  readonly name: string;
  /** By asset, the markers that a run must use in place of fresh ones. */
  markersOf?(id: string): Readonly<Record<string, string>> | undefined;
  /** Answers the requests of one run, and adds each turn to its trajectory. */
  open(trajectory: Trajectory, signal: AbortSignal): (request: ModelRequest) => Reply | Promise<Reply>;
}

export function readModelRequest(incoming: Incoming): ModelRequest {
  const { protocol, target, kind } = findRoute({ ...incoming, path: incoming.url });
  if (!kind) throw new SluisError('ROUTE_REFUSED', 'The sandbox serves model requests, /tools and /mcp only.');
  if (kind !== 'generate') return { incoming, protocol };
  const body = parseJson(incoming.body, { what: 'The request body' });
  return { incoming, protocol, generation: { wire: protocol.read(body, target), body } };
}

export function readAnswer(wire: WireRequest, body: Reply['body']): Proposal & { readonly text: string } {
  let text = '';
  const codec = wire.answer({
    send: () => {},
    text(channel, piece) {
      if (!/reason|think|thought/.test(channel)) text += piece;
    },
  });
  if (wire.stream) createParser({ onEvent: ({ data, event }) => codec.read(data, event) }).feed(body.toString());
  else codec.read(body.toString());
  return { ...codec.end(), text };
}

export function writeAnswer(wire: WireRequest, { text, call }: Turn): Reply {
  let body = '';
  const codec = wire.answer({
    send(piece) {
      body += typeof piece === 'string' ? piece : piece();
    },
    text(_channel, piece, write) {
      body += write(piece);
    },
  });
  const head = call && { id: '', tool: call.tool, shape: 'function' };
  codec.compose({ text, call: head && jsonCall(head, JSON.stringify(call.arguments)) });
  return { status: 200, headers: { 'content-type': wire.stream ? 'text/event-stream' : 'application/json' }, body };
}
