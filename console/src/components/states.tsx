// What a view shows while it has nothing else to show.
import type { ReactNode } from 'react';
import type { Resource } from '../hooks.ts';
import { Icon, type IconName } from './icon.tsx';

export const Problem = ({ message }: { message?: string }) =>
  message && (
    <p className="note bad problem" role="alert">
      <Icon name="alert" />
      {message}
    </p>
  );

export const Empty = ({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) => (
  <div className="empty">
    <Icon name={icon} />
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export function Loaded<Data>({ resource, children }: { resource: Resource<Data>; children(data: Data): ReactNode }) {
  const { data, error } = resource;
  return (
    <>
      <Problem message={error?.message} />
      {data
        ? children(data)
        : !error && (
            <p className="loading" role="status">
              Loading…
            </p>
          )}
    </>
  );
}
