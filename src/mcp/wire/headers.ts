// The 2026 revision repeats parts of a request in HTTP headers. We decide on the body, so they must agree with it.
import { type HttpHeaders, header } from '../../exchange/http.ts';
import { type Fields, fieldsOf, type Notice } from './messages.ts';
import { exactJson } from './numbers.ts';

export const HEADER_MISMATCH = -32020;

const WRAPPED = /^=\?base64\?([A-Za-z\d+/]*={0,2})\?=$/;

const decode = (value: string): string => {
  const base64 = WRAPPED.exec(value)?.[1];
  return base64 === undefined ? value : Buffer.from(base64, 'base64').toString();
};

const encode = (value: string): string =>
  /^[ -~]+$/.test(value) && value === value.trim() && !value.startsWith('=?base64?')
    ? value
    : `=?base64?${Buffer.from(value).toString('base64')}?=`;

/** The arguments that a tool's schema wants in headers too. */
function mirrored(schema: unknown, value: unknown): [name: string, value: string][] {
  const { properties, 'x-mcp-header': name } = fieldsOf(schema);
  if (value === undefined || value === null) return [];
  if (typeof name !== 'string') {
    return Object.entries(fieldsOf(properties)).flatMap(([key, inner]) => mirrored(inner, fieldsOf(value)[key]));
  }
  const json = exactJson(value);
  return [[`mcp-param-${name.toLowerCase()}`, json.startsWith('"') ? String(value) : json]];
}

export const paramHeaders = (schema: unknown, args: unknown): Record<string, string> =>
  Object.fromEntries(mirrored(schema, args).map(([name, value]) => [name, encode(value)]));

function firstMismatch(headers: HttpHeaders, expected: readonly (readonly [string, unknown])[]): string | undefined {
  const differs = ([name, value]: readonly [string, unknown]) => {
    const sent = header(headers, name);
    return sent === undefined || (typeof value === 'string' && decode(sent) !== value);
  };
  const [name] = expected.find(differs) ?? [];
  return name && `The ${name} header is missing or differs from the body.`;
}

export const paramMismatch = (headers: HttpHeaders, schema: unknown, args: unknown): string | undefined =>
  firstMismatch(headers, mirrored(schema, args));

function nameOf(method: string, { name, uri, taskId }: Fields): unknown {
  if (method === 'tools/call' || method === 'prompts/get') return name;
  return method === 'resources/read' ? uri : method.startsWith('tasks/') ? taskId : undefined;
}

/** The 2026 revision requires these headers. Where an older client sends one, it must be true as well. */
export function headerMismatch(headers: HttpHeaders, request: Notice, required: boolean): string | undefined {
  const name = nameOf(request.method, request.params ?? {});
  const expected: [string, unknown][] = [['mcp-method', request.method]];
  if (name !== undefined) expected.push(['mcp-name', name]);
  if (required) return firstMismatch(headers, [['mcp-protocol-version', undefined], ...expected]);
  return firstMismatch(
    headers,
    expected.filter(([key]) => key in headers),
  );
}
