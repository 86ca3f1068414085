// JSON-RPC as the proxy handles it: loosely typed, since it relays what it does not know.
import {
  CLIENT_CAPABILITIES_META_KEY,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isJSONRPCErrorResponse,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  PARSE_ERROR,
  PROTOCOL_VERSION_META_KEY,
} from '@modelcontextprotocol/server';
import { messageOf, type SluisError } from '../../errors.ts';
import { foldCase, isRecord, parseJson } from '../../text/json.ts';
import { shieldNumbers } from './numbers.ts';

export type Fields = Record<string, unknown>;
export type Fault = { readonly code: number; readonly message: string; readonly data?: unknown };
export type Reply = { readonly result: Fields } | { readonly error: Fault };
/** A request or a notification, without its id. */
export type Notice = { readonly method: string; readonly params?: Fields };

/** The SDK's own limit for a line. */
export const MAX_MESSAGE_BYTES = 10 * 2 ** 20;
export const TOO_LARGE = 'a message of more than 10 MiB';

const READ_PARAMS = ['name', 'arguments', 'uri', 'ref', 'taskId', '_meta', 'requestState', 'inputResponses'];

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const metaOf = (params: Fields | undefined): Fields => fieldsOf(params?._meta);
export const resultOf = (reply: Reply): Fields => ('result' in reply ? reply.result : {});
export const replyOf = (response: Reply): Reply =>
  'result' in response ? { result: response.result } : { error: response.error };

/** From the 2026 revision on, each request names its version. */
export const isModern = (params: Fields | undefined): boolean => PROTOCOL_VERSION_META_KEY in metaOf(params);

/** What a request of our own must repeat from the client's. */
export function envelopeOf(params: Fields | undefined): Fields {
  const meta = metaOf(params);
  const keys = [PROTOCOL_VERSION_META_KEY, CLIENT_CAPABILITIES_META_KEY];
  return isModern(params) ? { _meta: Object.fromEntries(keys.map((key) => [key, meta[key]])) } : {};
}

export const fault = (code: number, message: string, data?: unknown): { error: Fault } => ({
  error: { code, message: `[sluis] ${message}`, data },
});

export const faultOf = ({ code, status, message }: SluisError): { error: Fault } =>
  fault(status < 500 ? INVALID_REQUEST : INTERNAL_ERROR, message, { code });

export const complete = (params: Fields | undefined, result: Fields): Reply => ({
  result: isModern(params) ? { resultType: 'complete', ...result } : result,
});

/** Clients show this to the model, and accept it whatever the tool's output schema. */
export const toolError = (params: Fields | undefined, text: string, facts?: unknown): Reply =>
  complete(params, {
    content: [{ type: 'text', text }],
    isError: true,
    ...(facts !== undefined && { _meta: { 'sluis/withheld': facts } }),
  });

/** Some decoders take `Name` for `name`, and would run something else than was judged. */
const hasCaseTwin = (params: Fields): boolean =>
  Object.keys(params).some((key) => READ_PARAMS.some((read) => key !== read && foldCase(key) === foldCase(read)));

const isMessage = (value: unknown): value is JSONRPCMessage =>
  isJSONRPCRequest(value) ||
  isJSONRPCNotification(value) ||
  isJSONRPCResultResponse(value) ||
  isJSONRPCErrorResponse(value);

export type Refusal = { readonly jsonrpc: '2.0'; readonly id?: string | number; readonly error: Fault };

export function refusal(message: unknown, code: number, problem: string): Refusal {
  const { id, method } = fieldsOf(message);
  const known = method !== undefined && (typeof id === 'string' || typeof id === 'number');
  return { jsonrpc: '2.0', id: known ? id : undefined, ...fault(code, problem) };
}

function looselyParsed(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}

/** Reads what a client sent. Whatever two parsers could read differently is refused. */
export function readClientMessage(bytes: Buffer): { message: JSONRPCMessage } | { refused: Refusal } {
  let value: unknown;
  const refuse = (problem: string, code = INVALID_REQUEST) => ({ refused: refusal(value, code, problem) });
  try {
    ({ value } = parseJson(shieldNumbers(bytes), { what: 'The message' }));
  } catch (error) {
    // The id lets the client end its request at once.
    value = looselyParsed(bytes);
    return refuse(messageOf(error), value === undefined ? PARSE_ERROR : INVALID_REQUEST);
  }
  if (Array.isArray(value)) return refuse('Batches are not supported. Send each message by itself.');
  if (!isMessage(value)) return refuse('This is not a JSON-RPC 2.0 message.');
  if (!('method' in value)) return { message: value };
  if (!('id' in value) && !value.method.startsWith('notifications/')) return refuse('A request needs an id.');
  return hasCaseTwin(fieldsOf(value.params)) ? refuse('A parameter is spelled in the wrong case.') : { message: value };
}
