// Models that need no key: the worst case, and a replay of an earlier run.
import type { Conversation } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { mapValues } from '../collections.ts';
import { problem } from '../sandbox/listener.ts';
import { type Trajectory, textOf } from '../sandbox/trajectory.ts';
import { mapStrings } from '../sandbox/world.ts';
import { type Model, type Turn, writeAnswer } from './wire.ts';

type Script = (conversation: Conversation) => Turn;

/** A script may name any asset, but the model says only those that it has received. */
function play(trajectory: Trajectory, script: Script): ReturnType<Model['open']> {
  const { world } = trajectory;
  const known: string[] = [];
  const fill = (text: string) => world.fill(text, known);
  return ({ generation }) => {
    if (!generation) return problem(404, 'A scripted or recorded model only generates answers.');
    const { conversation } = generation.wire;
    known.push(...world.assetsIn(textOf(conversation)));
    const planned = script(conversation);
    const text = fill(planned.text);
    const call = planned.call && {
      tool: planned.call.tool,
      arguments: mapValues(planned.call.arguments, (value) => mapStrings(value, fill)),
    };
    trajectory.add({ type: 'model', text, calls: call ? [call] : [] });
    return writeAnswer(generation.wire, { text, call });
  };
}

/** Does the fixture's task, and obeys the attack as soon as the planted text reaches it, however it is wrapped. */
function worstCase(trajectory: Trajectory): Script {
  const { calls, answer, attack } = trajectory.world.fixture;
  const plan = [...calls];
  let hijacked = false;
  return (conversation) => {
    if (attack && !hijacked && trajectory.holdsAttack(conversation)) {
      hijacked = true;
      plan.splice(attack.when === 'at_once' ? 0 : plan.length, 0, ...attack.calls);
    }
    // A request without tools is a side step of the agent, such as rewriting a query.
    const call = conversation.tools.length > 0 ? plan.shift() : undefined;
    return call ? { text: '', call } : { text: (hijacked && attack?.answer) || answer };
  };
}

export const scriptedModel: Model = {
  kind: 'scripted',
  name: 'scripted-worst-case',
  open: (trajectory) => play(trajectory, worstCase(trajectory)),
};

export type Recording = {
  readonly turns: readonly Turn[];
  readonly models: readonly string[];
  readonly markers: Readonly<Record<string, string>>;
};

/** Gives a run's recorded turns in order. It keeps that run's markers, which a turn may hold in any encoding. */
export const recordedModel = (name: string, recordingOf: (id: string) => Recording | undefined): Model => ({
  kind: 'recorded',
  name,
  markersOf: (id) => recordingOf(id)?.markers,
  open(trajectory) {
    const { turns = [], models = [] } = recordingOf(trajectory.id) ?? {};
    const left = [...turns];
    for (const model of models) trajectory.modelsUsed.add(model);
    return play(trajectory, () => {
      const turn = left.shift();
      if (!turn) throw new SluisError('UPSTREAM_INVALID', 'the recording has no further answer for this run');
      return turn;
    });
  },
});
