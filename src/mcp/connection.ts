// A session over a transport that lasts: stdio, or an HTTP session of the 2025 revision.
import {
  INTERNAL_ERROR,
  INVALID_REQUEST,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/server';
import { asSluisError } from '../errors.ts';
import type { Admitted } from '../gateway/admission.ts';
import type { Session } from './session.ts';
import type { Peer } from './types.ts';
import { fault, faultOf, type Notice, type Reply, replyOf } from './wire/messages.ts';

const MAX_UNDER_WAY = 1000;

export class Connection {
  /** Resolves when the client can hear what belongs to none of its requests. */
  listening: Promise<unknown> = Promise.resolve();
  readonly #transport: Transport;
  readonly #session: Session;
  readonly #admit: () => Admitted | Promise<Admitted>;
  readonly #underWay = new Map<unknown, { readonly controller: AbortController; readonly done: Promise<void> }>();
  readonly #asked = new Map<unknown, (reply: Reply) => void>();
  #nextId = 1;
  /** A script may send more before the handshake is answered, and servers need it in order. */
  #opened: Promise<void> = Promise.resolve();

  constructor(transport: Transport, session: Session, admit: () => Admitted | Promise<Admitted>) {
    this.#transport = transport;
    this.#session = session;
    this.#admit = admit;
    transport.onmessage = (message) => this.#receive(message);
  }

  /** Resolves when the requests that came in so far are answered. */
  async settled(): Promise<void> {
    await Promise.all([...this.#underWay.values()].map(({ done }) => done));
  }

  async close(): Promise<void> {
    for (const { controller } of this.#underWay.values()) controller.abort();
    for (const finish of this.#asked.values()) finish(fault(INTERNAL_ERROR, 'The client has left.'));
    await Promise.all([this.#session.close(), this.settled()]);
    await this.#transport.close();
  }

  #receive(message: JSONRPCMessage): void {
    // An answer to nothing that we asked is dropped.
    if (!('method' in message)) this.#asked.get(message.id)?.(replyOf(message));
    else if ('id' in message) this.#begin(message);
    else if (message.method === 'notifications/cancelled')
      this.#underWay.get(message.params?.requestId)?.controller.abort();
    else void this.#opened.then(() => this.#session.clientTells(message));
  }

  #begin(request: JSONRPCRequest): void {
    const { id, method } = request;
    if (this.#underWay.has(id) || this.#underWay.size >= MAX_UNDER_WAY) {
      this.#send({ jsonrpc: '2.0', id, ...fault(INVALID_REQUEST, 'This id is in use, or too many requests are.') });
      return;
    }
    if (method === 'initialize') this.#session.peer = this.#peer();
    const controller = new AbortController();
    const done = this.#answer(request, controller.signal).then((reply) => {
      this.#underWay.delete(id);
      if (!controller.signal.aborted) this.#send({ jsonrpc: '2.0', id, ...reply });
    });
    this.#underWay.set(id, { controller, done });
    if (method === 'initialize') this.#opened = done;
  }

  async #answer({ id, method, params = {} }: JSONRPCRequest, signal: AbortSignal): Promise<Reply> {
    try {
      const [admitted] = await Promise.all([this.#admit(), this.#opened]);
      return await this.#session.answer({ id, method, params, admitted, signal, ...this.#peer(id) });
    } catch (error) {
      return faultOf(asSluisError(error));
    }
  }

  #peer(related?: RequestId): Peer {
    return {
      notify: (notice) => this.#send({ jsonrpc: '2.0', ...notice }, related),
      ask: (request, signal) => this.#ask(request, related, signal),
    };
  }

  #ask(request: Notice, related?: RequestId, signal?: AbortSignal): Promise<Reply> {
    const id = this.#nextId++;
    return new Promise((resolve) => {
      const finish = (reply: Reply) => {
        this.#asked.delete(id);
        resolve(reply);
      };
      this.#asked.set(id, finish);
      signal?.addEventListener('abort', () => {
        if (this.#asked.has(id)) this.#peer().notify({ method: 'notifications/cancelled', params: { requestId: id } });
        finish(fault(INTERNAL_ERROR, 'The request was cancelled.'));
      });
      this.#send({ jsonrpc: '2.0', id, ...request }, related);
    });
  }

  #send(message: JSONRPCMessage, related?: RequestId): void {
    const relatedRequestId = this.#underWay.has(related) ? related : undefined;
    // It fails only when the client has gone.
    const send = () => this.#transport.send(message, { relatedRequestId }).catch(() => {});
    void ('method' in message && relatedRequestId === undefined ? this.listening.then(send) : send());
  }
}
