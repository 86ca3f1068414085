import { type ReactNode, useState } from 'react';
import { useAction } from '../hooks.ts';
import { Dialog, Form, type FormValues } from './controls.tsx';
import { Problem } from './states.tsx';

type Props = {
  label: string;
  /** The dialog's title, and the words on its button. */
  deed: string;
  className?: string;
  onConfirm(values: FormValues): Promise<unknown>;
  children: ReactNode;
};

/** A button for a step that cannot be undone. It asks first. */
export function ConfirmButton({ label, deed, className, onConfirm, children }: Props) {
  const [isAsking, setAsking] = useState(false);
  const { busy, problem, run } = useAction();
  const close = () => setAsking(false);
  return (
    <>
      <button type="button" className={className} onClick={() => setAsking(true)}>
        {label}
      </button>
      {isAsking && (
        <Dialog title={`${deed}?`} onClose={close}>
          <Form className="stack" onValues={(values) => run(() => onConfirm(values).then(close))}>
            {children}
            <Problem message={problem} />
            <button type="submit" className="danger" disabled={busy}>
              {deed}
            </button>
          </Form>
        </Dialog>
      )}
    </>
  );
}
