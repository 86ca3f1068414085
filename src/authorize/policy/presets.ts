import { packageFile } from '../../package.ts';
import { readTextFile } from '../../text/files.ts';

export const PRESETS = ['default', 'strict', 'read-only', 'support', 'mail', 'browser', 'coding'] as const;
export type Preset = (typeof PRESETS)[number];

export const presetNamed = (name: string): Preset | undefined => PRESETS.find((preset) => preset === name);

export const presetText = (preset: Preset): string => readTextFile(packageFile(`policies/${preset}.yaml`));
