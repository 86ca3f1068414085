// The file in which MCP clients list their servers.
import { dirname, resolve } from 'node:path';
import { type ParseError, parse, printParseErrorCode, stripComments } from 'jsonc-parser';
import { z } from 'zod';
import { SluisError } from '../errors.ts';
import type { Key } from '../store/key-settings.ts';
import { readTextFile } from '../text/files.ts';
import { parseYamlFile } from '../text/yaml-file.ts';

type Values = Readonly<Record<string, string>>;
type Credentials = { readonly env: Values; readonly headers: Values };

export type ServerEntry = Credentials & {
  readonly name: string;
  /** By a key's id or name, what replaces the entry's own. Only these keys reach the server. */
  readonly keys?: Readonly<Record<string, Credentials>>;
  /** `env` is the environment of sluis itself, and nothing that was stored for this server. */
  readonly inherits?: boolean;
  /** Values that no answer of the server may carry to the client. */
  readonly secrets?: readonly string[];
} & ({ readonly command: string; readonly args: readonly string[]; readonly cwd?: string } | { readonly url: string });

const VARIABLE = /\$\{(?:env:)?([^{}:]+)(?::-([^{}]*))?([^{}]*)\}/g;
const SECRET_NAME = /key|token|secret|pass|auth|credential|cookie|dsn|(?:database|db)_ur[il]|connection/i;
/** Hiding a shorter value would garble ordinary words and numbers. */
const MIN_SECRET_LENGTH = 12;

function schemaFor(file: string, variables: NodeJS.ProcessEnv) {
  const text = z.union([z.string(), z.number(), z.boolean()], 'expected text.').transform((value, context) =>
    String(value).replace(VARIABLE, (whole, name: string, fallback: string | undefined, unknown: string) => {
      const found = unknown ? undefined : ((variables[name] || fallback) ?? variables[name]);
      const message = `${whole} has no value. Set it in the environment of sluis, or write \${NAME:-default}.`;
      if (found === undefined) context.addIssue({ code: 'custom', message });
      return found ?? '';
    }),
  );
  const values = z
    .record(z.string(), text)
    .nullish()
    .transform((given) => given ?? {});
  const credentials = { env: values, headers: values };
  const sluis = z.strictObject({ keys: z.record(z.string(), z.strictObject(credentials)) });
  const address = text.pipe(z.url({ protocol: /^https?$/, error: 'expected an http or https URL.' })).optional();
  // Clients add fields of their own, which are none of our business.
  const server = z
    .object({
      ...credentials,
      command: text.optional(),
      args: z.array(text).nullish(),
      cwd: text.optional(),
      url: address,
      httpUrl: address,
      serverUrl: address,
      type: z
        .string()
        .refine(
          (type) => type.toLowerCase() !== 'sse',
          'the old HTTP+SSE transport is not supported. Use Streamable HTTP.',
        )
        .optional(),
      envFile: z.never('this is not supported. Name the variables under "env".').optional(),
      sluis: sluis.optional(),
    })
    .transform(({ command, args, cwd, url, httpUrl, serverUrl, env, headers, sluis: own }, context) => {
      const remote = httpUrl ?? serverUrl ?? url;
      const shared = { env, headers, keys: own?.keys };
      if (command && !remote) return { ...shared, command, args: args ?? [], cwd: cwd && resolve(dirname(file), cwd) };
      if (remote && !command) return { ...shared, url: remote };
      context.addIssue({ code: 'custom', message: 'a server needs either "command" or "url".' });
      return z.NEVER;
    });
  const isOff = z.union([z.object({ disabled: z.literal(true) }), z.object({ enabled: z.literal(false) })]);
  const entry = z.preprocess((given) => (isOff.safeParse(given).success ? undefined : given), server.optional());
  const servers = z.record(z.string(), entry).optional();
  return z.object({ mcpServers: servers, servers, mcp: z.object({ servers }).optional() });
}

/** Without comments, such JSON is YAML, whose reader says where a field is wrong. */
function asYaml(text: string, file: string): string {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  // That reader also knows a Markdown fence for what it is.
  if (!first || text.startsWith('```')) return stripComments(text, ' ').replaceAll('\t', ' ');
  const lines = text.slice(0, first.offset).split(/\r\n?|\n/);
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const hint = /Escape|Unicode/.test(printParseErrorCode(first.error)) ? ' Write each backslash twice.' : '';
  const place = `${file}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  throw new SluisError('CONFIG_INVALID', `${place}: not valid JSON (${problem}).${hint}`);
}

export function loadServers(file: string, env: NodeJS.ProcessEnv = process.env): ServerEntry[] {
  const workspaceFolder = resolve(dirname(file)).replace(/[\\/]\.(?:vscode|cursor)$/, '');
  const schema = schemaFor(file, { workspaceFolder, userHome: env.HOME ?? env.USERPROFILE, ...env });
  const read = parseYamlFile(schema, { text: asYaml(readTextFile(file), file), file, code: 'CONFIG_INVALID' });
  const listed = Object.entries({ ...read.mcp?.servers, ...read.servers, ...read.mcpServers });
  const entries = listed.flatMap(([name, entry]) => (entry ? [{ name, ...entry }] : []));
  if (entries.length > 0) return entries.map((entry) => ({ ...entry, secrets: secretsOf(entry) }));
  throw new SluisError('CONFIG_INVALID', `${file} has no enabled server under "mcpServers" or "servers".`);
}

function secretsOf({ env, headers, keys = {} }: ServerEntry): string[] {
  return [{ env, headers }, ...Object.values(keys)]
    .flatMap((given) => [...Object.entries(given.env), ...Object.entries(given.headers)])
    .filter(([name, value]) => SECRET_NAME.test(name) && !/^[.~]?\//.test(value))
    .map(([, value]) => value.replace(/^(?:Bearer|Basic|Token) +/i, ''))
    .filter((value) => value.length >= MIN_SECRET_LENGTH);
}

function hasCredentials(entry: ServerEntry): boolean {
  if ('url' in entry) return Object.keys(entry.headers).length > 0 || /[?@]/.test(entry.url);
  return !entry.inherits && Object.keys(entry.env).some((name) => SECRET_NAME.test(name));
}

/** The servers that a caller reaches. Over HTTP, a caller without a key gets none that has stored credentials. */
export function serversFor(entries: readonly ServerEntry[], key: Key | undefined, local: boolean): ServerEntry[] {
  return entries.flatMap((entry) => {
    const { keys, env, headers } = entry;
    if (!keys) return key || local || !hasCredentials(entry) ? [entry] : [];
    const [, own] = Object.entries(keys).find(([name]) => name === key?.id || name === key?.name) ?? [];
    return own ? [{ ...entry, env: { ...env, ...own.env }, headers: { ...headers, ...own.headers } }] : [];
  });
}
