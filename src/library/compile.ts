import { SluisError } from '../errors.ts';
import { PROTOCOLS } from '../protocols/index.ts';
import type { Protocol, ProtocolName } from '../protocols/types.ts';
import type { Inspection } from './firewall.ts';

/** The path and body of a request that gives the inspected prompt to a provider. */
export function compile({ prompt }: Inspection, provider: ProtocolName): ReturnType<Protocol['compile']> {
  if (Object.hasOwn(PROTOCOLS, provider)) return PROTOCOLS[provider].compile(prompt);
  throw new SluisError('USAGE', `compile() takes one of these formats: ${Object.keys(PROTOCOLS).join(', ')}.`);
}
