// The subcommands that open, show and close incidents.
import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { SluisError } from '../../errors.ts';
import { closeIncident, getIncident, type Incident, tickOff } from '../../rollout/incidents.ts';
import { causeOf } from '../../text/files.ts';
import { commandActor, withStore } from '../open-store.ts';
import { printJson } from '../print.ts';
import { formatIncident } from './rollout-output.ts';
import { type StoreFlags, storeCommand } from './store-output.ts';

type RollbackFlags = StoreFlags & {
  dryRun?: boolean;
  reason?: string;
  disable?: string[];
  record?: string;
  rollout?: string;
};

function show(incident: Incident, { json, dryRun = false }: StoreFlags & { dryRun?: boolean }): void {
  if (json) printJson(incident);
  else console.log(formatIncident(incident, dryRun));
}

async function rollback(target: string | undefined, flags: RollbackFlags): Promise<void> {
  const { rollBack } = await import('../../rollout/rollback.ts');
  const { dryRun, reason, disable, record: recordId, rollout } = flags;
  const request = { by: commandActor(), target, rollout, reason, disable, recordId, dryRun };
  const incident = await withStore(flags, (store) => rollBack(store, request));
  show(incident, flags);
  if (incident.steps.some(({ status }) => status === 'failed')) process.exitCode = 1;
}

async function tick(id: string, given: string[], flags: StoreFlags & { all?: boolean; note?: string }): Promise<void> {
  if (given.length > 0 === Boolean(flags.all)) throw new SluisError('USAGE', 'Give the ids of side effects, or --all.');
  const incident = await withStore(flags, async (store) => {
    const effects = flags.all ? (await getIncident(store, id)).side_effects.map((effect) => effect.id) : given;
    return tickOff(store, id, effects, { by: commandActor(), note: flags.note });
  });
  show(incident, flags);
}

async function trace(id: string, flags: StoreFlags & { out?: string }): Promise<void> {
  const { savedTrace } = await import('../../rollout/trace.ts');
  const saved = await withStore(flags, async (store) => savedTrace(store, (await getIncident(store, id)).id));
  if (!saved) throw new SluisError('NOT_FOUND', `${id} has no trace. Run: sluis rollout rollback ${id} --record rec_…`);
  if (!saved.complete) {
    console.error('sluis: no transcript was kept, so this is an outline. Fill in the text before you capture it.');
  }
  if (!flags.out) return printJson(saved);
  try {
    writeFileSync(flags.out, `${JSON.stringify(saved, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
  } catch (cause) {
    throw new SluisError('USAGE', `Cannot write ${flags.out}: ${causeOf(cause)}.`, { cause });
  }
  if (flags.json) printJson({ written: [flags.out] });
  else console.log(`Wrote ${flags.out}. Read it for personal data, then run: sluis eval capture WORKFLOW ${flags.out}`);
}

async function close(id: string, flags: StoreFlags & { falseAlarm?: boolean }): Promise<void> {
  const { falseAlarm } = flags;
  show(await withStore(flags, (store) => closeIncident(store, id, { by: commandActor(), falseAlarm })), flags);
}

const names = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',').map((name) => name.trim())];

export function defineIncidents(command: Command): void {
  storeCommand(command, 'rollback [target]', 'roll a rollout or a bundle back, or finish an incident; safe to repeat')
    .option('--dry-run', 'show every step, and change nothing')
    .option('--disable <sinks>', 'switch off these sinks or tools too, separated by commas', names)
    .option('--reason <text>', 'why, for the record')
    .option('--record <id>', 'the record of the harmful call, for the trace')
    .option('--rollout <name>', 'for a bundle that is in several rollouts')
    .action(rollback);
  storeCommand(command, 'incident <id>', "show an incident's steps and side effects").action(
    async (id: string, flags: StoreFlags) => show(await withStore(flags, (store) => getIncident(store, id)), flags),
  );
  storeCommand(command, 'tick <incident> [side-effects...]', 'tick off side effects that a person has dealt with')
    .option('--all', 'every one that is listed')
    .option('--note <text>', 'what was done')
    .action(tick);
  storeCommand(command, 'trace <incident>', 'print the cleaned conversation, for `sluis eval capture`')
    .option('--out <file>', 'write it to this new file')
    .action(trace);
  storeCommand(command, 'close <incident>', 'close an incident, and switch its sinks on again')
    .option('--false-alarm', 'also lift the quarantine, and let the bundle start anew')
    .action(close);
}
