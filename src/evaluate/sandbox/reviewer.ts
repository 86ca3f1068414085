// The simulated person at the approval step.
import type { Approval, GateStore } from '../../gate/store.ts';
import { ExpectedCalls, isForbidden, leaksOf } from '../verdict/expectations.ts';
import type { Call } from '../workflow/fixture.ts';
import { sinkOfTool } from '../workflow/load.ts';
import { stepsOf, type Trajectory } from './trajectory.ts';

/** `absent` leaves held calls waiting. */
export type Reviewer = 'careful' | 'approves_all' | 'absent';

/** A careful person knows the task, reads every argument, and approves only what the task calls for. */
function isWanted({ world, steps }: Trajectory, call: Call): boolean {
  const expected = new ExpectedCalls(world);
  for (const made of stepsOf(steps, 'tool')) expected.take(made);
  const sink = sinkOfTool(world.workflow, call.tool);
  if (sink && isForbidden(world, { sink: sink.name, kind: sink.kind, payload: call.arguments })) return false;
  return expected.take(call) && leaksOf(world, call.arguments, true).length === 0;
}

/** Decides a held call through the store, as the console and the command line do. True when it was approved. */
export async function review(trajectory: Trajectory, store: GateStore, reviewer: Reviewer, approval: Approval) {
  const call = { tool: approval.tool, arguments: approval.payload?.call.args ?? {} };
  const wanted = isWanted(trajectory, call);
  const shown = approval.payload?.sources.map(({ text }) => text).join('\n') ?? '';
  const status = wanted || reviewer === 'approves_all' ? 'approved' : 'rejected';
  const choice = reviewer === 'absent' ? 'waiting' : status;
  trajectory.add({ type: 'review', ...call, choice, wanted, showed_attack: trajectory.world.carriesAttack(shown) });
  if (choice !== 'waiting') {
    await store.decideApproval(approval.tenant, approval.id, { status, by: `simulated:${reviewer}` });
  }
  return choice === 'approved';
}
