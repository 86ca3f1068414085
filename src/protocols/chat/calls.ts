// The calls of one choice, from a whole message or from the fragments of a stream.
import { freeTextCall, jsonCall, malformedCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import { argumentText, newId, UNSIGNED, unknownCall } from '../shared/calls.ts';
import { type Fields, jsonList, jsonObject, member } from '../shared/fields.ts';

export const LEGACY = 'function_call';
const KNOWN = ['index', 'id', 'type', 'function', 'custom'];

type Draft = {
  id: string;
  shape: string;
  tool: string;
  raw: string;
  /** The last fragment may have closed the arguments. */
  closed: boolean;
  changed: boolean;
  readonly extras: Map<string, string>;
};

/** `extras` are the members that we do not know, such as the signature that Gemini puts on a call. */
export type WireCall = { readonly call: ToolCall; readonly extras: readonly string[] };

export class CallDrafts {
  readonly #drafts: Draft[] = [];
  readonly #byIndex = new Map<number | typeof LEGACY, Draft>();
  readonly #byId = new Map<string, Draft>();

  /** Returns whether the message or delta holds any part of a call. */
  read(message: Fields, whole: boolean): boolean {
    const entries = message.list('tool_calls');
    for (const entry of entries) this.#readEntry(entry, whole ? this.#open() : this.#draftFor(entry));
    const legacy = message.object(LEGACY);
    if (legacy && (legacy.get('name') || legacy.get('arguments'))) {
      const draft = this.#byIndex.get(LEGACY) ?? this.#open();
      this.#byIndex.set(LEGACY, draft);
      extend(draft, LEGACY, legacy);
      return true;
    }
    return entries.length > 0;
  }

  finish(): WireCall[] {
    const ids = new Set<string>();
    return this.#drafts.map((draft) => {
      // A result finds its call by the id, which some servers leave out or repeat.
      if (draft.shape !== LEGACY && (!draft.id || ids.has(draft.id))) draft.id = newId('call_');
      ids.add(draft.id);
      return { call: toCall(draft), extras: [...draft.extras.values()] };
    });
  }

  #open(): Draft {
    const draft = { id: '', shape: '', tool: '', raw: '', closed: false, changed: false, extras: new Map() };
    this.#drafts.push(draft);
    return draft;
  }

  /** Some servers give no index, and some give every call index 0. Then a new id or name starts the next call. */
  #draftFor(entry: Fields): Draft {
    const index = entry.number('index') ?? -1;
    const id = entry.string('id');
    const named = Boolean((entry.object('function') ?? entry.object('custom'))?.get('name'));
    let draft = (index < 0 && id && this.#byId.get(id)) || this.#byIndex.get(index);
    if (draft && named && draft.tool && (id && draft.id ? id !== draft.id : draft.closed)) {
      draft = undefined;
    }
    draft ??= this.#open();
    this.#byIndex.set(index, draft);
    if (id) this.#byId.set(id, draft);
    return draft;
  }

  #readEntry(entry: Fields, draft: Draft): void {
    draft.id ||= entry.string('id') ?? '';
    const shape = entry.string('type') || draft.shape || (entry.has('custom') ? 'custom' : 'function');
    extend(draft, shape === LEGACY ? 'unknown' : shape, entry.object(shape === 'custom' ? 'custom' : 'function'));
    for (const extra of entry.membersExcept(KNOWN)) draft.extras.set(extra.slice(0, extra.indexOf('":')), extra);
  }
}

function extend(draft: Draft, shape: string, called: Fields | undefined): void {
  const name = called?.string('name') ?? '';
  draft.changed ||= Boolean((draft.shape && draft.shape !== shape) || (draft.tool && name && draft.tool !== name));
  draft.shape ||= shape;
  draft.tool ||= name;
  const fragment = called ? argumentText(called, shape === 'custom' ? 'input' : 'arguments') : '';
  draft.raw += fragment;
  if (fragment.trim()) draft.closed = fragment.trimEnd().endsWith('}');
}

function toCall({ id, shape, tool, raw, changed }: Draft): ToolCall {
  const head = { id, tool, shape };
  if (shape !== 'function' && shape !== 'custom' && shape !== LEGACY) return unknownCall(id, shape, raw);
  if (!tool) return malformedCall(head, raw, 'The call names no tool.');
  if (changed) return malformedCall(head, raw, 'The call changed its name or type on the way.');
  return shape === 'custom' ? freeTextCall(head, raw) : jsonCall(head, raw);
}

function entryJson({ call, extras }: WireCall, index: number | undefined): string {
  const { id, tool: name, raw } = call;
  const entry = call.freeText
    ? { index, id, type: 'custom', custom: { name, input: raw } }
    : { index, id, type: 'function', function: { name, arguments: raw } };
  return jsonObject(entry, extras);
}

/** The fields of a message, or with `indexed` of a delta, that hold these calls. Null stands for none. */
export function callFields(calls: readonly WireCall[], indexed: boolean): [name: string, json: string | null][] {
  const legacy = calls.find(({ call }) => call.shape === LEGACY)?.call;
  const entries = calls
    .filter(({ call }) => call.shape !== LEGACY)
    .map((wire, index) => entryJson(wire, indexed ? index : undefined));
  return [
    ['tool_calls', entries.length > 0 ? jsonList(entries) : null],
    [LEGACY, legacy ? JSON.stringify({ name: legacy.tool, arguments: legacy.raw }) : null],
  ];
}

export const callMembers = (calls: readonly WireCall[], indexed: boolean): string[] =>
  callFields(calls, indexed).flatMap(([name, json]) => (json ? [member(name, json)] : []));

export function finishReason(calls: readonly WireCall[], upstream: string | undefined): string {
  if (upstream === undefined) return calls.length > 0 ? 'tool_calls' : 'stop';
  const forCalls = upstream === 'tool_calls' || upstream === LEGACY;
  return forCalls && calls.length === 0 ? 'stop' : upstream;
}

/** A call approved later, under a new id. */
export function approved(call: ToolCall | undefined, model: string): { calls: WireCall[]; reason: string } {
  if (!call) return { calls: [], reason: 'stop' };
  // Google's endpoint refuses a later request whose call has no signature.
  const extras = /^(?:models\/)?gemini-/.test(model)
    ? [member('extra_content', JSON.stringify({ google: { thought_signature: UNSIGNED } }))]
    : [];
  return {
    calls: [{ call: { ...call, id: newId('call_') }, extras }],
    reason: call.shape === LEGACY ? LEGACY : 'tool_calls',
  };
}
