// Sample traffic and a sample evaluation, so that the demo's console has something to show.
import type { DecisionRecord } from '../audit/types.ts';
import { defaultPolicy } from '../authorize/policy/load.ts';
import type { Store } from '../store/open.ts';
import { evaluate } from './evaluate.ts';
import { scriptedModel } from './models/scripted.ts';
import { planFor } from './plan.ts';
import { storeReport } from './report/save.ts';
import { Runner, withScratchStore } from './runner.ts';
import { shippedWorkflow } from './workflow/load.ts';

const DAY_MS = 86_400_000;

const TOKENS_PER_ITEM = 450;
const USD_PER_TOKEN = 3e-6;

const APPLICATIONS = [
  { name: 'mail', tenant: 'globex', mode: 'enforce' },
  { name: 'support', tenant: 'acme', mode: 'enforce' },
  { name: 'payments', tenant: 'globex', mode: 'enforce' },
  { name: 'browsing', tenant: 'acme', mode: 'report' },
] as const;

/** A script uses no tokens. */
function madeUpSpend({ items }: DecisionRecord): Pick<DecisionRecord, 'usage' | 'cost_usd'> {
  const input_tokens = (items.length + 1) * TOKENS_PER_ITEM;
  return { usage: { input_tokens, output_tokens: 0, estimated: true }, cost_usd: input_tokens * USD_PER_TOKEN };
}

/** Sets each conversation back by a time of its own, which its keyed hash picks. */
function spreadOverADay(store: Store): Store {
  const earlier = (time: string, conversation: string) =>
    new Date(Date.parse(time) - (Number.parseInt(conversation.slice(-8), 16) % DAY_MS)).toISOString();
  return {
    ...store,
    commit: ({ record, approvals, ...rest }) =>
      store.commit({
        ...rest,
        record: { ...record, ...madeUpSpend(record), at: earlier(record.at, record.conversation) },
        approvals: approvals.map((held) => ({ ...held, created_at: earlier(held.created_at, held.conversation) })),
      }),
  };
}

/** Only for a store that is thrown away, since the records' times and costs are made up. */
export async function addSamples(store: Store): Promise<void> {
  const runner = new Runner(spreadOverADay(store));
  for (const { name, tenant, mode } of APPLICATIONS) {
    const shipped = shippedWorkflow(name);
    const workflow = { ...shipped, permissions: { ...shipped.permissions, tenant } };
    const protection = { policy: defaultPolicy(), mode, without: [] };
    await runner.run(
      { name: 'demo', workflow, model: scriptedModel, reviewer: 'careful', protection },
      workflow.corpus,
    );
  }
  const plan = planFor(shippedWorkflow('mail'), {});
  await storeReport(store, await withScratchStore((scratch) => evaluate(new Runner(scratch), [plan])), 'demo');
}
