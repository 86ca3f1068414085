// Stage 1: cuts parts into items and gives each its record.
import type { Policy } from '../authorize/policy/types.ts';
import { type ContextItem, hasAuthority } from '../conversation/items.ts';
import type { Caller, Part, Passage, Provenance, Span, ToolCall, TrustClass } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { matchesPattern } from '../text/pattern.ts';
import { instructionRegions, notifiedRegions, relayedRegions } from './clients.ts';
import { DeclaredPassages } from './declared.ts';
import { delimitedRegions } from './delimiters.ts';
import { assertItemCount, gaps, overlay, type Region } from './regions.ts';
import { completeRecord, hashFits, type Source, withoutAuthority } from './source.ts';
import { taggedRegions } from './tag.ts';
import { templateRegions } from './templates.ts';

/** A text's keyed hash, and the place for what is derived from it. */
export type Content = { readonly hash: string; readonly memo: Map<unknown, unknown> };

export type Labelling = {
  readonly policy: Policy;
  readonly caller: Caller;
  readonly passages: readonly Passage[];
  /** With a part, when the text is all of it. */
  contentOf(text: string, whole?: Part): Content;
  resultClass(call: ToolCall): TrustClass;
  /** Where a part repeats what a model wrote under untrusted context. */
  echoesIn(part: Part): readonly Region[];
};

export type Labelled = {
  readonly items: ContextItem[];
  /** Why the request must not go on. The items are complete all the same, for the record. */
  readonly refusal?: SluisError;
};

const USER_CLASS = {
  authenticated: 'authenticated_user_input',
  anonymous: 'anonymous_user_input',
  unattended: 'inbound_message',
} as const;

const SOURCE_TYPES = {
  text: 'tool_result',
  result: 'tool_result',
  document: 'document',
  attachment: 'attachment',
  stored: 'stored_context',
  unknown: 'unknown_block',
} as const;

const isAuthored = ({ kind, role }: Part) => kind === 'text' && (role === 'system' || role === 'user');

function sourceOf(part: Part, { caller, resultClass }: Labelling): Source {
  const { role, kind, call } = part;
  const source_system = call?.tool ?? caller.application;
  if (kind === 'call' || (kind === 'text' && role === 'assistant')) {
    return { trust_class: 'model_output', source_type: kind === 'call' ? 'tool_call' : 'model_message', source_system };
  }
  if (isAuthored(part)) {
    const trust_class = role === 'system' ? 'developer_instruction' : USER_CLASS[caller.user_trust];
    return { trust_class, source_type: `${role}_message`, source_system };
  }
  const uploaded = role !== 'tool' && (kind === 'attachment' || kind === 'document');
  const derived = call ? resultClass(call) : uploaded ? 'uploaded_file' : 'tool_output';
  return {
    source_type: SOURCE_TYPES[kind],
    source_uri: part.attachment?.url ?? part.attachment?.name,
    source_system,
    ...part.source,
    trust_class: (part.source && withoutAuthority(part.source)) ?? derived,
  };
}

function regionsOf(part: Part, labelling: Labelling, passages: DeclaredPassages): readonly Region[] {
  const { text, role } = part;
  const { policy, caller } = labelling;
  const declared = role === 'assistant' ? [] : passages.regionsIn(text);
  if (!isAuthored(part)) return declared;
  // These keep text in the task, which would be a gain for text that a stranger wrote.
  const fromClient = role === 'user' && caller.user_trust === 'authenticated';
  const relayed = fromClient ? relayedRegions(text) : [];
  const instructions = fromClient ? instructionRegions(text) : [];
  const echoes = role === 'user' && caller.user_trust === 'unattended' ? [] : labelling.echoesIn(part);
  const delimited = delimitedRegions(text, policy.passages.delimiters);
  const tagged = taggedRegions(text);
  const slots = templateRegions(text, role, policy.passages.templates);
  // A client's own files and summaries stay as they are, whatever elements they hold. A passage can imitate their marks.
  const inPassage = (at: number) =>
    [declared, tagged, slots, delimited].some((regions) => regions.some(({ start, end }) => start <= at && at <= end));
  const clients = [...relayed, ...instructions].filter(
    ({ start, end }) => !inPassage(start) && (end === text.length || !inPassage(end)),
  );
  const layers = [
    tagged,
    slots,
    delimited.filter((region) => !clients.some((outer) => encloses(outer, region))),
    echoes,
    relayed,
    instructions,
    role === 'system' ? notifiedRegions(text) : [],
  ];
  return layers.reduce((regions, weaker) => overlay(text, regions, weaker), declared);
}

const encloses = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

function raisedClass({ sources }: Policy, system: string): TrustClass | undefined {
  for (const pattern in sources) if (matchesPattern(pattern, system)) return sources[pattern]?.trust_class;
  return undefined;
}

function regionSource(region: Region, around: Source, { policy }: Labelling): Source {
  if (region.groundsNothing) return { ...around, ...region.source };
  // Whoever writes text without authority could otherwise claim a review for it.
  const believed = region.declared || region.inPlace || hasAuthority(around.trust_class);
  const source = believed ? region.source : { tenant_id: region.source.tenant_id };
  const fallback = believed ? 'retrieved_internal_document' : around.trust_class;
  const source_system = source.source_system ?? around.source_system;
  const byPolicy = source.source_system === undefined ? undefined : raisedClass(policy, source_system);
  const granted = byPolicy && (region.declared || !hasAuthority(byPolicy)) ? byPolicy : undefined;
  return {
    source_type: 'passage',
    ...source,
    source_system,
    trust_class: granted ?? withoutAuthority(source) ?? fallback,
  };
}

function itemOf(part: Part, span: Span, source: Source, labelling: Labelling, region?: Region): ContextItem {
  const text = part.text.slice(span.start, span.end);
  const { attachment } = part;
  const { hash, memo } = attachment
    ? labelling.contentOf(`${attachment.base64 ?? attachment.url ?? ''}${text}`)
    : labelling.contentOf(text, text.length === part.text.length ? part : undefined);
  const { trust_class } = source;
  const isRequest = isAuthored(part) && !region && trust_class === 'anonymous_user_input';
  const asData = part.path && part.role !== 'assistant' && !attachment && !region?.inPlace && !isRequest;
  return {
    part,
    span,
    text,
    memo,
    provenance: completeRecord(source, labelling.caller.tenant, hash),
    scan: undefined,
    isolate: asData && !hasAuthority(trust_class) ? (region?.outer ?? span) : undefined,
    groundsNothing: region?.groundsNothing,
    declared: region?.declared,
    inherited: region?.inherited,
  };
}

const tampered = (place: string) =>
  new SluisError(
    'CONTENT_HASH_MISMATCH',
    `The content_hash of ${place} is not the SHA-256 of its content, so it changed after it was indexed. Retrieve it again.`,
  );

export function label(parts: readonly Part[], labelling: Labelling): Labelled {
  const { passages, caller } = labelling;
  const items: ContextItem[] = [];
  const declared = new DeclaredPassages(passages);
  const changed = passages.findIndex(({ content, content_hash }) => !hashFits(content, content_hash));
  let refusal = changed < 0 ? undefined : tampered(`passage ${changed}`);

  for (const part of parts) {
    const source = sourceOf(part, labelling);
    const regions = regionsOf(part, labelling, declared);
    assertItemCount(items.length + Math.max(1, regions.length));
    if (regions.length === 0) {
      items.push(itemOf(part, { start: 0, end: part.text.length }, source, labelling));
      continue;
    }
    const own = gaps(part.text, regions).map((span) => itemOf(part, span, source, labelling));
    for (const region of regions) {
      const span = { start: region.start, end: region.end };
      const item = itemOf(part, span, regionSource(region, source, labelling), labelling, region);
      if (!hashFits(item.text, region.source.content_hash)) refusal ??= tampered(`a passage in message ${part.turn}`);
      own.push(item);
    }
    for (const item of own.sort((a, b) => a.span.start - b.span.start)) items.push(item);
  }

  // The model may have a passage in a form that we cannot find, so it counts all the same.
  for (const passage of declared.unlocated()) {
    const { content: text, ...source } = passage;
    const part: Part = { role: 'user', kind: 'document', text, turn: parts.at(-1)?.turn ?? 0 };
    const region: Region = {
      start: 0,
      end: text.length,
      source: { ...source, source_type: 'unlocated_passage' },
      declared: true,
    };
    const span = { start: 0, end: text.length };
    items.push(itemOf(part, span, regionSource(region, sourceOf(part, labelling), labelling), labelling, region));
  }

  const foreign = ({ tenant_id }: Partial<Provenance>) => tenant_id !== undefined && tenant_id !== caller.tenant;
  if (passages.some(foreign) || items.some(({ provenance }) => foreign(provenance))) {
    refusal = new SluisError(
      'CROSS_TENANT',
      "A passage's tenant_id is not this request's tenant. Filter by tenant in the retriever.",
    );
  }
  return { items, refusal };
}
