// One conversation, request by request: the sources that were new, the calls, and the decisions.
import type { DecisionRecord, RecordedCall, RecordedItem } from '#dist/admin/api-types.js';
import { OriginList, Reasons } from '../../components/decision.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Badge } from '../../components/parts.tsx';
import { Raw } from '../../components/raw.tsx';
import { capitalized, formatTime, spaced } from '../../format.ts';
import { Link } from '../../router.tsx';
import { DECISIONS, IMPACTS, INTENTS, isSource, ORIGINS, OUTCOMES, SCANS } from '../../words.ts';
import { type Edge, Edges } from './edges.tsx';

type Step = { readonly record: DecisionRecord; readonly sources: readonly RecordedItem[] };

const SPEAKERS: Readonly<Record<string, string>> = { user_message: 'The user', system_message: 'System prompt' };

/** A record repeats the items before it when it starts a new lineage, and the model's own turns are the calls. */
function stepsOf(records: readonly DecisionRecord[]): Step[] {
  const seen = new Set<string>();
  const isNew = ({ context_id }: RecordedItem) => !seen.has(context_id) && seen.add(context_id);
  return records.map((record) => ({
    record,
    sources: record.items.filter(({ trust_class, scan }) => isSource(trust_class, scan)).filter(isNew),
  }));
}

function edgesOf({ id, calls }: DecisionRecord): Edge[] {
  return calls.flatMap(({ facts, decision }, i) => [
    ...[facts, ...(facts.inner ?? [])]
      .flatMap(({ origins }) => origins)
      .flatMap(({ context_id, origin }) =>
        context_id ? { from: context_id, to: `${id} ${i}`, tone: ORIGINS[origin].tone } : [],
      ),
    { from: `${id} ${i}`, to: `${id} ${i} decision`, tone: DECISIONS[decision.kind].tone },
  ]);
}

function Source({ item }: { item: RecordedItem }) {
  const { context_id, source_type, source_system, source_uri, trust_class, scan, indicators, excerpt, isolated } = item;
  const flag = SCANS[scan];
  return (
    <div className={`node ${flag?.tone ?? 'plain'}`} data-node={context_id}>
      <div className="spread">
        <strong>
          <Exact text={SPEAKERS[source_type] ?? source_uri ?? source_system} />
        </strong>
        {flag && <Badge {...flag} />}
      </div>
      <small>
        {[capitalized(spaced(trust_class)), ...(isolated ? ['isolated'] : []), ...indicators.map(spaced)].join(' · ')}
      </small>
      {excerpt && (
        <blockquote>
          <Exact text={excerpt} />
        </blockquote>
      )}
    </div>
  );
}

function Call({ node, call, mode }: { node: string; call: RecordedCall; mode: DecisionRecord['mode'] }) {
  const { tool, facts, decision, released, approval } = call;
  const fate = released ? 'Released' : 'Not released';
  return (
    <div className="proposal">
      <div className="node plain" data-node={node}>
        <div className="spread">
          <strong>
            <Code text={tool} />
          </strong>
          <Badge {...IMPACTS[facts.call.impact]} tone="plain" />
        </div>
        {facts.call.consequential && <small>The user: {INTENTS[facts.intent].label.toLowerCase()}</small>}
        <OriginList origins={[facts, ...(facts.inner ?? [])].flatMap(({ origins }) => origins)} />
      </div>
      <div className={`node ${DECISIONS[decision.kind].tone}`} data-node={`${node} decision`}>
        <div className="spread">
          <Badge {...DECISIONS[decision.kind]} />
          <small>{mode === 'report' ? `${fate}, in report mode` : fate}</small>
        </div>
        <Reasons decision={decision} />
        {approval && (
          <Link to={`approvals/${approval.id}`}>
            {approval.decided_by ? (
              <Exact text={`${approval.edited ? 'Edited' : 'Decided'} by ${approval.decided_by}`} />
            ) : (
              'Open the review'
            )}
          </Link>
        )}
      </div>
    </div>
  );
}

function Answer({ record: { outcome, error, answer_findings, mode } }: { record: DecisionRecord }) {
  const found = answer_findings.map(({ kind, host }) => `${spaced(kind)}${host ? ` to ${host}` : ''}`);
  return (
    <div className="proposal">
      <div className="node plain">
        <strong>{error ? 'No answer' : 'An answer in text'}</strong>
      </div>
      <div className={`node ${OUTCOMES[outcome].tone}`}>
        <Badge {...OUTCOMES[outcome]} />
        {error && <Code text={error} />}
        {found.length > 0 && (
          <Exact text={`${mode === 'report' ? 'Would be removed' : 'Removed'}: ${found.join(', ')}`} />
        )}
      </div>
    </div>
  );
}

export function Picture({ records }: { records: readonly DecisionRecord[] }) {
  return (
    <div className="picture card">
      <div className="lanes">
        <h2>Sources</h2>
        <h2>Calls</h2>
        <h2>Decisions</h2>
      </div>
      {stepsOf(records).map(({ record, sources }) => (
        <div key={record.id} className="step">
          <Raw title={`${formatTime(record.at)} · ${record.id}`} text={JSON.stringify(record, null, 2)} />
          <div className="stack tight">
            {sources.map((item) => (
              <Source key={item.context_id} item={item} />
            ))}
          </div>
          <div className="stack tight">
            {record.calls.map((call, i) => {
              const node = `${record.id} ${i}`;
              return <Call key={node} node={node} call={call} mode={record.mode} />;
            })}
            {(record.calls.length === 0 || record.answer_findings.length > 0) && <Answer record={record} />}
          </div>
        </div>
      ))}
      <Edges edges={records.flatMap(edgesOf)} />
    </div>
  );
}
