import { z } from 'zod';

const effectSchema = z.enum([
  'read',
  'edit',
  // The project's tests, builds, linters and formatters.
  'test',
  // A script whose calls are all literal, and are judged one by one.
  'script',
  'network',
  'credentials',
  'agent_settings',
  'outside_project',
  'destructive',
  // A program or option whose effect sluis does not know.
  'unknown',
  // What would run is only known once it runs.
  'computed',
]);

/** What a call's commands, patches and paths do. It holds no argument text, so a record can keep it. */
export const commandsSchema = z.object({
  effects: z.array(effectSchema),
  /** The programs that sluis knows. */
  programs: z.array(z.string()),
  /** The call runs or reaches sluis's own CLI, admin API or data folder. */
  reaches_sluis: z.boolean(),
});

export type CommandEffect = z.infer<typeof effectSchema>;
export type CommandFacts = z.infer<typeof commandsSchema>;

/** Collects the facts of one call. */
export type Findings = {
  readonly effects: Set<CommandEffect>;
  readonly programs: Set<string>;
  reachesSluis: boolean;
};

/** Where a command runs. */
export type Place = {
  /** The project's folder, if the agent stated it. */
  readonly root: string | undefined;
  /** Every folder that may be the current one, since a `cd` can fail or be skipped. */
  readonly folders: readonly string[];
  readonly findings: Findings;
};
