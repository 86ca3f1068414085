import { type ReactNode, useState } from 'react';
import type { HeldCall } from '#dist/admin/api-types.js';
import { Exact } from '../../components/exact.tsx';
import { Badge } from '../../components/parts.tsx';
import { spaced } from '../../format.ts';
import { INTENTS, ORIGINS } from '../../words.ts';

/** Characters shown on each side of the marks, until the reader asks for all. */
const MARGIN = 150;
const UNMARKED = 600;

/** Results are often JSON on one line, which reads better with a line for each field. */
const Prose = ({ text }: { text: string }) => <Exact text={text.replace(/(?<=["}]),(?=["{])/g, ',\n')} />;

function Passage({ text, marks }: HeldCall['request']) {
  const [isWhole, setWhole] = useState(false);
  const sorted = marks.toSorted((a, b) => a.start - b.start);
  const from = isWhole ? 0 : text.lastIndexOf(' ', (sorted[0]?.start ?? 0) - MARGIN) + 1;
  const until = isWhole
    ? text.length
    : Math.max(from + (sorted.length > 0 ? 0 : UNMARKED), ...sorted.map(({ end }) => end + MARGIN));
  const pieces: ReactNode[] = [];
  let done = Math.min(from, sorted[0]?.start ?? 0);
  const isCut = { before: done > 0, after: until < text.length };
  for (const { start, end, origin, argument } of sorted) {
    if (start < done) continue;
    pieces.push(
      <Prose key={`before ${start}`} text={text.slice(done, start)} />,
      <mark key={start} className={ORIGINS[origin].tone} data-argument={argument}>
        <Exact text={text.slice(start, end)} />
      </mark>,
    );
    done = end;
  }
  return (
    <>
      <blockquote>
        {isCut.before && '… '}
        {pieces}
        <Prose text={text.slice(done, until)} />
        {isCut.after && ' …'}
      </blockquote>
      {(isCut.before || isCut.after) && (
        <button type="button" className="link" onClick={() => setWhole(true)}>
          Show more of it
        </button>
      )}
    </>
  );
}

export const Passages = ({ call: { request, intent, sources } }: { call: HeldCall }) => (
  <div className="stack tight">
    <h3>Where it came from</h3>
    <div className="passage">
      <div className="spread">
        <strong>The user</strong>
        <Badge {...INTENTS[intent]} />
      </div>
      {request.text && <Passage {...request} />}
    </div>
    {sources.map(({ context_id, source_system, source_uri, trust_class, text, marks }) => (
      <div key={context_id} className="passage">
        <div className="spread">
          <strong>
            <Exact text={source_uri ?? source_system} />
          </strong>
          <Badge label={spaced(trust_class)} tone="plain" icon="file" />
        </div>
        <Passage text={text} marks={marks} />
      </div>
    ))}
  </div>
);
