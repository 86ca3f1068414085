import { useEffect, useRef, useState } from 'react';
import type { HeldCall, Origin } from '#dist/admin/api-types.js';
import { Code, Exact } from '../../components/exact.tsx';
import { Icon } from '../../components/icon.tsx';
import { Badge } from '../../components/parts.tsx';
import { Raw } from '../../components/raw.tsx';
import { plural } from '../../format.ts';
import { CARRIED, DOUBTS, type Look, ORIGINS } from '../../words.ts';

const GRAVEST_FIRST: readonly Origin['origin'][] = ['untrusted', 'unknown', 'delegated', 'record', 'user'];
const LONG = 400;

/** In an address or a command, one foreign letter changes what happens. */
const isExacting = ({ role }: Origin): boolean => role === 'destination' || role === 'command';

const Doubt = ({ doubt }: Origin) => doubt && DOUBTS[doubt] && <small>{DOUBTS[doubt]}</small>;

/** Stands after the last argument. Until that has been in view, it says so above the buttons. */
function MoreBelow() {
  const end = useRef<HTMLDivElement>(null);
  const [isSeen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setSeen(true),
      {
        rootMargin: '100000px 0px -65px',
      },
    );
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      {!isSeen && <p className="more-below">↓ More will be sent</p>}
      <div ref={end} />
    </>
  );
}

type Props = { argument: HeldCall['arguments'][number]; isEdited: boolean };

function Argument({ argument: { path, text, origins, carries, warnings }, isEdited }: Props) {
  const whole = origins.find(({ value }) => value === text);
  const inside = origins.filter(({ value }) => value !== text);
  const gravest = GRAVEST_FIRST.find((kind) => origins.some(({ origin }) => origin === kind));
  const author: Look = { label: isEdited ? 'As a reviewer approved it' : 'Written by the model', tone: 'plain' };
  const cautions = [...warnings, ...carries.map((kind) => CARRIED[kind] ?? kind)];
  return (
    <li className={`argument ${gravest ? ORIGINS[gravest].tone : 'plain'}`}>
      <div className="spread">
        <span className="name">
          <Code text={path} />
          {text.length > LONG && <small> {plural(text.length, 'character')}</small>}
        </span>
        <Badge {...(whole ? ORIGINS[whole.origin] : author)} />
      </div>
      <div className="value">
        {text === '' ? (
          <span className="unseen">empty</span>
        ) : (
          <Exact text={text} strict={whole && isExacting(whole)} />
        )}
      </div>
      {whole && <Doubt {...whole} />}
      {inside.map((found) => (
        <div key={`${found.argument} ${found.value}`} className="inside">
          <div className="spread">
            <code>
              <Exact text={found.value} strict={isExacting(found)} />
            </code>
            <Badge {...ORIGINS[found.origin]} />
          </div>
          <Doubt {...found} />
        </div>
      ))}
      {cautions.map((caution) => (
        <p key={caution} className="caution">
          <Icon name="alert" />
          <Exact text={caution} />
        </p>
      ))}
    </li>
  );
}

export const Arguments = ({ call: { arguments: all, raw, proposed_raw } }: { call: HeldCall }) => (
  <div className="stack tight">
    <h3>What will be sent</h3>
    {all.length === 0 && <p className="muted">The call has no arguments.</p>}
    <ul className="stack tight">
      {all.map((argument) => (
        <Argument key={argument.place.start} argument={argument} isEdited={proposed_raw !== undefined} />
      ))}
    </ul>
    <MoreBelow />
    <Raw title="The exact bytes" text={raw} />
    {proposed_raw && <Raw title="What the model proposed" text={proposed_raw} />}
  </div>
);
