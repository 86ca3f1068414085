// Functions for conditions. Cutting up an address with `endsWith` is how allowlists get fooled.
import type { Environment } from '@marcbachmann/cel-js';
import ipaddr from 'ipaddr.js';
import { hostOf } from '../../text/urls.ts';
import { destinationUrl } from './destinations.ts';

function host(value: string): string {
  const url = destinationUrl(value);
  return url ? hostOf(url) : '';
}

/** By its text alone: a public name that resolves to a private address is not found here. */
function isInternal(value: string): boolean {
  const url = destinationUrl(value);
  if (!url || !['http:', 'https:'].includes(url.protocol)) return true;
  const name = hostOf(url).replace(/^\[|\]$/g, '');
  if (ipaddr.isValid(name)) return ipaddr.process(name).range() !== 'unicast';
  return !name.includes('.') || /\.(?:localhost|local|internal|lan|home\.arpa)$/.test(name);
}

export const withFunctions = (environment: Environment): Environment =>
  environment.registerFunction('host(string): string', host).registerFunction('isInternal(string): bool', isInternal);
