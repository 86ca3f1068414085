// A fetch for browsing tools, whose URLs a model or a page has chosen.
import { lookup } from 'node:dns/promises';
import { setMaxListeners } from 'node:events';
import { type Message, toCall, toParts } from '../../conversation/messages.ts';
import type { Provenance } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { header } from '../../exchange/http.ts';
import { withheldError } from '../../exchange/relay.ts';
import type { RequestOptions } from '../../library/firewall.ts';
import { inert } from '../../text/inert.ts';
import { sha256 } from '../../text/sha256.ts';
import type { DoorOptions } from '../options.ts';
import { checkedAddresses, parseRanges, type Resolver } from './address.ts';
import { type Dialer, dialTcp, type Page, request } from './hop.ts';

export type GuardedFetchOptions = DoorOptions &
  RequestOptions & {
    /** The name under which policy and records see each hop. */
    readonly tool?: string;
    /** The conversation so far. With it, policy also asks who chose each URL, and whose text it carries. */
    readonly messages?: readonly Message[];
    readonly headers?: Readonly<Record<string, string>>;
    /** Ranges that may be reached although they are not public. */
    readonly allow_addresses?: readonly string[];
    /** After decompression. */
    readonly max_bytes?: number;
    readonly max_redirects?: number;
    /** For the whole chain. */
    readonly timeout_ms?: number;
    readonly signal?: AbortSignal;
    readonly resolve?: Resolver;
    readonly dial?: Dialer;
  };

export type Fetched = Page & {
  /** Where the chain ended. */
  readonly url: string;
  /** The URLs before that. */
  readonly redirects: readonly string[];
  readonly content: string;
  /** With `content`, a passage for `context` or `tag()`. */
  readonly provenance: Partial<Provenance>;
};

const MAX_URL_LENGTH = 4096;
/** Any other header may be a credential, under whatever name. */
const CROSS_ORIGIN_HEADERS = ['accept', 'accept-encoding', 'accept-language', 'user-agent'];

/** Many sites refuse a request without these. */
const DEFAULT_HEADERS = [
  ['accept', '*/*'],
  ['user-agent', 'sluis'],
] as const;
const TAKES_URL = { type: 'object', properties: { url: { type: 'string', format: 'uri' } } };

const resolveName: Resolver = async (name) => (await lookup(name, { all: true })).map(({ address }) => address);

function webUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  const refused = (problem: string) =>
    new SluisError('ADDRESS_REFUSED', `${base ? "A redirect's target" : 'The URL'} ${problem}.`);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw refused('is not an http:// or https:// address');
  if (url.username || url.password) throw refused('holds a user name or a password');
  if (url.href.length > MAX_URL_LENGTH) throw refused(`is longer than ${MAX_URL_LENGTH} characters`);
  return url;
}

/** Each URL of the chain but the last enters the conversation as a page that links to the next. */
async function authorize(chain: readonly URL[], options: GuardedFetchOptions): Promise<void> {
  const { firewall, messages = [], tool: name = 'web_fetch' } = options;
  const callTo = (url: URL | undefined, i: number) => ({ id: `hop_${i}`, name, arguments: { url: url?.href } });
  const followed = (messages.length > 0 ? chain.slice(1) : []).flatMap(({ href }, i): Message[] => [
    { role: 'assistant', tool_calls: [callTo(chain[i], i)] },
    { role: 'tool', tool_call_id: `hop_${i}`, content: href },
  ]);
  const conversation = { model: '', parts: toParts([...messages, ...followed]), tools: [{ name, schema: TAKES_URL }] };
  const turn = await firewall.open(conversation, 'guarded-fetch', options);
  const settlement = await turn.settle({ calls: [toCall(callTo(chain.at(-1), chain.length - 1))] });
  if (!settlement.rulings[0]?.release) throw withheldError(settlement);
}

function textOf({ headers, bytes }: Page): string {
  const charset = /charset="?([\w-]+)/i.exec(header(headers, 'content-type') ?? '')?.[1] ?? 'utf-8';
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch (cause) {
    throw new SluisError('UPSTREAM_INVALID', `The page has the unknown charset "${inert(charset)}".`, { cause });
  }
}

function fetched(page: Page, url: URL, chain: readonly URL[]): Fetched {
  const content = textOf(page);
  const provenance: Partial<Provenance> = {
    source_type: 'web_page',
    source_system: 'web',
    source_uri: url.href,
    retrieved_at: new Date().toISOString(),
    trust_class: 'third_party_web_content',
    content_hash: `sha256:${sha256(content)}`,
  };
  return { ...page, url: url.href, redirects: chain.slice(0, -1).map(({ href }) => href), content, provenance };
}

async function follow(first: URL, options: GuardedFetchOptions, signal: AbortSignal): Promise<Fetched> {
  const { resolve = resolveName, dial = dialTcp, max_bytes: maxBytes = 10 * 2 ** 20, max_redirects = 10 } = options;
  const allowed = parseRanges(options.allow_addresses ?? []);
  // With a Host of the caller's, the server would answer for another site than the one that was judged.
  let headers = [...new Headers(options.headers)].filter(([name]) => name !== 'host');
  const chain: URL[] = [];
  for (let url = first; chain.push(url) <= max_redirects + 1; ) {
    // Before the look-up, since a name can carry data to its name server.
    await authorize(chain, options);
    signal.throwIfAborted();
    const addresses = await checkedAddresses(url, resolve, allowed);
    signal.throwIfAborted();
    const answer = await request({
      url,
      addresses,
      headers: Object.fromEntries([...DEFAULT_HEADERS, ...headers]),
      dial,
      maxBytes,
      signal,
    });
    if (!('location' in answer)) return fetched(answer, url, chain);
    url = webUrl(answer.location, url);
    if (url.origin !== first.origin) headers = headers.filter(([name]) => CROSS_ORIGIN_HEADERS.includes(name));
  }
  throw new SluisError('UPSTREAM_INVALID', `The page redirects more than ${max_redirects} times (max_redirects).`);
}

/** Gets a page. Throws a `SluisError`, whose code is `CALL_WITHHELD` when policy stops a hop. */
export async function guardedFetch(address: string | URL, options: GuardedFetchOptions): Promise<Fetched> {
  const { timeout_ms = 30_000 } = options;
  const url = webUrl(String(address));
  const site = inert(url.host);
  const stop = new AbortController();
  const signal = options.signal ? AbortSignal.any([options.signal, stop.signal]) : stop.signal;
  // Each hop listens to it.
  setMaxListeners(0, signal);
  const late = () =>
    new SluisError('UPSTREAM_TIMEOUT', `Fetching from ${site} took over ${timeout_ms} ms (timeout_ms).`);
  const timer = setTimeout(() => stop.abort(late()), timeout_ms);
  try {
    // A look-up takes no signal, so nothing waits for it.
    return await new Promise((resolve, reject) => {
      signal.addEventListener('abort', reject);
      follow(url, options, signal)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', reject));
    });
  } catch (cause) {
    signal.throwIfAborted();
    if (cause instanceof SluisError) throw cause;
    const reason = cause instanceof Error && 'code' in cause ? ` (${cause.code})` : '';
    throw new SluisError('UPSTREAM_UNREACHABLE', `Fetching from ${site} failed${reason}.`, { cause });
  } finally {
    clearTimeout(timer);
  }
}
