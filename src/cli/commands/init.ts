import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { SluisError } from '../../errors.ts';
import { causeOf } from '../../text/files.ts';
import { jsonOption } from '../options.ts';
import { printJson } from '../print.ts';

const FILES = {
  'sluis.yaml': `# \`sluis serve\` reads this file. Every setting is optional; docs/configuration.md lists them all.
policy: policy.yaml

# \`report\` decides and records, but stops nothing.
mode: enforce

# Where requests go. Without it, each format goes to its own provider.
# upstream: http://localhost:11434/v1

# Clients with a sluis key (\`sluis keys create\`) spend the credentials in this environment:
# OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY, or the variable that a provider names.
# providers:
#   backup: { url: "https://llm.example.com/v1", api_key_env: BACKUP_API_KEY }

# An alias, with the providers to try in order.
# models:
#   fast:
#     - { provider: openai, model: gpt-4o-mini }
#     - { provider: backup, model: small }
`,
  'policy.yaml': `# The built-in default (\`sluis policy show\`) decides every call that no rule here matches.
# A running gateway reloads this file. \`sluis policy suggest\` drafts more from recorded traffic.
name: main

# Correct what sluis infers from a tool's name and schema.
# tools:
#   crm.lookup: { impact: read, trusted_fields: [email] }

# rules:
#   - when: context.untrusted
#     deny: [api_keys.create]
#     require_confirmation: [crm.update]
`,
};

function init(folder: string, { json }: { readonly json?: boolean }): void {
  const files = Object.entries(FILES).map(([name, text]) => ({ path: join(folder, name), text }));
  const existing = files.find(({ path }) => existsSync(path));
  if (existing)
    throw new SluisError(
      'CONFLICT',
      `${existing.path} exists already, and nothing was written. Move it, or name another folder.`,
    );
  try {
    mkdirSync(folder, { recursive: true });
    for (const { path, text } of files) writeFileSync(path, text, { flag: 'wx' });
  } catch (cause) {
    throw new SluisError('USAGE', `Cannot write to ${folder}: ${causeOf(cause)}.`, { cause });
  }
  const written = files.map(({ path }) => path);
  if (json) printJson({ written });
  else console.log(`Wrote ${written.join(' and ')}. Start the gateway in that folder with: sluis serve`);
}

export function define(command: Command): void {
  command.argument('[folder]', 'where to write', '.').addOption(jsonOption()).action(init);
}
