// What a record keeps of a call: who it went to and what it acted on, but no content and no secret.

import { extend } from '../text/extend.ts';
import { shorten } from '../text/inert.ts';
import { findSecrets, withoutSecrets } from '../text/secrets.ts';
import type { ArgumentOrigin, Flow } from './origins/types.ts';
import { destinationUrl } from './policy/destinations.ts';
import { eachArgument } from './profiles/schema.ts';
import { isAim } from './profiles/types.ts';
import type { Facts } from './types.ts';

type Hash = (text: string) => string;

const MAX_VALUE = 120;
const MAX_ENTRIES = 40;

const MASK = 'hash:';

/** Data can ride in a link's path and query, so only its host stays readable. */
function readablePart({ role, value }: ArgumentOrigin, hash: Hash): string {
  const isLink = value.includes('://') || (role === 'destination' && /.[/?#]/.test(value));
  if (!isLink) return value;
  const url = destinationUrl(value);
  if (!url?.host) return MASK + hash(value);
  const site = `${url.protocol}//${url.host}`;
  return value === site || value === `${site}/` ? value : `${site}/${MASK}${hash(value)}`;
}

/** The model picks the keys as well, so they can carry what a value can. */
const readableName = (name: string, hash: Hash): string =>
  /^[\w$.[\]-]{1,80}$/.test(name) && findSecrets(name).length === 0 ? name : MASK + hash(name);

/** A model can call a tool that does not exist, by any name. */
const toolName = (name: string): string => shorten(withoutSecrets(name), MAX_VALUE * 2);

function redactOrigin(origin: ArgumentOrigin, { flows }: Facts, hash: Hash): ArgumentOrigin {
  const { role, argument, value } = origin;
  const steers = isAim(role);
  const leaks = flows.some((flow) => flow.kind !== 'result_content' && (flow.argument === argument || argument === ''));
  const part = steers && !leaks ? readablePart(origin, hash) : undefined;
  const isSafe = part !== undefined && part.length <= MAX_VALUE && findSecrets(part).length === 0;
  return { ...origin, argument: readableName(argument, hash), value: isSafe ? part : MASK + hash(value) };
}

/** Of a long list, the entries that say most: those that nobody vouches for come first. */
export function mostTelling(origins: readonly ArgumentOrigin[], most = MAX_ENTRIES): readonly ArgumentOrigin[] {
  if (origins.length <= most) return origins;
  const doubtful = ({ origin }: ArgumentOrigin) => Number(origin === 'untrusted' || origin === 'unknown');
  return origins.toSorted((a, b) => doubtful(b) - doubtful(a)).slice(0, most);
}

function boundedFlows(flows: readonly Flow[]): readonly Flow[] {
  if (flows.length <= MAX_ENTRIES) return flows;
  return [...new Map(flows.map((flow) => [flow.kind, flow])).values()];
}

/** Also bounds the size: a record of a call with a megabyte of arguments is as small as any other. */
export function redactFacts(facts: Facts, hash: Hash): Facts {
  const given = mostTelling(facts.origins);
  const origins = given.map((origin) => redactOrigin(origin, facts, hash));
  const shown = new Map(given.map(({ value }, i) => [value, origins[i]?.value]));
  const show = (value: string) =>
    shown.get(value) ??
    redactOrigin({ argument: '', role: 'destination', value, origin: 'unknown' }, facts, hash).value;
  const isReadable = (value: unknown) => {
    let readable = typeof value !== 'object' || JSON.stringify(value).length <= MAX_VALUE * 2;
    eachArgument(value, (_, leaf) => {
      readable &&= typeof leaf === 'boolean' || shown.get(String(leaf)) === String(leaf);
    });
    return readable;
  };

  const masked: string[] = [];
  const entries = Object.entries(facts.call.arguments).map(([key, value], i) => {
    const name = readableName(key, hash);
    if (i < MAX_ENTRIES && isReadable(value)) return [name, value];
    masked.push(name);
    return [name, MASK + hash(typeof value === 'string' ? value : JSON.stringify(value))];
  });
  return extend(facts, {
    call: {
      ...facts.call,
      tool: toolName(facts.call.tool),
      earlier: facts.call.earlier.map(({ tool, calls, amount }) => ({ tool: toolName(tool), calls, amount })),
      arguments: Object.fromEntries(entries.slice(0, MAX_ENTRIES)),
      destinations: facts.call.destinations.slice(0, MAX_ENTRIES).map(show),
    },
    origins,
    flows: boundedFlows(facts.flows).map((flow) => ({ ...flow, argument: readableName(flow.argument, hash) })),
    masked: masked.slice(0, MAX_ENTRIES),
    ...(facts.inner && { inner: facts.inner.map((inner) => redactFacts(inner, hash)) }),
  });
}
