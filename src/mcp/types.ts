import type { HttpHeaders } from '../exchange/http.ts';
import type { Gate } from '../gate/gate.ts';
import type { Admitted } from '../gateway/admission.ts';
import type { Store } from '../store/open.ts';
import type { ServerEntry } from './servers-file.ts';
import type { Upstream } from './upstream.ts';
import type { Fields, Notice, Reply } from './wire/messages.ts';

/** What all clients of one proxy share. */
export type McpProxy = {
  readonly store: Store;
  readonly gate: Gate;
  readonly servers: readonly ServerEntry[];
  /** How long a call waits for a reviewer. */
  readonly holdMs: number;
  /** How long a server may be silent about a request. */
  readonly timeoutMs: number;
  admit(headers: HttpHeaders): Promise<Admitted>;
  onNotice(message: string): void;
  onError(error: unknown): void;
};

/** The way to a client. The 2026 revision has no requests in this direction. */
export type Peer = {
  notify(notice: Notice): void;
  ask?(request: Notice, signal?: AbortSignal): Promise<Reply>;
};

/** One request of a client, with the way back to it. */
export type Exchange = Peer & {
  readonly id: string | number;
  readonly method: string;
  readonly params: Fields;
  readonly admitted: Admitted;
  readonly signal: AbortSignal;
  /** Of a request in the 2026 revision over HTTP. */
  readonly headers?: HttpHeaders;
};

export type Server = Upstream<Exchange>;
