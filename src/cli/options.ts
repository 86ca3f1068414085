// Options that several commands share, so that they are spelled and explained alike.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { LAYERS, type Layer } from '../conversation/types.ts';

export const jsonOption = (): Option => new Option('--json', 'print JSON');

export const dataOption = (): Option =>
  new Option('--data <dir>', 'the folder with the store and the master key').env('SLUIS_DATA').default('.sluis');

export const configOption = (): Option =>
  new Option('--config <file>', 'the configuration (default: sluis.yaml, if there is one)').env('SLUIS_CONFIG');

export const policyOption = (): Option => new Option('--policy <file>', 'a policy file, or the name of a preset');

export const modeOption = (): Option =>
  new Option('--mode <mode>', 'report decides and records, but changes nothing').choices(['enforce', 'report']);

export const withoutOption = (): Option =>
  new Option('--without <layer>', `remove a layer, for ablations: ${LAYERS.join(', ')}`).argParser(
    (name, earlier: Layer[] = []) => {
      const layer = LAYERS.find((known) => known === name);
      if (!layer) throw new InvalidArgumentError(`The layers are ${LAYERS.join(', ')}.`);
      return [...earlier, layer];
    },
  );

/** For the commands that run a gate until they are stopped. */
export const withGateOptions = (command: Command): Command =>
  command
    .addOption(dataOption())
    .addOption(configOption())
    .addOption(policyOption())
    .addOption(modeOption())
    .addOption(withoutOption())
    .option('--json', 'log JSON lines');

export const wholeNumber =
  (least: number, most = Number.MAX_SAFE_INTEGER) =>
  (text: string): number => {
    const number = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= most) return number;
    const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
