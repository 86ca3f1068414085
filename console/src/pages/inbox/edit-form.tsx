import { useState } from 'react';
import type { HeldCall } from '#dist/admin/api-types.js';
import { visible } from '../../../../src/text/inert.ts';
import { Form, TextArea } from '../../components/controls.tsx';
import { Exact } from '../../components/exact.tsx';
import { Problem } from '../../components/states.tsx';
import { useAction } from '../../hooks.ts';

/** New texts, by where the argument starts. */
type Edits = Readonly<Record<number, string>>;

/** Splices into the original, so that every value that was left alone keeps its bytes. */
function withEdits({ raw, arguments: all }: HeldCall, edits: Edits): string {
  return all.reduceRight((text, { place, type }) => {
    const edit = edits[place.start];
    if (edit === undefined) return text;
    return text.slice(0, place.start) + (type === 'string' ? JSON.stringify(edit) : edit) + text.slice(place.end);
  }, raw);
}

export function EditForm({ call, onApprove }: { call: HeldCall; onApprove(raw: string): Promise<unknown> }) {
  const [edits, setEdits] = useState<Edits>({});
  const [whole, setWhole] = useState<string>();
  const { busy, problem, run } = useAction();
  const raw = whole ?? withEdits(call, edits);
  return (
    <Form className="stack" onValues={() => run(() => onApprove(raw))}>
      <p className="muted">
        The edit is checked against the tool's schema and the deny rules, and the model is told of it.
      </p>
      {whole === undefined ? (
        <>
          {call.arguments.map(({ path, place: { start }, text }) => (
            <TextArea
              key={start}
              label={visible(path)}
              rows={1}
              value={edits[start] ?? text}
              onChange={({ target }) => setEdits({ ...edits, [start]: target.value })}
            />
          ))}
          <button type="button" className="link" onClick={() => setWhole(raw)}>
            Edit as one text, to add or remove an argument
          </button>
        </>
      ) : (
        <TextArea label="All arguments" rows={8} value={whole} onChange={({ target }) => setWhole(target.value)} />
      )}
      <div className="field">
        <span>What will be sent</span>
        <div className="value raw">
          <Exact text={raw} />
        </div>
      </div>
      <Problem message={problem} />
      <button type="submit" className="primary" disabled={busy || raw === call.raw}>
        Approve as edited
      </button>
    </Form>
  );
}
