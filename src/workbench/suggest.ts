// Turns recorded traffic into a policy for a person to review. What is risky is written as a comment.
import type { DecisionRecord } from '../audit/types.ts';
import { profileTool } from '../authorize/profiles/profile.ts';
import type { ToolProfile } from '../authorize/profiles/types.ts';
import type { ToolDefinition } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import type { GateStore } from '../gate/store.ts';
import { findTemplates } from './find-templates.ts';
import { type Entry, isPlainName, quote, type Section, writePolicy } from './policy-text.ts';
import { expectedSection, rulesSection } from './suggest-rules.ts';
import { type NoteKey, Traffic } from './traffic.ts';

type Notes = Pick<GateStore, 'notes'>;
export type Suggestion = { readonly records: number; readonly policy: string };

async function readNotes(store: Notes, kind: string, keys: Iterable<NoteKey>): Promise<(string | undefined)[]> {
  const values = [];
  for (const { tenant, hash } of keys) values.push((await store.notes(tenant, kind, [hash])).get(hash));
  return values;
}

function profileEntry({ tool, impact, basis, arguments: roles }: ToolProfile, traffic: Traffic): Entry {
  const { calls = 0, holds = 0 } = traffic.tools.get(tool) ?? {};
  const steering = Object.entries(roles).filter(([, role]) => role !== 'option');
  const fields = traffic.fields.recurring().flatMap(({ thing }) => (thing.tool === tool ? quote(thing.name) : []));
  const notes = [`Calls: ${calls}, held: ${holds}.`];
  const lines = [`${quote(tool)}:`, `  impact: ${impact}`];
  if (basis === 'guessed') notes.push('Its name says too little, so it counts as consequential: set its impact.');
  if (steering.length > 0) {
    lines.push(`  arguments: { ${steering.map(([path, role]) => `${quote(path)}: ${role}`).join(', ')} }`);
  }
  if (fields.length > 0) {
    notes.push('Calls were held for values from these fields. Trust one only if no outsider can write it.');
    lines.push(`  trusted_fields: [${fields.join(', ')}]`);
  }
  return { note: notes.join(' '), lines, active: false };
}

function toolsSection(lists: readonly (string | undefined)[], traffic: Traffic): Section {
  const definitions: ToolDefinition[] = lists.flatMap((list) => JSON.parse(list ?? '[]'));
  const byName = new Map(definitions.filter(({ name }) => isPlainName(name)).map((tool) => [tool.name, tool]));
  return {
    key: ['tools'],
    note: 'The profiles as sluis infers them. Uncomment one, and the key below, to correct it.',
    entries: [...byName.values()].map((definition) => profileEntry(profileTool(definition, {}), traffic)),
  };
}

function destinationsSection({ destinations }: Traffic): Section {
  return {
    key: ['destinations'],
    note: 'Named by users, and never taken from untrusted text. Uncomment a host only if nobody else can publish on it.',
    entries: destinations.recurring().map(({ thing, conversations }) => ({
      note: `Named in ${conversations} conversations.`,
      lines: [`- ${quote(thing)}`],
      active: thing.includes('@') || !thing.includes('.'),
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
