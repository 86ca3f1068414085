import { type ComponentProps, type FormEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import { Icon } from './icon.tsx';

/** Labels by value. */
type Choices<Value extends string> = Readonly<Record<Value, string>>;

type SegmentsProps<Value extends string> = {
  label: string;
  choices: Choices<Value>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
};

export function Segments<Value extends string>({ label, choices, value, onChange }: SegmentsProps<Value>) {
  // The keys of `choices` are its values.
  const values = Object.keys(choices) as Value[];
  return (
    <fieldset className="segments" aria-label={label}>
      {values.map((choice) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {choices[choice]}
        </button>
      ))}
    </fieldset>
  );
}

type Labelled = { label: string };

export const Input = ({ label, ...rest }: Labelled & ComponentProps<'input'>) => (
  <label className="field">
    <span>{label}</span>
    <input spellCheck={false} autoComplete="off" {...rest} />
  </label>
);

export function TextArea({ label, ...rest }: Labelled & ComponentProps<'textarea'>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea id={id} spellCheck={false} {...rest} />
    </div>
  );
}

export function Select({
  label,
  choices,
  ...rest
}: Labelled & { choices: Choices<string> } & ComponentProps<'select'>) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} {...rest}>
        {Object.entries(choices).map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export const asChoices = (values: readonly string[]): Choices<string> =>
  Object.fromEntries(values.map((value) => [value, value]));

/** The named fields of a form, trimmed, without the empty ones. */
export type FormValues = Readonly<Record<string, string | undefined>>;

export const listIn = (text?: string): string[] | undefined =>
  text
    ?.split(',')
    .map((name) => name.trim())
    .filter(Boolean);

export function Form({ onValues, ...rest }: ComponentProps<'form'> & { onValues(values: FormValues): void }) {
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget)].map(([name, value]) => [name, String(value).trim()]);
    onValues(Object.fromEntries(entries.filter(([, value]) => value !== '')));
  }
  return <form {...rest} onSubmit={submit} />;
}

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <button type="button" className="quiet close" aria-label="Close" onClick={() => dialog.current?.close()}>
        <Icon name="cross" />
      </button>
    </dialog>
  );
}
