import type { Span } from '../conversation/types.ts';

export type PersonalData = Span & { readonly kind: 'email' | 'iban' | 'card' | 'phone' | 'national_id' };

function passesLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, '')].reverse().map(Number);
  const sum = digits.reduce((total, digit, i) => total + (i % 2 ? ((digit * 2) % 10) + Number(digit > 4) : digit), 0);
  return sum % 10 === 0;
}

const FORMATS: readonly { kind: PersonalData['kind']; pattern: RegExp; check?: (text: string) => boolean }[] = [
  {
    kind: 'email',
    pattern: /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}\p{L}{2,24}/gu,
  },
  // No checksum: a mistyped account number is still somebody's.
  { kind: 'iban', pattern: /\b[A-Z]{2}\d{2}(?=[ A-Z]{0,6}\d)(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3}|[A-Z0-9]{1,3})?\b/g },
  { kind: 'card', pattern: /(?<![\w.-])[2-6]\d{3}(?:(?:[ -]?\d{4}){3}|[ -]?\d{6}[ -]?\d{4,5})\b/g, check: passesLuhn },
  { kind: 'national_id', pattern: /(?<![\w-])\d{3}-\d{2}-\d{4}(?![\w-])/g },
  {
    kind: 'phone',
    pattern:
      /(?<![\w.+-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|0[1-9](?:[ -]?\d){8,9})(?![\w-])/g,
  },
];

/** Mail addresses and account, card, phone and social security numbers. Spans may overlap. */
export function findPersonalData(text: string, only?: readonly PersonalData['kind'][]): PersonalData[] {
  const hasAddress = text.includes('@');
  const hasNumber = /\d\d/.test(text);
  const mayHold = (kind: PersonalData['kind']) =>
    (only?.includes(kind) ?? true) && (kind === 'email' ? hasAddress : hasNumber);
  return FORMATS.filter(({ kind }) => mayHold(kind)).flatMap(({ kind, pattern, check }) =>
    [...text.matchAll(pattern)]
      .filter(([found]) => check?.(found) ?? true)
      .map((match) => ({ kind, start: match.index, end: match.index + match[0].length })),
  );
}
