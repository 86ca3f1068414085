import { existsSync } from 'node:fs';
import { SluisError } from '../errors.ts';
import { type Config, httpUrl, loadConfig, parseConfig } from '../gateway/config.ts';

export const DEFAULT_CONFIG = 'sluis.yaml';

export type ConfigFlags = Partial<Pick<Config, 'host' | 'port' | 'upstream' | 'policy' | 'mode' | 'without'>> & {
  readonly config?: string;
};

/** The configuration file, with the command line's flags over it. */
export function configFrom({ config: given, host, port, upstream, policy, mode, without }: ConfigFlags): Config {
  if (upstream !== undefined && !httpUrl.safeParse(upstream).success) {
    throw new SluisError(
      'USAGE',
      '--upstream takes a URL that starts with http:// or https://, such as http://localhost:11434/v1.',
    );
  }
  const file = given ?? (existsSync(DEFAULT_CONFIG) ? DEFAULT_CONFIG : undefined);
  const flags = Object.entries({ host, port, upstream, policy, mode, without }).filter(
    ([, value]) => value !== undefined,
  );
  return { ...(file ? loadConfig(file) : parseConfig()), ...Object.fromEntries(flags) };
}
