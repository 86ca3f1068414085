import type { EventEmitter } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { DecisionRecord } from '../audit/types.ts';
import type { SluisError } from '../errors.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import type { Approval } from '../gate/store.ts';
import type { Store } from '../store/open.ts';
import type { Admission } from './admission.ts';
import type { Config } from './config.ts';
import type { Policies } from './policies.ts';

export type GatewayEvents = EventEmitter<{
  /** A record that this gateway committed, with the approvals that it opened. */
  record: [record: DecisionRecord, opened: readonly Approval[]];
  problem: [error: SluisError];
  /** Something that the operator should know, such as a reloaded policy or a filling disk. */
  notice: [message: string];
}>;

/** What the parts of one running gateway share. */
export type Services = {
  readonly config: Config;
  readonly store: Store;
  readonly gate: Gate;
  readonly policies: Policies;
  readonly admission: Admission;
  readonly events: GatewayEvents;
  /** Where people reach the gateway: `public_url`, or else the address that it listens on. */
  readonly url: string;
};

/** Answers the requests for some paths that are not a provider's. */
export type Door = {
  handle(incoming: IncomingMessage, response: ServerResponse): void | Promise<void>;
  close?(): Promise<void>;
};

export const gateFor = ({ mode, without }: Config, url: string, options: GateOptions): Gate =>
  new Gate({ ...options, mode, without, reviewUrl: (id) => `${url}/sluis/approvals/${id}` });
