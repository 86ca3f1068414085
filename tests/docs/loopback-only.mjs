// Loaded before each example, so that one that names a real host fails and sends nothing.
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';

function guard(owner, method, hostOf) {
  const original = owner[method];
  owner[method] = function guarded(...args) {
    const host = hostOf(...args) ?? 'localhost';
    if (host !== 'localhost' && host !== '127.0.0.1') throw new Error(`The example reaches ${host}.`);
    return original.apply(this, args);
  };
}

guard(Socket.prototype, 'connect', (options, host) => (typeof host === 'string' ? host : [options].flat()[0].host));
for (const resolver of [dns, dns.promises]) guard(resolver, 'lookup', (name) => name);
syncBuiltinESMExports();
