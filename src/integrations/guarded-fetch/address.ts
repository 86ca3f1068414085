// Which addresses a fetch may connect to.
import ipaddr from 'ipaddr.js';
import { SluisError } from '../../errors.ts';
import { inert } from '../../text/inert.ts';

export type Resolver = (hostname: string) => Promise<readonly string[]>;
type Range = ReturnType<typeof ipaddr.parseCIDR>;

/** All other IPv6 is unassigned, local, or a way to write an IPv4 address. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure serves its host agent on an address from a public range. */
const HOST_AGENT = ipaddr.parseCIDR('168.63.129.16/32');

const within = (address: Range[0], [network, bits]: Range): boolean =>
  address.kind() === network.kind() && address.match(network, bits);

export function parseRanges(ranges: readonly string[]): Range[] {
  return ranges.map((range) => {
    if (ipaddr.isValidCIDR(range)) return ipaddr.parseCIDR(range);
    throw new SluisError('USAGE', `allow_addresses takes ranges such as 10.1.0.0/16, and "${inert(range)}" is none.`);
  });
}

export function mayConnect(text: string, allowed: readonly Range[] = []): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (allowed.some((range) => within(address, range))) return true;
  if (address.range() !== 'unicast') return false;
  return address.kind() === 'ipv6' ? within(address, GLOBAL_IPV6) : !within(address, HOST_AGENT);
}

/** Resolves once. Only what this returns is ever dialled, so a second answer cannot differ from the checked one. */
export async function checkedAddresses(url: URL, resolve: Resolver, allowed: readonly Range[]): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const found = ipaddr.isValid(host) ? [host] : await resolve(host);
  if (found.length === 0) throw new SluisError('UPSTREAM_UNREACHABLE', `${inert(host)} has no address.`);
  const usable = found.filter((address) => mayConnect(address, allowed));
  if (usable.length > 0) return usable;
  throw new SluisError(
    'ADDRESS_REFUSED',
    `${inert(host)} has no public address. To reach a network of your own, list its range in allow_addresses.`,
  );
}
