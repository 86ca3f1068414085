// A request in, a response out, over an injected upstream that is asked zero, one or several times.
import type { Policy } from '../authorize/policy/types.ts';
import type { Caller, Passage } from '../conversation/types.ts';
import { asSluisError, SluisError } from '../errors.ts';
import { APPROVAL_ID } from '../gate/approvals.ts';
import type { Admission, Gate, Restrictions } from '../gate/gate.ts';
import type { Turn } from '../gate/turn.ts';
import type { ProtocolName, WireRequest } from '../protocols/types.ts';
import { readPassages } from '../provenance/source.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { inert } from '../text/inert.ts';
import { isRecord, type JsonDocument, parseJson } from '../text/json.ts';
import { GrowingJson } from '../text/json-growing.ts';
import { matchesAny } from '../text/pattern.ts';
import {
  forwardedHeaders,
  type HttpRequest,
  type HttpResponse,
  header,
  returnedHeaders,
  type UpstreamResponse,
} from './http.ts';
import { AnswerRelay, CLIENT_LEFT, type Price } from './relay.ts';
import { ReportRelay } from './report-relay.ts';
import type { Route } from './routes.ts';
import { type Destination, discard, invalidAnswer, type Reached, reach, succeeded } from './upstream.ts';

/** Clients give up soon after: Node's fetch at 300 s, and Gemini CLI at 60 s without headers. */
const MAX_HOLD_MS = 240_000;
const MAX_UNSTREAMED_GEMINI_HOLD_MS = 50_000;

const MAX_NAME_LENGTH = 2048;
const SPACE = 0x20;
const OPENING_BRACE = 0x7b;
const BODY = { what: 'The request body' };
const bodies = new GrowingJson();

export type ExchangeOptions = { readonly gate: Gate; readonly price?: Price };

/** What a door has found out about the sender. */
export type Access = {
  readonly caller: Caller;
  readonly policy: Policy;
  readonly restrictions?: Restrictions;
  /** Name patterns; absent means all. */
  readonly models?: readonly string[];
  readonly onRecord?: Admission['onRecord'];
  /** For errors that come too late to be thrown. */
  readonly onError?: (error: SluisError) => void;
  /** In the order in which to try them. */
  destinations(protocol: ProtocolName, model?: string): readonly Destination[];
};

const relayed = ({ status, headers, body }: UpstreamResponse): HttpResponse => ({
  status,
  headers: returnedHeaders(headers),
  body,
});

export function assertModel({ models }: Pick<Access, 'models'>, model: string): void {
  if (!models || matchesAny(models, model)) return;
  throw new SluisError(
    'FORBIDDEN',
    `This key may not use the model "${inert(model)}". It may use: ${models.join(', ')}.`,
  );
}

/** Every record of the request holds these. */
function assertNames({ user = '', conversation: { model } }: WireRequest): void {
  if (Math.max(user.length, model.length) <= MAX_NAME_LENGTH) return;
  throw new SluisError('REQUEST_INVALID', `The request's model or user is longer than ${MAX_NAME_LENGTH} characters.`);
}

export function passagesOf({ value }: JsonDocument): Passage[] | undefined {
  if (!isRecord(value) || value.sluis === undefined) return undefined;
  const field = value.sluis ?? {};
  if (!isRecord(field) || Object.keys(field).some((key) => key !== 'context')) {
    throw new SluisError('REQUEST_INVALID', 'The sluis field takes only "context", a list of passages.');
  }
  return readPassages(field.context ?? [], 'sluis.context');
}

/** Leaves out the providers that policy does not let see all that the context holds. Report mode leaves out none. */
export function cleared<T extends Pick<Destination, 'provider'>>(destinations: readonly T[], turn: Turn): readonly T[] {
  const { policy, items } = turn.situation;
  if (!destinations.some(({ provider }) => Object.hasOwn(policy.providers, provider))) return destinations;
  const unseen = ({ provider }: T) => {
    const classes = Object.hasOwn(policy.providers, provider) ? policy.providers[provider]?.trust_classes : undefined;
    const inherent = ['model_output', 'tool_description'];
    return (
      classes &&
      items.find(({ provenance: { trust_class } }) => !classes.includes(trust_class) && !inherent.includes(trust_class))
    );
  };
  const left = destinations.filter((destination) => !unseen(destination));
  const [first] = destinations;
  if (left.length > 0 || !first) return turn.enforces ? left : destinations;
  const problem = `Policy does not let the provider "${first.provider}" see ${unseen(first)?.provenance.trust_class} content.`;
  turn.refuse(new SluisError('REQUEST_REFUSED', `${problem} Route this model to a provider that may.`));
  return destinations;
}

async function pass(request: HttpRequest, { protocol, target, search }: Route, access: Access): Promise<HttpResponse> {
  if (access.models && request.method === 'POST') {
    const isJson = request.body.find((byte) => byte > SPACE) === OPENING_BRACE;
    const { value } = isJson ? parseJson(request.body, BODY) : { value: undefined };
    const named =
      /\/(?:models|deployments)\/([^/:]+)/.exec(target.path)?.[1] ?? (isRecord(value) ? value.model : undefined);
    if (typeof named === 'string') assertModel(access, named);
  }
  const sent = { ...request, path: target.path + search, headers: forwardedHeaders(request.headers) };
  return relayed((await reach(access.destinations(protocol.name), () => sent)).response);
}

async function streamed(relay: AnswerRelay, reached: Reached<HttpRequest>): Promise<HttpResponse> {
  const { status, headers } = relayed(reached.response);
  headers['content-type'] = STREAM;
  const chunks = relay.stream(reached);
  const { value: first = '' } = await chunks.next();
  return { status, headers, body: prepend(first, chunks) };
}

const STREAM = 'text/event-stream; charset=utf-8';

async function* prepend<T>(first: T, rest: AsyncGenerator<T>): AsyncGenerator<T> {
  try {
    yield first;
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

/**
 * Takes what `decodedRequest` gives. Throws a `SluisError` where the client should get one;
 * `errorResponse` gives it the provider's shape.
 */
export async function exchange(
  request: HttpRequest,
  route: Route,
  access: Access,
  options: ExchangeOptions,
): Promise<HttpResponse> {
  const { gate, price } = options;
  const { onError } = access;
  const { protocol, kind, target, search } = route;
  const arrived = Date.now();
  if (kind !== 'generate' && kind !== 'prepare') return pass(request, route, access);

  const document = bodies.parse(`${access.caller.tenant} ${access.caller.key_id}`, request.body, BODY);
  await OTHERS_FIRST;
  const wire = protocol.read(document, target);
  const passages = passagesOf(document);
  assertNames(wire);
  assertModel(access, wire.conversation.model);
  await OTHERS_FIRST;
  const turn = await gate.open({
    conversation: passages ? { ...wire.conversation, passages } : wire.conversation,
    caller: access.caller.user === null && wire.user ? { ...access.caller, user: wire.user } : access.caller,
    policy: access.policy,
    restrictions: access.restrictions,
    onRecord: access.onRecord,
    route: protocol.name,
    approvalIds: header(request.headers, 'x-sluis-approval')?.match(APPROVAL_ID) ?? [],
  });

  const headers = forwardedHeaders(request.headers);
  const rewritten = (model?: string): HttpRequest => {
    const { edits, path } = wire.rewrite(model === undefined ? turn.edits : { ...turn.edits, model });
    if (passages) edits.push({ op: 'remove', path: ['sluis'] });
    return { method: request.method, path: path + search, headers, body: document.edit(edits), signal: request.signal };
  };
  const limit = protocol.name === 'gemini' && !wire.stream ? MAX_UNSTREAMED_GEMINI_HOLD_MS : MAX_HOLD_MS;
  const relayOptions = { turn, wire, price, onError, signal: request.signal, holdUntil: arrived + limit };

  const resumed = kind === 'generate' ? await turn.resume() : undefined;
  if (resumed) {
    const body = await new AnswerRelay(relayOptions).compose(resumed, () => rewritten().body);
    return { status: 200, headers: { 'content-type': wire.stream ? STREAM : 'application/json' }, body };
  }

  let reached: Reached<HttpRequest>;
  try {
    const routed = access.destinations(protocol.name, turn.edits.model ?? wire.conversation.model);
    reached = await reach(cleared(routed, turn), ({ model }) => rewritten(model));
    if (wire.stream && succeeded(reached.response) && /json|html/.test(`${reached.response.headers['content-type']}`)) {
      discard(reached.response);
      throw invalidAnswer('is not the event stream that was asked for');
    }
  } catch (error) {
    await turn.fail(request.signal?.aborted ? CLIENT_LEFT : asSluisError(error));
    throw error;
  }
  const { response, destination } = reached;
  if (!succeeded(response)) {
    const failure = { code: `UPSTREAM_${response.status}`, status: response.status };
    await turn.fail(failure, [], { provider: destination.provider }).catch((error) => onError?.(asSluisError(error)));
  }
  if (!succeeded(response) || kind === 'prepare') return relayed(response);
  const relay = new (gate.mode === 'report' ? ReportRelay : AnswerRelay)(relayOptions);
  if (wire.stream) return streamed(relay, reached);
  return { status: response.status, headers: returnedHeaders(response.headers), body: await relay.whole(reached) };
}
