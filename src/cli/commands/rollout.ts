import { type Command, Option } from 'commander';
import type { StepResult } from '../../rollout/advance.ts';
import { listIncidents } from '../../rollout/incidents.ts';
import { listRollouts, nameOf, STAGES, type Stage } from '../../rollout/state.ts';
import { withdraw } from '../../rollout/withdraw.ts';
import { visibleLines } from '../../text/inert.ts';
import { commandActor, withStore } from '../open-store.ts';
import { configOption } from '../options.ts';
import { printJson } from '../print.ts';
import { defineIncidents } from './rollout-incidents.ts';
import { formatStatus, formatStep } from './rollout-output.ts';
import { type StoreFlags, storeCommand } from './store-output.ts';
import { pastTime } from './store-time.ts';

type AdvanceFlags = StoreFlags & { to?: Stage; accept?: boolean; since?: number; config?: string };

async function advance(file: string, flags: AdvanceFlags): Promise<void> {
  // The harness takes a while to load, and no other subcommand needs it.
  const [{ readManifest }, { advance: takeSteps }, { configFrom }, { BUILT_IN_PROVIDERS }] = await Promise.all([
    import('../../rollout/manifest.ts'),
    import('../../rollout/advance.ts'),
    import('../config.ts'),
    import('../../gateway/config.ts'),
  ]);
  const { data, json, to, accept, since = pastTime('7d'), config } = flags;
  const manifest = readManifest(file);
  const { bundle, record, target } = manifest;
  const providers = Object.keys({ ...BUILT_IN_PROVIDERS, ...configFrom({ config }).providers });
  const say = (text: string) => json || console.log(visibleLines(text));
  const steps: StepResult[] = [];
  await withStore({ data }, async (store) => {
    say(`${bundle.id} for ${nameOf(target)}: policy ${bundle.policy.version}, ${record.decision} (${record.evidence})`);
    if (record.restriction) say(`The decision restricts it: ${record.restriction.summary}`);
    for await (const step of takeSteps(store, manifest, { by: commandActor(), to, accept, since, providers })) {
      steps.push(step);
      say(formatStep(step, manifest.settings));
    }
  });
  if (steps.length === 0) say(`It has reached ${to ?? 'full'} already.`);
  if (json) printJson({ rollout: nameOf(target), bundle: bundle.id, policy_version: bundle.policy.version, steps });
  if (steps.some(({ taken }) => !taken)) process.exitCode = 1;
}

async function status(flags: StoreFlags): Promise<void> {
  const { rollouts, incidents } = await withStore(flags, async (store) => ({
    rollouts: await listRollouts(store),
    incidents: (await listIncidents(store)).items,
  }));
  if (flags.json) printJson({ rollouts, incidents });
  else console.log(formatStatus(rollouts, incidents));
}

async function takeOut(name: string | undefined, flags: StoreFlags): Promise<void> {
  const done = await withStore(flags, (store) => withdraw(store, name, commandActor()));
  if (flags.json) printJson(done);
  else console.log(`Withdrew ${done.bundle}. All traffic goes to ${done.restored ?? "the gateway's own policy"}.`);
}

export function define(command: Command): void {
  storeCommand(command, 'advance <bundle-file>', `take a bundle to its next stage: ${STAGES.join(', ')}`)
    .addOption(new Option('--to <stage>', 'take every step up to this stage').choices(STAGES))
    .option('--accept', 'go on despite loosened decisions, alerts, or a stage that saw no traffic')
    .option('--since <when>', 'replay the traffic from this time: a span, or a UTC date (default: 7d)', pastTime)
    .addOption(configOption())
    .action(advance);
  storeCommand(command, 'status', 'show the stages, alerts and incidents').action(status);
  storeCommand(command, 'withdraw [rollout]', 'take the newest bundle out, with no incident').action(takeOut);
  defineIncidents(command);
}
