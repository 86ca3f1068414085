// What an adapter does for one wire format. It reads and writes, and never decides.
import type { Conversation, Part, TextEdit, ToolCall, ToolDefinition, Usage } from '../conversation/types.ts';
import type { SluisError } from '../errors.ts';
import type { JsonDocument, JsonEdit } from '../text/json.ts';

export type ProtocolName = 'chat' | 'responses' | 'anthropic' | 'gemini';

/**
 * - `generate`: inspected both ways. `prepare`: the request is rewritten alike and the answer holds no call
 *   (token counts, compaction). `pass`: harmless. Otherwise, the name of the opt-in that lets it pass.
 */
export type RouteKind = 'generate' | 'prepare' | 'pass' | { readonly optIn: 'files' | 'audio' | 'images' };

export type Target = { readonly method: string; readonly path: string; readonly query: URLSearchParams };

export type Rewrite = {
  /** At most one per part, and only for parts with a path. */
  readonly texts: readonly TextEdit[];
  /** A user message to put first after the system text: passages that found no user text to join. */
  readonly leadingUserText?: string;
  /** Tools that the key may never use. */
  readonly removedTools: readonly string[];
  readonly model?: string;
  /** By the id of a `stored` part, the `repair` that sluis kept from that answer. */
  readonly repairs?: ReadonlyMap<string, string>;
};

export interface WireRequest {
  readonly conversation: Conversation;
  readonly stream: boolean;
  /** False when the client forced a tool or a JSON format, and so cannot use a notice. */
  readonly takesText: boolean;
  /** The answer's text is JSON that a program parses. */
  readonly jsonAnswer: boolean;
  /** The end user, where the body names one. */
  readonly user?: string;
  /** The provider keeps this exchange, and a later request can refer to it by the answer's id. */
  readonly stored: boolean;
  /** The edits of the body, and the path to send it to, which changes where the model is a part of it. */
  rewrite(rewrite: Rewrite): { readonly edits: JsonEdit[]; readonly path: string };
  /** One per client answer, however many upstream answers go into it. */
  answer(outlet: Outlet): AnswerCodec;
}

/** The way to the client. All goes out in the order given; whatever follows unchecked text waits for it. */
export interface Outlet {
  /** A function is called when its turn comes, after every earlier `write`. */
  send(wire: string | (() => string)): void;
  /**
   * A piece of answer text. `write` gets the text that may go out in its place, mostly the same, and returns
   * the bytes to send. A channel is text that a client joins: one per choice or candidate, others for reasoning.
   */
  text(channel: string, text: string, write: (checked: string) => string): void;
}

/** One upstream answer, read to its end. */
export type Proposal = {
  readonly calls: readonly ToolCall[];
  /** Results of tools that the provider ran during this answer. */
  readonly hosted: readonly Part[];
  /** Ids by which a later request can refer to all so far: the response's, and a stored conversation's. */
  readonly ids: readonly string[];
  /** What the ids of the answer's single items stand for; `release` adds the notice. Each gets the `repair` too. */
  readonly items?: ReadonlyMap<string, readonly Part[]>;
  readonly model?: string;
  readonly usage?: Usage;
  /** Indexes of calls that cannot be released once the first of them is withheld. */
  readonly together?: readonly (readonly number[])[];
};

export type Release = {
  /** By index of the proposal's calls: the call to emit (edited, perhaps), or null. */
  readonly calls: readonly (ToolCall | null)[];
  /** Our own text, added to the answer unchecked. Never empty when a call is withheld. */
  readonly notice: string;
  /** Goes to applications as the answer's `sluis` field. */
  readonly data?: unknown;
};

/** An answer for which no model is asked. */
export type Turn = {
  readonly text: string;
  readonly call?: ToolCall;
  readonly data?: unknown;
  /** The rewritten request. The provider never sees it, so a request that continues this answer has to bring it. */
  readonly sent?: JsonDocument;
};

/** The ids by which a later request can refer to a composed answer, and what repairs that request. */
export type Composed = Pick<Proposal, 'ids' | 'items'> & { readonly repair?: string };

/** Methods throw `UPSTREAM_INVALID` for what they cannot read. An unstreamed body is a stream of one event. */
export interface AnswerCodec {
  /** Sends text on at once, and keeps all from the first fragment of a call, and the ending. */
  read(data: string, event?: string): void;
  /** Throws when the answer was cut off or ended in an upstream error, which `fail` then relays. */
  end(): Proposal;
  /** Writes what was kept. Returns what a later request on the stored answer needs to repair it, if anything. */
  release(release: Release): { readonly repair?: string };
  /**
   * Drops the kept calls and returns the edits that add this turn to `sent`, with one result per call.
   * The next upstream answer continues the same client answer, and usage adds up.
   */
  retry(sent: JsonDocument, results: readonly string[]): JsonEdit[];
  /** Writes a whole answer with no upstream: a call approved later, under a new id, or only text. */
  compose(turn: Turn): Composed;
  /** For streams only. */
  keepAlive(): void;
  /** Drops what was kept and ends a started stream with the error. */
  fail(error: SluisError): void;
}

/** A conversation that is ready for a model: wrapped, and with passages out of the system text. */
export type Prompt = {
  readonly model: string;
  readonly parts: readonly Part[];
  readonly tools: readonly ToolDefinition[];
};

export interface Protocol {
  readonly name: ProtocolName;
  /** The provider's base URL, without a version. */
  readonly origin: string;
  /** Undefined for a route that is not this protocol's, or that is refused. */
  route(target: Target): RouteKind | undefined;
  /** Throws `REQUEST_INVALID` with the field's path, or `REQUEST_REFUSED` for a way round the gate. */
  read(body: JsonDocument, target: Target): WireRequest;
  /** The body of an HTTP error in this provider's shape. */
  errorBody(error: SluisError): string;
  /** The headers that carry a provider credential. */
  credential(key: string): Record<string, string>;
  /** A request in this format. */
  compile(prompt: Prompt): { readonly path: string; readonly body: Record<string, unknown> };
}
