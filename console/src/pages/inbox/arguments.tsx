import type { HeldCall, Origin } from '#dist/admin/api-types.js';
import { Code, Exact } from '../../components/exact.tsx';
import { Icon } from '../../components/icon.tsx';
import { Badge } from '../../components/parts.tsx';
import { plural } from '../../format.ts';
import { CARRIED, DOUBTS, type Look, ORIGINS } from '../../words.ts';

const GRAVEST_FIRST: readonly Origin['origin'][] = ['untrusted', 'unknown', 'delegated', 'record', 'user'];
const LONG = 400;

type Props = { argument: HeldCall['arguments'][number]; isEdited: boolean };

function Argument({ argument: { path, type, text, origins, carries, warnings }, isEdited }: Props) {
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
          <Exact text={text} strict={whole !== undefined || type === 'json'} />
        )}
      </div>
      {whole?.doubt && <small>{DOUBTS[whole.doubt]}</small>}
      {inside.map(({ argument, value, origin, doubt }) => (
        <div key={`${argument} ${value}`} className="inside">
          <div className="spread">
            <code>
              <Exact text={value} strict />
            </code>
            <Badge {...ORIGINS[origin]} />
          </div>
          {doubt && <small>{DOUBTS[doubt]}</small>}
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

const Bytes = ({ title, raw }: { title: string; raw: string }) => (
  <details>
    <summary>{title}</summary>
    <div className="value raw">
      <Exact text={raw} />
    </div>
  </details>
);

export const Arguments = ({ call: { arguments: all, raw, proposed_raw } }: { call: HeldCall }) => (
  <div className="stack tight">
    <h3>What will be sent</h3>
    {all.length === 0 && <p className="muted">The call has no arguments.</p>}
    <ul className="stack tight">
      {all.map((argument) => (
        <Argument key={argument.place.start} argument={argument} isEdited={proposed_raw !== undefined} />
      ))}
    </ul>
    <Bytes title="The exact bytes" raw={raw} />
    {proposed_raw && <Bytes title="What the model proposed" raw={proposed_raw} />}
  </div>
);
