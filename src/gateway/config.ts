// The configuration file. Every field is optional, and secrets come from the environment.
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { consoleSection } from '../admin/config.ts';
import { PERMANENT } from '../audit/action.ts';
import { presetNamed } from '../authorize/policy/presets.ts';
import { LAYERS } from '../conversation/types.ts';
import { MAX_BODY_BYTES } from '../exchange/encoding.ts';
import { readTextFile } from '../text/files.ts';
import { parseYamlFile, suggest } from '../text/yaml-file.ts';
import { webhooksSchema } from '../webhooks/config.ts';

export const httpUrl = z.url({ protocol: /^https?$/, error: 'expected a URL that starts with http:// or https://.' });
const seconds = z.number().positive().max(86_400);
const perMillion = z.number().nonnegative();

const retentionDays = z
  .record(z.string(), z.number().positive())
  .refine((days) => !(PERMANENT in days), `the class "${PERMANENT}" is never pruned.`);

const provider = z.strictObject({
  url: httpUrl.optional(),
  formats: z
    .array(z.enum(['chat', 'responses', 'anthropic', 'gemini']))
    .min(1)
    .optional(),
  api_key_env: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, 'expected the name of an environment variable, not the key itself.')
    .optional(),
  /** For a provider that wants the key in a header of its own, such as Azure's `api-key`. */
  api_key_header: z.string().toLowerCase().optional(),
  timeout: seconds.optional(),
});

export const BUILT_IN_PROVIDERS: Readonly<Record<string, z.infer<typeof provider>>> = {
  openai: { formats: ['chat', 'responses'], api_key_env: 'OPENAI_API_KEY' },
  anthropic: { formats: ['anthropic'], api_key_env: 'ANTHROPIC_API_KEY' },
  gemini: { formats: ['gemini'], api_key_env: 'GEMINI_API_KEY' },
};

const step = z.strictObject({ provider: z.string(), model: z.string().optional() });

/** By name pattern, the providers to try in order. */
export const modelRoutes = z.record(z.string(), z.array(step).min(1));
export type ModelRoutes = z.infer<typeof modelRoutes>;

const fields = z.strictObject({
  host: z.string().default('127.0.0.1'),
  port: z.int().min(0).max(65_535).default(8787),
  /** The address at which people reach this gateway, for review links. */
  public_url: httpUrl.optional(),
  tls: z.strictObject({ cert: z.string(), key: z.string() }).optional(),
  console: consoleSection,
  mode: z.enum(['enforce', 'report']).default('enforce'),
  without: z.array(z.enum(LAYERS)).default([]),
  policy: z.string().optional(),
  policies: z.record(z.string(), z.string()).default({}),
  upstream: httpUrl.optional(),
  providers: z.record(z.string(), provider).default({}),
  models: modelRoutes.default({}),
  /** Whether a client may bring its own provider key. Absent means only while listening on loopback. */
  pass_through: z.boolean().optional(),
  pass_routes: z.array(z.enum(['files', 'audio', 'images'])).default([]),
  /** Dollars per million tokens, by model name pattern. */
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: perMillion,
        output: perMillion,
        cache_read: perMillion.optional(),
        cache_write: perMillion.optional(),
      }),
    )
    .default({}),
  /** Days to keep each retention class. Any other is kept for good. */
  audit: z.strictObject({ retention_days: retentionDays.default({}) }).prefault({}),
  timeouts: z
    .strictObject({
      first_byte: seconds.default(600),
      idle: seconds.default(300),
      client: seconds.default(60),
      drain: seconds.default(25),
    })
    .prefault({}),
  webhooks: webhooksSchema,
  limits: z
    .strictObject({
      body_mb: z
        .number()
        .positive()
        .max(256)
        .default(MAX_BODY_BYTES / 2 ** 20),
      in_flight_mb: z.number().positive().default(256),
    })
    .prefault({}),
});

const schema = fields.superRefine(({ providers, models }, context) => {
  const known = Object.keys({ ...BUILT_IN_PROVIDERS, ...providers });
  const problem = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
  for (const [name, { url }] of Object.entries(providers)) {
    if (!url && !Object.hasOwn(BUILT_IN_PROVIDERS, name))
      problem(['providers', name], 'a provider of your own needs a url.');
  }
  for (const [name, steps] of Object.entries(models)) {
    for (const [i, { provider: used }] of steps.entries()) {
      if (!known.includes(used))
        problem(['models', name, i, 'provider'], `there is no provider "${used}".${suggest(used, known)}`);
    }
  }
});

export type Config = z.output<typeof schema>;
export type ConfigInput = z.input<typeof schema>;

/** Checks settings that a program gives, and fills in the defaults. */
export const parseConfig = (input: ConfigInput = {}): Config =>
  parseYamlFile(schema, { text: JSON.stringify(input), file: 'configuration', code: 'CONFIG_INVALID' });

/** Paths in the file are relative to it. */
export function loadConfig(file: string): Config {
  const config = parseYamlFile(schema, { text: readTextFile(file), file, code: 'CONFIG_INVALID' });
  const beside = (path: string) => resolve(dirname(file), path);
  const locate = (policy: string) => (presetNamed(policy) ? policy : beside(policy));
  const tls = config.tls && { cert: beside(config.tls.cert), key: beside(config.tls.key) };
  const policies = Object.entries(config.policies).map(([name, policy]) => [name, locate(policy)]);
  return { ...config, tls, policy: config.policy && locate(config.policy), policies: Object.fromEntries(policies) };
}
