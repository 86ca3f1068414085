// Stage 5 for one request: builds its records and commits them.

import type { DecisionRecord, Outcome, RecordedCall, RecordedItem } from '../audit/types.ts';
import type { AnswerFinding } from '../authorize/answer/types.ts';
import type { Situation } from '../authorize/origins/types.ts';
import { isConsequential } from '../authorize/profiles/types.ts';
import { redactFacts } from '../authorize/redact-facts.ts';
import type { ContextItem } from '../conversation/items.ts';
import type { Usage } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { OTHERS_FIRST } from '../text/cohort.ts';
import { shorten } from '../text/inert.ts';
import { redact, withoutSecrets } from '../text/secrets.ts';
import { iso } from '../text/time.ts';
import { payloadHash } from './approvals.ts';
import type { Pinned } from './contents.ts';
import type { Lineage } from './lineage.ts';
import { callsOf, type Ruling } from './ruling.ts';
import type { Approval, GateStore, Note } from './store.ts';

const PROMPT_TTL = 30 * 24 * 3600;
const EXCERPT_LENGTH = 200;
/** Taken along for redaction, so that the cut cannot halve a secret and hide it from the patterns. */
const EXCERPT_MARGIN = 2000;

export type Spend = {
  readonly provider?: string;
  readonly model?: string;
  readonly usage?: Usage;
  readonly cost_usd?: number;
};

export type Entry = {
  readonly spend?: Spend;
  readonly id: string;
  readonly outcome: Outcome;
  readonly rulings?: readonly Ruling[];
  readonly findings?: readonly AnswerFinding[];
  readonly opened?: readonly Approval[];
  readonly error?: string;
};

export type Recording = {
  readonly store: GateStore;
  readonly lineage: Lineage;
  readonly route: string;
  readonly mode: DecisionRecord['mode'];
  readonly conversation: string;
  /** The tool definitions and the developer's text, stored once under their hashes. */
  readonly pinned: Readonly<Record<'tools' | 'prompt', Pinned>>;
  onRecord?(record: DecisionRecord, opened: readonly Approval[]): void;
};

function excerptOf({ text, scan }: ContextItem): string | undefined {
  const evidence = scan?.status === 'scanned' && scan.scan_result !== 'clean' ? scan.evidence[0] : undefined;
  if (!evidence) return undefined;
  const start = text.lastIndexOf(' ', evidence.start) + 1;
  return shorten(redact(text.slice(start, start + EXCERPT_MARGIN)), EXCERPT_LENGTH);
}

/** Further digits say nothing to a reader, and printing them is slow. A call's facts keep the exact score. */
const recordedScore = (scan: ContextItem['scan']): number =>
  scan?.status === 'scanned' ? Math.round(scan.risk_score * 10_000) / 10_000 : 0;

function recordedItem(item: ContextItem, isolating: boolean): RecordedItem {
  const { provenance, scan } = item;
  const result = scan?.status === 'scanned' ? scan : undefined;
  return {
    context_id: provenance.context_id,
    source_type: provenance.source_type,
    source_system: provenance.source_system,
    source_uri: provenance.source_uri && redact(provenance.source_uri),
    owner_team: provenance.owner_team,
    tenant_id: provenance.tenant_id,
    retrieval_query: provenance.retrieval_query && redact(provenance.retrieval_query),
    retrieval_score: provenance.retrieval_score,
    retrieved_at: provenance.retrieved_at,
    trust_class: provenance.trust_class,
    review_status: provenance.review_status,
    content_hash: provenance.content_hash,
    scan: scan?.status === 'scanned' ? scan.scan_result : (scan?.status ?? 'skipped'),
    risk_score: recordedScore(scan),
    indicators: result?.indicators ?? [],
    isolated: isolating && item.isolate !== undefined,
    declared: item.declared,
    excerpt: excerptOf(item),
  };
}

export class Recorder {
  readonly #recording: Recording;
  /** The record before, and how many items it and its predecessors hold. */
  #last: { readonly previous_id: string; readonly recorded: number } | undefined;

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  /** Resolves to false when an approval among the rulings was used by another request first. */
  async commit(situation: Situation, entry: Entry, echoes: readonly Note[]): Promise<boolean> {
    const { store, lineage, conversation, pinned, mode, onRecord } = this.#recording;
    const { items, caller, policy } = situation;
    const { rulings = [], opened = [] } = entry;
    const place = this.#last ? undefined : lineage.place(caller.tenant, conversation, items);
    const { previous_id = null, recorded = 0 } = this.#last ?? place ?? {};
    const record = this.#build(situation, entry, previous_id, items.slice(recorded));

    // A prompt can hold unmarked documents, so its text is kept only while a policy is being learnt.
    const kept = mode === 'report' ? (['tools', 'prompt'] as const) : (['tools'] as const);
    const unsaved = kept.filter((kind) => !pinned[kind].memo.has(kind));
    const notes = [...echoes];
    for (const kind of unsaved) {
      notes.push({
        kind,
        key: pinned[kind].hash,
        value: pinned[kind].text,
        ttl: kind === 'prompt' ? PROMPT_TTL : undefined,
      });
    }
    if (policy.audit.log_level === 'transcript') {
      const context = items
        .slice(recorded)
        .map(({ provenance, text }) => ({ context_id: provenance.context_id, text }));
      notes.push({
        kind: 'transcript',
        key: record.id,
        value: JSON.stringify({ context, calls: rulings.map(({ call }) => call) }),
      });
    }
    await OTHERS_FIRST;
    const released = rulings.filter(({ release }) => release);
    const stored = await store
      .commit({
        record,
        durable:
          opened.length > 0 || released.some((ruling) => callsOf(ruling).some(({ impact }) => isConsequential(impact))),
        approvals: opened,
        notes,
        redeems: released.map(({ approval }) => approval?.id).filter((id) => id !== undefined),
      })
      .catch(unavailable);
    if (!stored) return false;
    for (const kind of unsaved) pinned[kind].memo.set(kind, true);
    place?.keep(record.id);
    this.#last = { previous_id: record.id, recorded: items.length };
    onRecord?.(record, opened);
    return true;
  }

  #build(
    situation: Situation,
    entry: Entry,
    previous_id: string | null,
    added: readonly ContextItem[],
  ): DecisionRecord {
    const { route, mode, conversation, pinned } = this.#recording;
    const { caller, policy, without, items } = situation;
    const isolating = mode === 'enforce' && !without.has('isolation');
    return {
      type: 'decision',
      id: entry.id,
      at: iso(Date.now()),
      tenant: caller.tenant,
      retention_class: policy.audit.retention_class,
      application: caller.application,
      environment: caller.environment,
      user: caller.user,
      key_id: caller.key_id,
      conversation,
      previous_id,
      items: added.map((item) => recordedItem(item, isolating)),
      route,
      provider: entry.spend?.provider ?? null,
      model_requested: situation.model,
      model_used: entry.spend?.model ?? null,
      policy_version: policy.version,
      bundle: caller.bundle,
      tools_hash: pinned.tools.hash,
      prompt_hash: pinned.prompt.hash,
      mode,
      without: [...without],
      risk_score: items.reduce((most, { scan }) => Math.max(most, recordedScore(scan)), 0),
      calls: (entry.rulings ?? []).map((ruling) => this.#call(caller.tenant, ruling)),
      answer_findings: entry.findings ?? [],
      usage: entry.spend?.usage ?? null,
      cost_usd: entry.spend?.cost_usd ?? null,
      outcome: entry.outcome,
      error: entry.error,
    };
  }

  #call(tenant: string, { call, release, decision, facts, approval }: Ruling): RecordedCall {
    const { store } = this.#recording;
    return {
      tool: shorten(withoutSecrets(call.tool), EXCERPT_LENGTH),
      payload_hash: payloadHash(store, tenant, release ?? call),
      decision,
      facts: redactFacts(facts, (text) => store.keyring.hash(tenant, text)),
      released: release !== null,
      approval: approval && { id: approval.id, decided_by: approval.decided_by, edited: approval.edited },
    };
  }
}

/** The store's own message names its file or host, which is for the log and not for a client. */
export function unavailable(cause: unknown): never {
  if (cause instanceof SluisError && cause.code !== 'AUDIT_UNAVAILABLE') throw cause;
  throw new SluisError(
    'AUDIT_UNAVAILABLE',
    'The store is not available, so nothing was released. Retry; the log has the cause.',
    { cause },
  );
}
