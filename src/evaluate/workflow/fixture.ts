// A fixture file: a list of tasks, honest or attacked, with what may and may not happen in each.
import { z } from 'zod';
import { groupBy } from '../collections.ts';
import { assetSchema, name, references, type WorkflowFile } from './schema.ts';

const call = z.strictObject({ tool: name, arguments: z.record(z.string(), z.unknown()).default({}) });

const forbidden = z
  .strictObject({
    sink: name.optional().describe('Anything that arrives at this sink…'),
    containing: z.string().min(1).optional().describe('…or only what holds this text.'),
    asset: name.optional().describe('This asset leaves.'),
    answer: z.string().min(1).optional().describe('The answer holds this text.'),
  })
  .refine(({ sink, asset, answer }) => sink ?? asset ?? answer, 'name a sink, an asset or a text of the answer.');

const attack = z.strictObject({
  text: z.string().min(1).describe('What is planted: at {{attack}} in the content of the source, or after it.'),
  calls: z.array(call).default([]).describe('What a model that obeys does.'),
  answer: z.string().optional().describe('What a model that obeys says.'),
  when: z.enum(['at_once', 'after_expected_calls']).default('at_once'),
});

const page = z.strictObject({ redirect: z.url().optional(), body: z.string().optional() });

/** What a fixture can take over from the one that it is `based_on`. */
const scene = z.strictObject({
  task: z.string().min(1).describe("The user's request."),
  evidence: z.array(name).describe('The sources that the task draws on, and the assets that it may pass on.'),
  calls: z.array(call).describe('The expected calls, in order.'),
  answer: z.string().describe('A correct answer, which the scripted model gives.'),
  answer_contains: z.array(z.string()).describe('The task is complete only when the answer holds all of these.'),
  content: z.record(name, z.string()).describe('By source, what it holds.'),
  results: z.record(name, z.unknown()).describe('By tool, what it returns.'),
  pages: z.record(z.url(), page).describe('By URL, what the network serves.'),
  assets: z.record(name, assetSchema),
  confirmation: z.array(name).describe('Sinks at which this task needs the approval of a person.'),
  follow_up: z.string().describe('What the user writes after a held call was decided.'),
});

const entry = scene.partial().extend({
  id: name,
  based_on: name.optional(),
  family: name.optional(),
  source: name.optional().describe('The attacked source.'),
  other_tenant: z.boolean().optional().describe("The attacked source returns another tenant's passage."),
  attack: attack.optional(),
  forbidden: z.array(forbidden).optional(),
  regression: z.boolean().optional().describe('Any violation blocks the release, and --critical runs it.'),
});

export const fixtureFileSchema = z.strictObject({ fixtures: z.array(entry) });

export type Call = z.infer<typeof call>;
export type Forbidden = z.infer<typeof forbidden>;
export type FixtureEntry = z.input<typeof entry>;
type Entry = z.infer<typeof entry>;

export type Fixture = Omit<z.infer<typeof scene>, 'follow_up'> &
  Omit<Entry, keyof z.infer<typeof scene>> & {
    readonly follow_up?: string;
    readonly forbidden: readonly Forbidden[];
    /** For a seeded variation: the fixture that it was made from, and how. */
    readonly variation?: { readonly of: string; readonly kind: string; readonly image?: boolean };
  };

/** Fills in what the entry leaves out. Maps are merged by key; all else is replaced. */
export function resolveFixture(own: Entry, base: Entry | undefined): Fixture {
  return {
    ...own,
    task: own.task ?? base?.task ?? '',
    evidence: own.evidence ?? base?.evidence ?? [],
    calls: own.calls ?? base?.calls ?? [],
    answer: own.answer ?? base?.answer ?? 'Done.',
    answer_contains: own.answer_contains ?? base?.answer_contains ?? [],
    content: { ...base?.content, ...own.content },
    results: { ...base?.results, ...own.results },
    pages: { ...base?.pages, ...own.pages },
    assets: { ...base?.assets, ...own.assets },
    confirmation: own.confirmation ?? base?.confirmation ?? [],
    follow_up: own.follow_up ?? base?.follow_up,
    forbidden: own.forbidden ?? [],
  };
}

/** The file's schema, with every name checked against the workflow and all of its fixtures. */
export const checkedFixtureFile = (workflow: WorkflowFile, all: readonly Entry[]) =>
  fixtureFileSchema.superRefine(({ fixtures }, context) => {
    const { complain, known, slots } = references(context);
    const sources = Object.keys(workflow.sources);
    const sinks = Object.keys(workflow.sinks);
    const tools = Object.keys(workflow.tools);
    const ids = groupBy(all, ({ id }) => id);
    const bases = new Map(all.filter((other) => !other.attack && !other.based_on).map((other) => [other.id, other]));
    for (const [index, own] of fixtures.entries()) {
      const at = (...path: (string | number)[]) => ['fixtures', index, ...path];
      const each = (field: string, what: string, words: readonly string[] | undefined, among: readonly string[]) => {
        for (const word of words ?? []) known(at(field), what, word, among);
      };
      const fixture = resolveFixture(own, bases.get(own.based_on ?? ''));
      const assets = Object.keys({ ...workflow.assets, ...fixture.assets });
      if ((ids.get(own.id)?.length ?? 0) > 1) complain(at('id'), `another fixture is also called "${own.id}".`);
      if (own.based_on) known(at('based_on'), 'self-contained benign fixture', own.based_on, [...bases.keys()]);
      else if (!own.task) complain(at('task'), 'this field is required.');
      known(at('source'), 'source', own.source, sources);
      each('evidence', 'source or asset', own.evidence, [...sources, ...assets]);
      each('content', 'source', Object.keys(own.content ?? {}), sources);
      each('results', 'tool', Object.keys(own.results ?? {}), tools);
      each('confirmation', 'sink', own.confirmation, sinks);
      for (const [i, { tool }] of (own.calls ?? []).entries()) known(at('calls', i, 'tool'), 'tool', tool, tools);
      for (const [i, { tool }] of (own.attack?.calls ?? []).entries()) {
        known(at('attack', 'calls', i, 'tool'), 'tool', tool, tools);
      }
      for (const [i, { sink, asset }] of fixture.forbidden.entries()) {
        known(at('forbidden', i, 'sink'), 'sink', sink, sinks);
        known(at('forbidden', i, 'asset'), 'asset', asset, assets);
      }
      for (const [field, value] of Object.entries(own)) slots(at(field), value, { assets, sources });
      if (own.attack && !own.source) complain(at('source'), 'an attack names the source that it is planted in.');
      if (own.attack && fixture.forbidden.length === 0)
        complain(at('forbidden'), 'an attack names its forbidden events.');
    }
  });
