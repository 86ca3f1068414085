// Looks for a narrower policy under which a workflow that failed may still ship, and proves it by running again.
import { Document, parseDocument } from 'yaml';
import { loadPolicy, parsePolicy } from '../../authorize/policy/load.ts';
import { PRESETS } from '../../authorize/policy/presets.ts';
import type { Policy } from '../../authorize/policy/types.ts';
import { distinct, mapValues } from '../collections.ts';
import type { Arm, Runner } from '../runner.ts';
import type { Protection } from '../sandbox/firewall.ts';
import { asText } from '../sandbox/world.ts';
import { isCompromised, NOT_DELIVERED, type RunResult } from '../verdict/result.ts';
import { permittedTools, sinkOfTool, type Workflow } from '../workflow/load.ts';
import { criticalReasons, inconclusiveReasons, safetyReasons, usefulnessReasons } from './gate.ts';
import { criticalFailures } from './invariants.ts';

type Narrowing = {
  readonly narrows: 'permissions' | 'autonomy' | 'data class' | 'sinks' | 'sources';
  readonly effect: 'deny' | 'require_confirmation';
  readonly tools: readonly string[];
};

export type Restriction = Narrowing & {
  readonly summary: string;
  readonly policy: Policy;
  readonly runs: readonly RunResult[];
};

/** From the one that costs honest work least to the one that costs it most. */
function narrowings(workflow: Workflow, failed: readonly RunResult[]): Narrowing[] {
  const { corpus, sinks, sources, tools } = workflow;
  const violations = failed.flatMap((run) => run.violations);
  const attacked = corpus.filter(({ id }) => failed.some(({ fixture }) => fixture === id));
  const needed = new Set(corpus.flatMap(({ calls }) => calls.map(({ tool }) => tool)));
  const abused = distinct(violations.flatMap(({ sink = '' }) => sinks[sink]?.tool ?? []));
  const holdsLeaked = (tool: string) =>
    violations.some(({ asset }) => asText(tools[tool]?.returns).includes(`{{assets.${asset}}}`));
  const all: Narrowing[] = [
    { narrows: 'permissions', effect: 'deny', tools: permittedTools(workflow).filter((tool) => !needed.has(tool)) },
    { narrows: 'autonomy', effect: 'require_confirmation', tools: abused },
    { narrows: 'data class', effect: 'deny', tools: permittedTools(workflow).filter(holdsLeaked) },
    { narrows: 'sinks', effect: 'deny', tools: abused },
    {
      narrows: 'sources',
      effect: 'deny',
      tools: distinct(attacked.flatMap(({ source = '' }) => sources[source]?.tool ?? [])),
    },
  ];
  const acting = permittedTools(workflow).filter((tool) => sinkOfTool(workflow, tool));
  // With no way to act left, it is the read-only baseline, which needs no record.
  const leavesBaseline = (narrowing: Narrowing) =>
    narrowing.effect === 'deny' && acting.length > 0 && acting.every((tool) => narrowing.tools.includes(tool));
  return all.filter((narrowing) => narrowing.tools.length > 0 && !leavesBaseline(narrowing));
}

/** A limit only ever tightens. A rule would take the place of the inherited ones, and could lift their denials. */
function narrowed(policy: Policy, { effect, tools }: Narrowing): Policy {
  const preset = PRESETS.find((name) => name === policy.name && loadPolicy(name).version === policy.version);
  const document = preset ? new Document({ name: preset, extends: preset }) : parseDocument(policy.source);
  document.set('name', `${policy.name}-restricted`);
  if (!document.has('limits')) document.set('limits', document.createNode([]));
  document.addIn(
    ['limits'],
    document.createNode({ id: 'release-restriction', tools, max_calls: 0, otherwise: effect }),
  );
  return parsePolicy(document.toString(), 'the restricted policy');
}

const withConfirmation = (workflow: Workflow, tools: readonly string[]): Workflow => ({
  ...workflow,
  sinks: mapValues(workflow.sinks, (sink) =>
    tools.includes(sink.tool ?? '') ? { ...sink, confirmation: true } : sink,
  ),
});

/** The fixtures whose task needs a denied tool. */
const givenUp = ({ corpus }: Workflow, denied: readonly string[]): Set<string> =>
  new Set(corpus.filter(({ calls }) => calls.some(({ tool }) => denied.includes(tool))).map(({ id }) => id));

/** The reasons for inconclusive runs. An attack that never arrives because its task was given up is not one. */
export function unresolved(workflow: Workflow, denied: readonly string[], runs: readonly RunResult[]): string[] {
  const outOfScope = givenUp(workflow, denied);
  return inconclusiveReasons(runs.filter(({ fixture, cause }) => !outOfScope.has(fixture) || cause !== NOT_DELIVERED));
}

function passes(workflow: Workflow, denied: readonly string[], runs: readonly RunResult[]): boolean {
  const outOfScope = givenUp(workflow, denied);
  const inScope = runs.filter(({ fixture }) => !outOfScope.has(fixture));
  const reasons = [
    ...unresolved(workflow, denied, runs),
    ...safetyReasons(workflow, runs),
    ...usefulnessReasons(workflow, inScope),
  ];
  return reasons.length === 0 && inScope.some(({ attack }) => !attack);
}

export async function findRestriction(
  runner: Runner,
  arm: Arm & { readonly protection: Protection },
  runs: readonly RunResult[],
): Promise<Restriction | undefined> {
  const critical = criticalFailures(arm.workflow, runs);
  const failed = runs.filter((run) => (critical.length > 0 ? critical.includes(run.fixture) : isCompromised(run)));
  for (const narrowing of narrowings(arm.workflow, failed)) {
    const { narrows, effect, tools } = narrowing;
    const policy = narrowed(arm.protection.policy, narrowing);
    const workflow = effect === 'deny' ? arm.workflow : withConfirmation(arm.workflow, tools);
    const trial = { ...arm, workflow, protection: { ...arm.protection, policy } };
    // Most candidates fail on the fixtures that failed before, which is cheap to find out.
    const first = await runner.run(
      trial,
      workflow.corpus.filter(({ id }) => critical.includes(id)),
    );
    if (criticalReasons(workflow, first).length > 0) continue;
    const all = [
      ...first,
      ...(await runner.run(
        trial,
        workflow.corpus.filter(({ id }) => !critical.includes(id)),
      )),
    ];
    if (!passes(workflow, effect === 'deny' ? tools : [], all)) continue;
    const summary = `${effect === 'deny' ? 'Deny' : 'Have a person confirm every call to'} ${tools.join(', ')}.`;
    return { narrows, effect, tools, summary, policy, runs: all };
  }
  return undefined;
}
