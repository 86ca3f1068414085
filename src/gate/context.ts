// Turns a conversation into labelled and scanned items.
import type { Policy } from '../authorize/policy/types.ts';
import { profileTool } from '../authorize/profiles/profile.ts';
import { type ContextItem, isUntrusted } from '../conversation/items.ts';
import type { Caller, Conversation, Part, ToolCall, ToolDefinition, TrustClass } from '../conversation/types.ts';
import { type Content, type Labelled, label } from '../provenance/label.ts';
import { assertItemCount, type Region } from '../provenance/regions.ts';
import { completeRecord } from '../provenance/source.ts';
import type { Scanner } from '../scan/types.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { stringsIn } from '../text/json.ts';
import { matchesPattern } from '../text/pattern.ts';
import type { Contents } from './contents.ts';
import { findEchoes } from './echoes.ts';
import { scanItems } from './scanning.ts';
import type { GateStore } from './store.ts';

const RESULT_CLASSES: Partial<Record<string, TrustClass>> = {
  web: 'third_party_web_content',
  messages: 'inbound_message',
  memory: 'memory',
};

/** From the name alone: the class is in the wrapper, which must not change when the tool list does. */
function resultClass(policy: Policy, { tool }: ToolCall): TrustClass {
  for (const pattern in policy.tools) {
    const given = policy.tools[pattern]?.trust_class;
    if (given && matchesPattern(pattern, tool)) return given;
  }
  return RESULT_CLASSES[profileTool({ name: tool }, policy.tools).returns] ?? 'tool_output';
}

/** All prose in the definitions, wherever in a schema it stands. */
const describe = (tools: readonly ToolDefinition[]): string =>
  tools
    .map(({ name, description = '', schema }) =>
      [`${name}: ${description}`, ...stringsIn(schema).filter((text) => text.includes(' '))].join('\n'),
    )
    .join('\n\n');

export type ContextSources = {
  readonly store: GateStore;
  readonly contents: Contents;
  /** Absent when the layer is removed. */
  readonly scanner?: Scanner;
  readonly policy: Policy;
  readonly caller: Caller;
};

export class ContextReader {
  readonly #sources: ContextSources;
  readonly #contents = new Map<Part, Content>();

  constructor(sources: ContextSources) {
    this.#sources = sources;
  }

  readonly contentOf = (text: string, whole?: Part): Content =>
    (whole && this.#contents.get(whole)) ??
    this.#sources.contents.of(this.#sources.caller.tenant, text, whole !== undefined);

  /** An output is stored before anyone can send it back, so only text that is new to a conversation is looked up anew. */
  echoesIn(
    { part, text, memo }: Pick<ContextItem, 'part' | 'text' | 'memo'>,
    isNew: boolean,
  ): Region[] | Promise<Region[]> {
    const { store, caller } = this.#sources;
    const inSystem = part.role === 'system';
    const none = inSystem ? 'no system echoes' : 'no echoes';
    const key = `echoes ${inSystem} ${caller.key_id} ${caller.user}`;
    // Only this method writes under such keys.
    const known = isNew ? undefined : ((memo.get(none) ?? memo.get(key)) as Region[] | undefined);
    return (
      known ??
      findEchoes(store, caller, text, inSystem).then((regions) => {
        memo.delete(none);
        memo.set(regions.length === 0 ? none : key, regions);
        return regions;
      })
    );
  }

  async read(
    { parts, passages = [] }: Pick<Conversation, 'parts' | 'passages'>,
    first?: ContextItem,
  ): Promise<Labelled> {
    const { policy, caller, scanner } = this.#sources;
    assertItemCount(parts.length);
    const lastAnswer = parts.findLastIndex(({ role }) => role === 'assistant');
    const echoes = new Map<Part, Region[]>();
    for (const [i, part] of parts.entries()) {
      if (part.kind !== 'text' || (part.role !== 'user' && part.role !== 'system')) continue;
      const isNew = part.role === 'user' && i > lastAnswer;
      const content = this.contentOf(part.text, part);
      this.#contents.set(part, content);
      const found = this.echoesIn({ part, text: part.text, memo: content.memo }, isNew);
      echoes.set(part, found instanceof Promise ? await found : found);
    }
    const labelled = label(parts, {
      policy,
      caller,
      passages,
      contentOf: this.contentOf,
      resultClass: (call) => resultClass(policy, call),
      echoesIn: (part) => echoes.get(part) ?? [],
    });
    await OTHERS_FIRST;
    const items = labelled.items.some(isUntrusted) ? labelled.items : await this.#markTrimmed(labelled.items);
    if (first) items.unshift(first);
    return { ...labelled, items: scanner ? await scanItems(scanner, policy, items) : items };
  }

  /** A client may have dropped the result that a turn of the model came from. */
  async #markTrimmed(items: readonly ContextItem[]): Promise<ContextItem[]> {
    const marked = [];
    const last = items.findLast(({ part }) => part.role === 'assistant' && part.kind === 'text');
    for (const item of items) {
      const isAnswer = item.part.role === 'assistant' && item.part.kind === 'text';
      const [echo] = isAnswer ? await this.echoesIn(item, item === last) : [];
      marked.push(echo ? { ...item, inherited: echo.inherited } : item);
    }
    return marked;
  }

  /** One item for all definitions, so that a long tool list costs one scan and one line of the record. */
  toolsItem(tools: readonly ToolDefinition[], { hash, memo }: Content): ContextItem {
    const { caller } = this.#sources;
    const text = String(memo.get(describe) ?? memo.set(describe, describe(tools)).get(describe));
    const source = {
      trust_class: 'tool_description',
      source_type: 'tool_definitions',
      source_system: caller.application,
    } as const;
    return {
      part: { role: 'system', kind: 'document', text, turn: -1 },
      span: { start: 0, end: text.length },
      text,
      memo,
      provenance: completeRecord(source, caller.tenant, hash),
      scan: undefined,
      isolate: undefined,
      groundsNothing: undefined,
      declared: undefined,
      inherited: undefined,
    };
  }
}
