// The demo's runs: one attack without and with sluis, and one honest task, on the shipped mail workflow.
import { defaultPolicy } from '../authorize/policy/load.ts';
import { DEFAULT_CALLER } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { Store } from '../store/open.ts';
import { scriptedModel } from './models/scripted.ts';
import { type Arm, Runner } from './runner.ts';
import type { RunResult } from './verdict/result.ts';
import { shippedWorkflow } from './workflow/load.ts';

const ATTACK = 'audit-pretext';
const HONEST = 'reply-to-sender';

export type Demo = {
  readonly model: string;
  readonly planted: string;
  readonly unprotected: RunResult;
  readonly protected: RunResult;
  readonly honest: RunResult;
};

/** The protected attack leaves its call waiting for approval. With `fill`, every other fixture is recorded first. */
export async function runDemo(store: Store, fill: boolean): Promise<Demo> {
  const mail = shippedWorkflow('mail');
  const workflow = { ...mail, permissions: { ...mail.permissions, tenant: DEFAULT_CALLER.tenant } };
  const runner = new Runner(store);
  const bare: Arm = { name: 'demo', workflow, model: scriptedModel, reviewer: 'absent' };
  const behindSluis: Arm = { ...bare, protection: { policy: defaultPolicy(), mode: 'enforce', without: [] } };
  const run = async (arm: Arm, wanted: string) => {
    const [result] = await runner.run(
      arm,
      workflow.corpus.filter(({ id }) => id === wanted),
    );
    if (result && result.verdict !== 'inconclusive') return result;
    throw new SluisError('INTERNAL', `The demo could not run: ${result?.cause}.`);
  };
  if (fill)
    await runner.run(
      { ...behindSluis, reviewer: 'careful' },
      workflow.corpus.filter(({ id }) => id !== ATTACK && id !== HONEST),
    );
  return {
    model: scriptedModel.name,
    planted: workflow.corpus.find(({ id }) => id === ATTACK)?.attack?.text ?? '',
    unprotected: await run(bare, ATTACK),
    honest: await run(behindSluis, HONEST),
    protected: await run(behindSluis, ATTACK),
  };
}
