// Puts together what the doors share: the gateway's own gate, keys, policies and rollouts.
import { EventEmitter } from 'node:events';
import { asSluisError } from '../errors.ts';
import { Gate, type GateOptions } from '../gate/gate.ts';
import { Admission } from '../gateway/admission.ts';
import type { GatewayOptions } from '../gateway/gateway.ts';
import { Policies } from '../gateway/policies.ts';
import { type GatewayEvents, gateFor } from '../gateway/services.ts';
import { startRollouts } from '../rollout/replica.ts';
import type { McpProxy } from './types.ts';

export type ProxyOptions = Required<Pick<GatewayOptions, 'config' | 'store' | 'onRecord' | 'onError' | 'onNotice'>> &
  Pick<McpProxy, 'servers' | 'holdMs' | 'timeoutMs'>;

export async function startProxy(options: ProxyOptions): Promise<McpProxy & { close(): Promise<void> }> {
  const { config, store, servers, holdMs, timeoutMs, onRecord, onError, onNotice } = options;
  const events: GatewayEvents = new EventEmitter();
  events.on('record', onRecord).on('problem', onError).on('notice', onNotice);
  const policies = new Policies(config, events);
  const rollouts = await startRollouts({ store, events, policies });
  const url = config.public_url?.replace(/\/+$/, '');
  const shared: GateOptions = { store, onRecord: (record, opened) => events.emit('record', record, opened) };
  // The console belongs to `sluis serve`, so there is a link to it only where its address is known.
  const gate = url ? gateFor(config, url, shared) : new Gate({ ...shared, mode: config.mode, without: config.without });
  const admission = new Admission(config, store, policies, rollouts.apply, gate);
  return {
    store,
    gate,
    servers,
    holdMs,
    timeoutMs,
    admit: (headers) => admission.admit({ headers, path: '' }),
    onNotice,
    onError: (error) => onError(asSluisError(error)),
    async close() {
      policies.close();
      await rollouts.close();
    },
  };
}
