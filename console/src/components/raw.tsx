import { useState } from 'react';
import { Exact } from './exact.tsx';

/** A long text behind its title. It is laid out only once it is opened. */
export function Raw({ title, text }: { title: string; text: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      <div className="value raw">{isOpen && <Exact text={text} />}</div>
    </details>
  );
}
