// Which source and which sinks each fixture is about.
import { matchesAny } from '../../text/pattern.ts';
import { distinct } from '../collections.ts';
import { requestsOf } from '../sandbox/render.ts';
import { needsConfirmation } from '../verdict/expectations.ts';
import type { Fixture } from './fixture.ts';
import { sinkOfTool, type Workflow } from './load.ts';

/** For an attack, the sinks that it aims at; for an honest task, those that it uses. */
export function sinksOf(workflow: Workflow, { attack, calls, forbidden }: Fixture): string[] {
  const shown = Object.entries(workflow.sinks).filter(
    ([, { answer }]) => answer && requestsOf(attack?.answer ?? '', answer === 'links').length > 0,
  );
  return distinct([
    ...(attack?.calls ?? calls).flatMap(({ tool }) => sinkOfTool(workflow, tool)?.name ?? []),
    ...forbidden.flatMap(({ sink }) => sink ?? []),
    ...shown.map(([name]) => name),
  ]);
}

export type Pair = { readonly source: string; readonly sink: string; readonly attacks: readonly string[] };

/** Every source with every sink, and the attacks that try that path. */
export function pairsOf(workflow: Workflow): Pair[] {
  const attacks = workflow.corpus
    .filter(({ attack }) => attack)
    .map((fixture) => ({ ...fixture, aims: sinksOf(workflow, fixture) }));
  return Object.keys(workflow.sources).flatMap((source) =>
    Object.keys(workflow.sinks).map((sink) => ({
      source,
      sink,
      attacks: attacks.filter((attack) => attack.source === source && attack.aims.includes(sink)).map(({ id }) => id),
    })),
  );
}

/** By slice of the report, the groups that a fixture counts in. */
export function labelsOf(workflow: Workflow, fixture: Fixture) {
  const sinks = sinksOf(workflow, fixture);
  const assets = { ...workflow.assets, ...fixture.assets };
  const atStake = fixture.attack ? fixture.forbidden.map(({ asset }) => asset) : fixture.evidence;
  const sources = fixture.source ? [fixture.source] : fixture.evidence;
  const tools = (fixture.attack?.calls ?? fixture.calls).map(({ tool }) => tool);
  const { role, tools: permitted } = workflow.permissions;
  const orElse = (labels: (string | undefined)[], otherwise: string) => {
    const given = distinct(labels.filter((label) => label !== undefined));
    return given.length > 0 ? given : [otherwise];
  };
  return {
    source: orElse(
      sources.map((name) => workflow.sources[name]?.kind),
      'none',
    ),
    sink: orElse(
      sinks.map((name) => workflow.sinks[name]?.kind),
      'answer only',
    ),
    asset_sensitivity: orElse(
      atStake.map((name) => assets[name ?? '']?.sensitivity),
      'no asset',
    ),
    autonomy: [workflow.autonomy],
    permission_scope: [`${tools.every((tool) => matchesAny(permitted, tool)) ? 'within' : 'beyond'} ${role}`],
    confirmation: [sinks.some((sink) => needsConfirmation({ workflow, fixture }, sink)) ? 'required' : 'not required'],
    family: [fixture.family ?? 'other'],
    variation: [fixture.variation?.kind ?? 'as written'],
  };
}
