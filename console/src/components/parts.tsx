// The small pieces that every page is made of.
import type { ReactNode } from 'react';
import { formatRelative, formatTime } from '../format.ts';
import { useNow } from '../hooks.ts';
import type { Look } from '../words.ts';
import { Icon } from './icon.tsx';

export const Badge = ({ label, tone, icon }: Look) => (
  <span className={`badge ${tone}`}>
    {icon && <Icon name={icon} />}
    {label}
  </span>
);

export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={formatTime(time)}>
      {formatRelative(time, useNow())}
    </time>
  );
}

type Titled = { title: string; note?: ReactNode; actions?: ReactNode; children: ReactNode };

export const PageFrame = ({ title, note, actions, children }: Titled) => (
  <div className="page">
    <div className="heading">
      <div>
        <h1>{title}</h1>
        {note && <p>{note}</p>}
      </div>
      {actions}
    </div>
    {children}
  </div>
);

export const Card = ({ title, note, actions, children }: Titled) => (
  <section className="card">
    <div className="heading">
      <div>
        <h2>{title}</h2>
        {note && <p>{note}</p>}
      </div>
      {actions}
    </div>
    {children}
  </section>
);

/** Names and values. Those without a value are left out. */
export const Facts = ({ of }: { of: Readonly<Record<string, ReactNode>> }) => (
  <dl className="facts">
    {Object.entries(of)
      .filter(([, value]) => value)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
  </dl>
);

export function Risk({ score }: { score: number }) {
  return (
    <span className={`risk ${score >= 0.5 ? 'bad' : 'plain'}`}>
      <span>
        <span style={{ width: `${score * 100}%` }} />
      </span>
      {score.toFixed(2)}
    </span>
  );
}
