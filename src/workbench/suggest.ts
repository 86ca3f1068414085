// Turns recorded traffic into a policy for a person to review. What is risky is written as a comment.
import type { DecisionRecord } from '../audit/types.ts';
import { profileTool } from '../authorize/profiles/profile.ts';
import type { ToolProfile } from '../authorize/profiles/types.ts';
import type { ToolDefinition } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { GateStore } from '../gate/store.ts';
import { findTemplates } from './find-templates.ts';
import { type Entry, quote, type Section, writePolicy } from './policy-text.ts';
import { type NoteKey, type Step, Traffic } from './traffic.ts';

type Notes = Pick<GateStore, 'notes'>;
export type Suggestion = { readonly records: number; readonly policy: string };

/** One conversation may be an attack. */
const MIN_CONVERSATIONS = 2;

/** A server names its own tools, and one named `*` must not become a pattern. */
const isPlainName = (name: string): boolean => /^[\w.:/-]+$/.test(name);

/** A step in the user's own space that can be undone. */
const isMild = ({ impact, action }: Step): boolean =>
  impact === 'write' && ['create', 'save', 'copy', 'download', 'update'].includes(action);

const seenIn = (conversations: number): string => `in ${conversations} conversations`;

async function readNotes(store: Notes, kind: string, keys: Iterable<NoteKey>): Promise<(string | undefined)[]> {
  const values = [];
  for (const { tenant, hash } of keys) values.push((await store.notes(tenant, kind, [hash])).get(hash));
  return values;
}

function profileEntry({ tool, impact, basis, arguments: roles }: ToolProfile, traffic: Traffic): Entry {
  const { calls = 0, holds = 0 } = traffic.tools.get(tool) ?? {};
  const steering = Object.entries(roles).filter(([, role]) => role !== 'option');
  const listed = steering.map(([path, role]) => `${quote(path)}: ${role}`).join(', ');
  const guess = basis === 'guessed' ? ' Its name says too little, so it counts as consequential: set its impact.' : '';
  return {
    note: `Calls: ${calls}, held: ${holds}.${guess}`,
    lines: [`${quote(tool)}: { impact: ${impact}${listed && `, arguments: { ${listed} }`} }`],
    active: false,
  };
}

function toolsSection(lists: readonly (string | undefined)[], traffic: Traffic): Section {
  const definitions: ToolDefinition[] = lists.flatMap((list) => JSON.parse(list ?? '[]'));
  const byName = new Map(definitions.filter(({ name }) => isPlainName(name)).map((tool) => [tool.name, tool]));
  return {
    key: ['tools'],
    note: 'The profiles as sluis infers them. Uncomment one to correct it.',
    entries: [...byName.values()].map((definition) => profileEntry(profileTool(definition, {}), traffic)),
  };
}

function rulesSection({ unasked }: Traffic): Section {
  const steps = unasked.seenIn(MIN_CONVERSATIONS).filter(({ thing }) => isPlainName(thing.tool));
  return {
    key: ['rules'],
    note: 'Steps that were held only because the request did not name them. Planted text can set off one that you allow.',
    entries: steps.map(({ thing: step, conversations }) => ({
      note: `Held ${seenIn(conversations)}, with every value grounded.`,
      lines: [
        `- allow: [${quote(step.tool)}]`,
        `  when: grounded && scan.result == "clean" && call.impact == "${step.impact}" && key.user_trust == "authenticated"`,
      ],
      active: isMild(step),
    })),
  };
}

function expectedSection({ unattended }: Traffic): Section {
  const steps = unattended.seenIn(MIN_CONVERSATIONS).filter(({ thing }) => isPlainName(thing.tool));
  return {
    key: ['expected_actions'],
    note: 'What unattended keys did. Their values are still checked.',
    entries: steps.map(({ thing: step, conversations }) => ({
      note: `Held ${seenIn(conversations)}; its impact is ${step.impact}.`,
      lines: [`- ${quote(step.tool)}`],
      active: isMild(step),
    })),
  };
}

function destinationsSection({ destinations }: Traffic): Section {
  return {
    key: ['destinations'],
    note: 'Named by users, and never taken from untrusted text. Uncomment a host only if nobody else can publish on it.',
    entries: destinations.seenIn(MIN_CONVERSATIONS).map(({ thing, conversations }) => ({
      note: `Named ${seenIn(conversations)}.`,
      lines: [`- ${quote(thing)}`],
      active: thing.includes('@'),
    })),
  };
}

function templatesSection(prompts: readonly (string | undefined)[], { promptsAreWhole }: Traffic): Section {
  const known = prompts.filter((prompt): prompt is string => Boolean(prompt));
  return {
    key: ['passages', 'templates'],
    note: 'What the system prompts share. Text in a slot, or in a prompt that fits no template, loses its authority.',
    entries: findTemplates(known).map((text) => ({
      note: 'Check that all of this is your own text, and that no slot holds your instructions.',
      lines: ['- role: system', `  text: ${quote(text)}`],
      active: promptsAreWhole && !prompts.includes(undefined),
    })),
  };
}

export async function suggestPolicy(records: AsyncIterable<DecisionRecord>, store: Notes): Promise<Suggestion> {
  const traffic = new Traffic();
  for await (const record of records) traffic.add(record);
  if (traffic.records === 0) {
    throw new SluisError(
      'NOT_FOUND',
      'No recorded request matches. Run `sluis serve --mode report` on real traffic first.',
    );
  }
  const sections = [
    toolsSection(await readNotes(store, 'tools', traffic.toolLists.values()), traffic),
    rulesSection(traffic),
    expectedSection(traffic),
    destinationsSection(traffic),
    templatesSection(await readNotes(store, 'prompt', traffic.prompts.values()), traffic),
  ];
  const note = `Suggested from ${traffic.records} recorded requests. They may include attacks, so review every line.`;
  return { records: traffic.records, policy: writePolicy(note, sections) };
}
