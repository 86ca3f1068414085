import { createFirewall } from '../../src/index.ts';

/** What the gate makes of these messages. `options` are those of `createFirewall`. */
export async function situationOf(input, options = {}) {
  const firewall = createFirewall(options);
  return firewall.turnOf(await firewall.inspect(input)).situation;
}
