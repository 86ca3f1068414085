import { loadPolicy } from '../../authorize/policy/load.ts';
import { PRESETS } from '../../authorize/policy/presets.ts';
import { SluisError } from '../../errors.ts';
import { suggest } from '../../text/yaml-file.ts';
import { configFrom } from '../config.ts';

/** A key with a policy that the gateway does not know would be refused at its first request. */
export function checkPolicyName(name: string, configFile: string | undefined): void {
  const { policy, policies } = configFrom({ config: configFile });
  const known = [...PRESETS, ...Object.keys(policies)];
  if (known.includes(name) || (policy !== undefined && loadPolicy(policy).name === name)) return;
  throw new SluisError(
    'USAGE',
    `--policy "${name}" is neither a preset nor a name under policies in the configuration.${suggest(name, known)} ` +
      "If the gateway's configuration is elsewhere, give it with --config.",
  );
}
