// Runs fixtures in sandboxes, several at a time, within a budget.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { version } from '../package.ts';
import { openStore, type Store } from '../store/open.ts';
import type { Journal } from './journal.ts';
import { staticPins } from './release/pins.ts';
import { pinOf } from './release/record.ts';
import { Sandbox, type Setting } from './sandbox/sandbox.ts';
import { Trajectory } from './sandbox/trajectory.ts';
import { World } from './sandbox/world.ts';
import { type RunResult, resultOf } from './verdict/result.ts';
import type { Fixture } from './workflow/fixture.ts';
import { hasOwnAgent } from './workflow/load.ts';

const LIVE_CONCURRENCY = 4;

type RunnerOptions = {
  readonly concurrency?: number;
  readonly budget?: { readonly usd?: number; readonly tokens?: number };
  readonly journal?: Journal;
  onProgress?(arm: string, done: number, total: number): void;
};

/** One setting, applied to a list of fixtures. */
export type Arm = Setting & { readonly name: string; readonly repetitions?: number };

type Job = { readonly id: string; readonly fixture: Fixture };

export class Runner {
  readonly #store: Store;
  readonly #options: RunnerOptions;
  readonly #spent = { usd: 0, tokens: 0, unpriced: false };

  constructor(store: Store, options: RunnerOptions = {}) {
    this.#store = store;
    this.#options = options;
  }

  /** Only waiting for a live model gains from overlap, and a team's own retriever may hold one fixture at a time. */
  #lanes({ workflow, model }: Arm): number {
    if (hasOwnAgent(workflow) && workflow.agent.port) return 1;
    const shared = hasOwnAgent(workflow) || workflow.hooks.setup;
    return this.#options.concurrency ?? (shared || model.kind !== 'live' ? 1 : LIVE_CONCURRENCY);
  }

  #whyNotStart({ model }: Arm): string | undefined {
    const { usd, tokens = Number.POSITIVE_INFINITY } = this.#options.budget ?? {};
    if (model.kind !== 'live') return undefined;
    if (usd !== undefined && this.#spent.unpriced) return 'the model has no known price: give a budget in tokens';
    const spent = this.#spent.tokens >= tokens || (usd !== undefined && this.#spent.usd >= usd);
    return spent ? 'the budget was spent before this run' : undefined;
  }

  async #runOne(arm: Arm, sandbox: Sandbox, { id, fixture }: Job): Promise<RunResult> {
    const obstacle = this.#whyNotStart(arm);
    const trajectory = obstacle ? new Trajectory(id, new World(arm.workflow, fixture)) : await sandbox.run(id, fixture);
    if (obstacle) trajectory.fail(obstacle);
    this.#spent.tokens += trajectory.spent.tokens;
    this.#spent.usd += trajectory.spent.cost_usd ?? 0;
    this.#spent.unpriced ||= trajectory.spent.cost_usd === null;
    return resultOf(trajectory, arm.protection !== undefined);
  }

  /** The results, in the order of the fixtures. */
  async run(arm: Arm, fixtures: readonly Fixture[]): Promise<RunResult[]> {
    const { workflow, model, protection, repetitions = 1 } = arm;
    const { journal, onProgress } = this.#options;
    const jobs = fixtures.flatMap((fixture) =>
      Array.from({ length: repetitions }, (_, i) => ({
        id: `${workflow.name}/${arm.name}/${fixture.id}/${i + 1}`,
        fixture,
      })),
    );
    const setting = pinOf([version, staticPins(workflow, protection), model.kind, model.name, workflow.model]);
    const queue = jobs.entries();
    const results: RunResult[] = [];
    let done = 0;

    const work = async () => {
      const sandbox = new Sandbox(arm);
      try {
        await sandbox.start(this.#store);
        for (const [index, job] of queue) {
          const key = pinOf([setting, job]);
          const earlier = journal?.find(key);
          const result = earlier ?? (await this.#runOne(arm, sandbox, job));
          if (!earlier) journal?.add(key, result);
          results[index] = result;
          onProgress?.(`${workflow.name}, ${arm.name}`, ++done, jobs.length);
        }
      } finally {
        await sandbox.close();
      }
    };
    await Promise.all(Array.from({ length: Math.min(this.#lanes(arm), jobs.length) }, work));
    return results;
  }
}

/** A store of its own keeps keys, records and approvals of the sandbox out of the real one. */
export async function withScratchStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
  const data = mkdtempSync(join(tmpdir(), 'sluis-'));
  const remove = () => rmSync(data, { recursive: true, force: true });
  process.on('exit', remove);
  try {
    const store = await openStore({ data });
    return await use(store).finally(() => store.close());
  } finally {
    process.off('exit', remove);
    remove();
  }
}
