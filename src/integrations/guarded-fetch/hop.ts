// One request, to an address that was checked.
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { buildConnector, Client } from 'undici';
import { SluisError } from '../../errors.ts';
import { collect, decoded, isEncoded, mebibytes } from '../../exchange/encoding.ts';
import { type HttpHeaders, header } from '../../exchange/http.ts';

/** Resolves to a connected socket. TLS is added on top, and checked against the URL's host. */
export type Dialer = (address: string, port: number, signal: AbortSignal) => Promise<Socket>;

export type Hop = {
  readonly url: URL;
  readonly addresses: readonly string[];
  readonly headers: Readonly<Record<string, string>>;
  readonly dial: Dialer;
  readonly maxBytes: number;
  readonly signal: AbortSignal;
};

export type Page = { readonly status: number; readonly headers: HttpHeaders; readonly bytes: Buffer };

const REDIRECTS = [301, 302, 303, 307, 308];
/** How long an address may keep silent while another is left to try. */
const ATTEMPT_MS = 2000;

const addTls = buildConnector({});

export const dialTcp: Dialer = async (host, port, signal) => {
  const socket = connect({ host, port });
  await once(socket, 'connect', { signal }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
};

async function firstConnection({ url, addresses, dial, signal }: Hop): Promise<Socket> {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  let failure: unknown;
  for (const [i, address] of addresses.entries()) {
    try {
      const isLast = i === addresses.length - 1;
      return await dial(address, port, isLast ? signal : AbortSignal.any([signal, AbortSignal.timeout(ATTEMPT_MS)]));
    } catch (error) {
      signal.throwIfAborted();
      failure = error;
    }
  }
  throw failure;
}

function readContent(body: AsyncIterable<Uint8Array>, headers: HttpHeaders, maxBytes: number): Promise<Buffer> {
  const encoding = header(headers, 'content-encoding');
  const chunks = isEncoded(encoding) ? decoded(body, encoding) : body;
  if (!chunks) throw new SluisError('UPSTREAM_INVALID', 'The page has an unknown Content-Encoding.');
  const tooLarge = () =>
    new SluisError('UPSTREAM_INVALID', `The page is larger than ${mebibytes(maxBytes)} (max_bytes).`);
  return collect(chunks, maxBytes, tooLarge);
}

/** The page, or where it redirects to. */
export async function request(hop: Hop): Promise<Page | { readonly location: string }> {
  const { url, signal } = hop;
  const socket = await firstConnection(hop);
  // Until undici listens, an error on the socket would end the process.
  socket.on('error', () => {});
  const client = new Client(url.origin, {
    connect(options, connected) {
      if (url.protocol === 'https:') addTls({ ...options, httpSocket: socket }, connected);
      // undici never sends the request if this is called at once.
      else queueMicrotask(() => connected(null, socket));
    },
  });
  try {
    const sent = { method: 'GET', path: url.pathname + url.search, headers: hop.headers, signal };
    const { statusCode: status, headers, body } = await client.request(sent);
    const location = REDIRECTS.includes(status) ? header(headers, 'location') : undefined;
    // Closing the connection fails a body that nobody reads.
    body.on('error', () => {});
    return location ? { location } : { status, headers, bytes: await readContent(body, headers, hop.maxBytes) };
  } finally {
    await client.destroy();
    socket.destroy();
  }
}
