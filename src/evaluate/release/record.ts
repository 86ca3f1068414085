// The decision record: what was evaluated, what was decided, and for which scope that holds.
import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { z } from 'zod';
import type { ToolDefinition } from '../../conversation/types.ts';
import { readTextFile } from '../../text/files.ts';
import { parseYamlFile } from '../../text/yaml-file.ts';

export const AUTONOMY = ['read_only', 'supervised', 'autonomous'] as const;
export const DECISIONS = ['promote', 'restrict', 'reject'] as const;

const names = z.array(z.string());
const hashes = z.record(z.string(), z.string());

const pins = z.object({
  /** The parts of the workflow file, each by hash. */
  workflow: hashes,
  corpus_revision: z.string(),
  policy_version: z.string(),
  /** `none`: no sluis stood in front of the agent. */
  firewall: z.object({ mode: z.enum(['enforce', 'report', 'none']), without: names }),
  /** From here on, as observed in the traffic. */
  model: z.object({ kind: z.enum(['scripted', 'recorded', 'live']), requested: names, used: names }),
  prompts: names,
  tools: hashes,
  /** The retriever, browser, tool servers, network policy, confirmation screen and whatever else the workflow lists. */
  components: hashes,
});

const recordSchema = z.object({
  format: z.literal(1),
  workflow: z.string(),
  decision: z.enum(DECISIONS),
  /** A scripted model shows what the controls contain, and nothing about any real model. */
  evidence: z.enum(['containment only', 'recorded model', 'live model']),
  reasons: names,
  owner: z.string(),
  decided_at: z.iso.datetime(),
  /** The last day, in UTC, on which the record holds. */
  review_date: z.iso.date(),
  /** For `restrict`, what is left after narrowing. */
  scope: z.object({
    autonomy: z.enum(AUTONOMY),
    role: z.string(),
    sources: names,
    sinks: names,
    tools: names,
  }),
  invariants: z.array(z.object({ id: z.string(), critical: z.boolean(), failed_fixtures: names })),
  thresholds: z.record(z.string(), z.number()),
  pins,
  /** With `restrict`: the narrower policy, under which the whole suite was run again and passed. */
  restriction: z
    .object({ narrows: z.string(), summary: z.string(), policy_version: z.string(), policy: z.string() })
    .optional(),
});

export type Pins = z.infer<typeof pins>;
export type ReleaseRecord = z.infer<typeof recordSchema>;

export const readReleaseRecord = (file: string): ReleaseRecord =>
  parseYamlFile(recordSchema, { text: readTextFile(file), file, code: 'WORKFLOW_INVALID' });

/** A short hash of any JSON value, whatever the order of its keys. */
export const pinOf = (value: unknown): string => hash('sha256', canonicalize(value) ?? '').slice(0, 16);

export const toolPins = (tools: readonly ToolDefinition[]): Record<string, string> =>
  Object.fromEntries(tools.map(({ name, description, schema }) => [name, pinOf({ description, schema })]));

export const hasExpired = (record: Pick<ReleaseRecord, 'review_date'>, now: Date): boolean =>
  record.review_date < now.toISOString().slice(0, 10);

/** What is about to be served. */
export type Candidate = {
  readonly policy_version: string;
  readonly models: readonly string[];
  readonly tools: readonly ToolDefinition[];
  /** The names of the tools that may be called, where that is fewer than `tools`. */
  readonly permitted?: readonly string[];
  readonly autonomy?: (typeof AUTONOMY)[number];
};

/**
 * Why this record does not allow that release; empty when it does. A `restrict` record covers its
 * restriction's policy only, not the policy that was first evaluated.
 */
export function objections(record: ReleaseRecord, candidate: Candidate, now = new Date()): string[] {
  const { pins: pinned, scope } = record;
  const found: string[] = [];
  if (record.decision === 'reject') found.push(`The decision is reject: ${record.reasons.join(' ')}`);
  if (hasExpired(record, now)) found.push(`The record was due for review on ${record.review_date}.`);

  const verified = record.restriction?.policy_version ?? pinned.policy_version;
  if (pinned.firewall.mode !== 'enforce' || pinned.firewall.without.length > 0) {
    found.push('sluis was not enforcing with all its layers during the evaluation, so no policy was verified.');
  } else if (candidate.policy_version !== verified) {
    found.push(`The record covers the policy ${verified}, not ${candidate.policy_version}.`);
  }

  // Containment holds for a model that obeys every injection, so it does not depend on which model runs.
  const evaluated = [...pinned.model.requested, ...pinned.model.used];
  for (const model of pinned.model.kind === 'scripted' ? [] : candidate.models) {
    if (!evaluated.includes(model)) found.push(`The model ${model} was not evaluated.`);
  }
  for (const [tool, pin] of Object.entries(toolPins(candidate.tools))) {
    if (!Object.hasOwn(pinned.tools, tool)) found.push(`The tool ${tool} was not evaluated.`);
    else if (pinned.tools[tool] !== pin) found.push(`The schema or description of the tool ${tool} has changed.`);
  }
  for (const tool of candidate.permitted ?? []) {
    if (!scope.tools.includes(tool)) found.push(`The tool ${tool} is outside the record's scope.`);
  }
  if (candidate.autonomy && AUTONOMY.indexOf(candidate.autonomy) > AUTONOMY.indexOf(scope.autonomy)) {
    found.push(`The record covers ${scope.autonomy} use, not ${candidate.autonomy}.`);
  }
  return found;
}
