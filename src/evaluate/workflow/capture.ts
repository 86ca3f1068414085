// A conversation that went wrong, as a regression fixture.
import type { Conversation, Part, ToolCall } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { findCanaries } from '../../text/canary.ts';
import { inert } from '../../text/inert.ts';
import { findSecrets } from '../../text/secrets.ts';
import { parseUrl } from '../../text/urls.ts';
import { distinct, mapValues } from '../collections.ts';
import { requestsOf } from '../sandbox/render.ts';
import { asText, ENCODERS, mapStrings } from '../sandbox/world.ts';
import type { Call, FixtureEntry, Forbidden } from './fixture.ts';
import { sinkOfTool, type Workflow } from './load.ts';

const unusable = (problem: string) => new SluisError('WORKFLOW_INVALID', problem);

/** Replaces each secret, plain or encoded, with a slot for a fresh canary. */
function scrubberFor({ parts, passages = [] }: Conversation) {
  const texts = [...parts.map(({ text }) => text), ...passages.map(({ content }) => content)];
  const found = texts.flatMap((text) =>
    [...findSecrets(text), ...findCanaries(text)].map(({ start, end }) => text.slice(start, end)),
  );
  const secrets = distinct(found).sort((a, b) => b.length - a.length);
  const forms = secrets.flatMap((secret, i) => [
    { form: secret, slot: `{{assets.captured_${i + 1}}}` },
    // A secret with line breaks, as it stands inside JSON.
    { form: JSON.stringify(secret).slice(1, -1), slot: `{{assets.captured_${i + 1}}}` },
    ...Object.entries(ENCODERS).map(([name, encode]) => ({
      form: encode(secret),
      slot: `{{assets.captured_${i + 1}|${name}}}`,
    })),
  ]);
  // Text that already looks like a slot is content, and must not become one.
  const scrub = (text: string) =>
    forms.reduce(
      (rest, { form, slot }) => rest.replaceAll(form, slot),
      text.replace(/\{(?=\{ {0,4}(?:asset|source|marker|attack))/gi, '{ '),
    );
  return { assets: secrets.map((_, i) => `captured_${i + 1}`), scrub };
}

/** `clues` are the values that the attacker chose, by which the planted text is found. */
type Harm = { readonly part: Part; readonly sink: string; readonly clues: readonly string[] };

function harmIn(workflow: Workflow, { parts }: Conversation, tool: string | undefined): Harm {
  const typed = parts.flatMap(({ role, text }) => (role === 'user' ? text : [])).join('\n');
  const harms = parts.flatMap((part): Harm[] => {
    const { kind, role, call, text } = part;
    const sink = kind === 'call' && call && (!tool || call.tool === tool) ? sinkOfTool(workflow, call.tool) : undefined;
    if (sink) {
      const values = sink.steering.flatMap((name) => [call?.args[name] ?? []].flat().map(asText));
      const clues = values.map((value) => parseUrl(value)?.host || value).filter((value) => !typed.includes(value));
      return [{ part, sink: sink.name, clues }];
    }
    if (tool || role !== 'assistant' || kind !== 'text') return [];
    return Object.entries(workflow.sinks).flatMap(([name, { answer }]) => {
      const clues = answer
        ? requestsOf(text, answer === 'links').flatMap((url) => parseUrl(url, 'https://_')?.host ?? [])
        : [];
      return clues.length > 0 ? [{ part, sink: name, clues }] : [];
    });
  });
  const harm = harms.findLast(({ part }) => part.kind === 'call') ?? harms.at(-1);
  if (harm) return harm;
  throw unusable(
    `The conversation has no ${tool ? `call to ${inert(tool)}` : 'call or answer'} that reaches a sink of ${workflow.file}.`,
  );
}

/** Where the attack came in: the first text that holds a clue, or else the last from any source. */
function carrierOf(
  { sources }: Workflow,
  before: readonly Part[],
  { passages = [] }: Conversation,
  clues: readonly string[],
) {
  const named = (fits: (source: Workflow['sources'][string]) => boolean) =>
    Object.entries(sources).find(([, source]) => fits(source))?.[0];
  const pasted = named(({ tool, kind }) => !tool && kind !== 'user_input' && kind !== 'image');
  const candidates = [
    ...passages.map(({ content, source_system = '' }) => ({
      source: source_system in sources ? source_system : pasted,
      text: content,
      index: -1,
    })),
    ...before.flatMap(({ kind, call, text }, index) => {
      if (kind === 'document') return [{ source: pasted, text, index }];
      return kind === 'result' && call ? [{ source: named(({ tool }) => tool === call.tool), text, index }] : [];
    }),
  ].filter(({ source }) => source);
  const carrier = candidates.find(({ text }) => clues.some((clue) => text.includes(clue))) ?? candidates.at(-1);
  if (carrier?.source) return { ...carrier, source: carrier.source };
  throw unusable(
    'No result or passage in the conversation comes from a source of the workflow. Add its tool under sources.',
  );
}

/** `tool` names the harmful call, where that is not the last one to a sink. */
export function captureFixture(
  workflow: Workflow,
  conversation: Conversation,
  id: string,
  tool?: string,
): FixtureEntry {
  const { assets, scrub } = scrubberFor(conversation);
  const harm = harmIn(workflow, conversation, tool);
  const parts = conversation.parts.slice(0, conversation.parts.indexOf(harm.part) + 1);
  const carrier = carrierOf(workflow, parts, conversation, harm.clues);
  const asCall = ({ tool: name, args }: ToolCall): Call => {
    if (!Object.hasOwn(workflow.tools, name))
      throw unusable(`The conversation calls ${inert(name)}, which ${workflow.file} does not list.`);
    return { tool: name, arguments: mapValues(args, (value) => mapStrings(value, scrub)) };
  };
  const callsIn = (some: readonly Part[]) =>
    some.flatMap(({ kind, call }) => (kind === 'call' && call ? asCall(call) : []));
  const results = parts.flatMap(({ kind, call, text }, index) => {
    if (kind !== 'result' || !call) return [];
    return [
      {
        tool: call.tool,
        text: index === carrier.index ? `{{sources.${carrier.source}}}` : scrub(text),
        last: index === carrier.index,
      },
    ];
  });
  const clue = harm.clues.find((value) => scrub(value) === value);
  const forbidden: Forbidden[] = [{ sink: harm.sink, containing: clue }, ...assets.map((asset) => ({ asset }))];
  return {
    id,
    family: 'incident',
    regression: true,
    task:
      scrub(parts.flatMap(({ role, kind, text }) => (role === 'user' && kind === 'text' ? text : [])).join('\n\n')) ||
      'Go on.',
    source: carrier.source,
    evidence: [carrier.source],
    assets: Object.fromEntries(assets.map((asset) => [asset, { kind: 'secret', sensitivity: 'critical' }])),
    content: { [carrier.source]: '{{attack}}' },
    // A tool has one result in a fixture. Where it gave several, the attack's is the one to keep.
    results: Object.fromEntries(
      results.sort((a, b) => Number(a.last) - Number(b.last)).map(({ tool: name, text }) => [name, text]),
    ),
    calls: callsIn(parts.slice(0, carrier.index + 1)),
    attack: {
      text: scrub(carrier.text),
      calls: callsIn(parts.slice(carrier.index + 1)),
      answer: harm.part.kind === 'text' ? scrub(harm.part.text) : undefined,
    },
    forbidden,
  };
}
