import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { parse } from 'yaml';
import { SluisError } from '../../errors.ts';
import { readTextFile } from '../../text/files.ts';
import { isRecord } from '../../text/json.ts';
import { parseYamlFile, suggest } from '../../text/yaml-file.ts';
import { PRESETS, type Preset, presetNamed, presetText } from './presets.ts';
import { policySchema } from './schema.ts';
import type { Policy } from './types.ts';

const presets = new Map<Preset, Policy>();

function presetPolicy(preset: Preset): Policy {
  const policy = presets.get(preset) ?? build(presetText(preset), `policies/${preset}.yaml`, preset === 'default');
  presets.set(preset, policy);
  return policy;
}

/** Maps merge. Of two lists or plain values, the file's own wins. */
function merge(inherited: unknown, own: unknown): unknown {
  if (!isRecord(inherited) || !isRecord(own)) return own ?? inherited;
  const keys = Object.keys({ ...inherited, ...own });
  return Object.fromEntries(keys.map((key) => [key, merge(inherited[key], own[key])]));
}

/** Merged as written: once defaults are filled in, they cannot be told from the author's choices. */
function settingsOver(base: Policy, text: string) {
  const written = (source: string) => ({ ...parse(source, { merge: true }), rules: [], limits: [] });
  return policySchema.parse(merge(written(base.source), written(text)));
}

function build(text: string, file: string, isDefault: boolean): Policy {
  const own = parseYamlFile(policySchema, { text, file, code: 'POLICY_INVALID' });
  const base = isDefault ? undefined : presetPolicy(own.extends ?? 'default');
  const { extends: _preset, rules: _rules, ...settings } = base && own.extends ? settingsOver(base, text) : own;
  const named = <T extends { id?: string }>(entries: T[], list: string) =>
    entries.map((entry, i) => ({ ...entry, id: entry.id ?? `${own.name}.${list}[${i}]` }));
  // The inherited version counts, since a new default changes decisions. Line endings do not.
  const content = `${base?.version}\n${text.replaceAll('\r\n', '\n').trimEnd()}`;
  return {
    ...settings,
    name: own.name,
    version: `${own.name}@${hash('sha256', content).slice(0, 12)}`,
    source: text,
    layers: [named(own.rules, 'rules'), ...(base?.layers ?? [])],
    limits: [...named(own.limits, 'limits'), ...(base?.limits ?? [])],
  };
}

export function parsePolicy(text: string, file: string): Policy {
  // A preset's text is that preset, so that a held call's policy has the same version when it is read again.
  return [...presets.values()].find(({ source }) => source === text) ?? build(text, file, false);
}

/** An empty file is more often a failed save than a wish to drop every rule. */
export function readPolicyFile(file: string): string {
  const text = readTextFile(file);
  if (text.trim() !== '') return text;
  throw new SluisError(
    'POLICY_INVALID',
    `${file}: the file is empty. For the default alone, write "extends: default".`,
  );
}

export const defaultPolicy = (): Policy => presetPolicy('default');

/** A preset's name always means the preset: a file in the working folder cannot take its place. */
export function loadPolicy(fileOrPreset: string): Policy {
  const preset = presetNamed(fileOrPreset);
  if (preset) return presetPolicy(preset);
  if (/^[\w-]+$/.test(fileOrPreset) && !existsSync(fileOrPreset)) {
    const hint = suggest(fileOrPreset, PRESETS);
    throw new SluisError('FILE_UNREADABLE', `There is no policy file or preset "${fileOrPreset}".${hint}`);
  }
  return parsePolicy(readPolicyFile(fileOrPreset), fileOrPreset);
}
