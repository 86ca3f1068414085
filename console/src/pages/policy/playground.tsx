import { useState } from 'react';
import type { Explanation } from '#dist/admin/api-types.js';
import { shorten } from '../../../../src/text/inert.ts';
import { request } from '../../api.ts';
import { Form, type FormValues, Select, TextArea } from '../../components/controls.tsx';
import { OriginList, Reasons } from '../../components/decision.tsx';
import { Code, Exact } from '../../components/exact.tsx';
import { Badge, Card } from '../../components/parts.tsx';
import { Empty, Problem } from '../../components/states.tsx';
import { capitalized, spaced } from '../../format.ts';
import { useAction } from '../../hooks.ts';
import { ownsAll, useSession } from '../../session.ts';
import { DECISIONS, isSource, SCANS, USER_TRUSTS } from '../../words.ts';
import EXAMPLE from './example.yaml?raw';

const PREVIEW = 240;

const keyed = <Item,>(items: readonly Item[]) => [...items.entries()];

function Verdicts({ calls, items }: Explanation) {
  return (
    <div className="stack tight">
      {calls.length === 0 && <p className="muted">The conversation holds no call.</p>}
      {keyed(calls).map(([place, { tool, decision, origins }]) => (
        <div key={place} className={`node ${DECISIONS[decision.kind].tone}`}>
          <div className="spread">
            <strong>
              <Code text={tool} />
            </strong>
            <Badge {...DECISIONS[decision.kind]} />
          </div>
          <Reasons decision={decision} />
          <OriginList origins={origins} />
        </div>
      ))}
      <h3>What the model read</h3>
      {keyed(items.filter(({ trust_class, scan }) => isSource(trust_class, scan?.scan_result))).map(
        ([place, { trust_class, content, scan }]) => {
          const flag = scan && SCANS[scan.scan_result ?? scan.status];
          return (
            <div key={place} className="passage">
              <div className="spread">
                <strong>{capitalized(spaced(trust_class))}</strong>
                {flag && <Badge {...flag} />}
              </div>
              <blockquote>
                <Exact text={shorten(content, PREVIEW)} />
              </blockquote>
            </div>
          );
        },
      )}
    </div>
  );
}

export function Playground({ policy }: { policy: string }) {
  const [result, setResult] = useState<Explanation>();
  const mayDraft = ownsAll(useSession());
  const { busy, problem, run } = useAction();
  async function decide(values: FormValues): Promise<void> {
    setResult(undefined);
    setResult(await request<Explanation>('POST', 'policy/explain', { ...values, policy: policy || undefined }));
  }
  return (
    <div className="columns">
      <Card
        title="Conversation"
        note="A request body for any provider, or a list of messages. Nothing is stored or sent on."
      >
        <Form className="stack" onValues={(values) => run(() => decide(values))}>
          <TextArea label="JSON or YAML" name="conversation" className="tall" defaultValue={EXAMPLE} required />
          {mayDraft && (
            <details>
              <summary>Try a draft policy</summary>
              <TextArea
                label="Policy in YAML"
                name="policy_text"
                placeholder={'rules:\n  - deny: [send_email]'}
                className="medium"
              />
            </details>
          )}
          <div className="toolbar">
            <Select label="Who writes" name="user_trust" choices={USER_TRUSTS} />
            <button type="submit" className="primary" disabled={busy}>
              Decide
            </button>
          </div>
        </Form>
      </Card>
      <Card title="Decisions" note={result && <Code text={result.policy_version} />}>
        <Problem message={problem} />
        {result ? (
          <Verdicts {...result} />
        ) : (
          !problem && <Empty icon="flask" title="Press Decide to take it through the gate" />
        )}
      </Card>
    </div>
  );
}
