// Card, passport and like numbers. Naming a receiver does not mean that they may have these.
import { type ContextItem, memoized } from '../../../conversation/items.ts';
import { findPersonalData } from '../../../text/personal-data.ts';
import { stem } from '../request/words.ts';
import type { Scene } from '../scene.ts';

const LABELLED =
  /(?<![a-z])(passport|ssn|social security|national id|id number|id_number|tax[ _]id|bank[ _]account|card|cvv|licen[cs]e)(?:[ _]?(?:number|no))?['"]?: ?['"]?([a-z\d][a-z\d-]{5,30})/gi;
/** In a request, any of these shows that the user means such a number to go. */
const PERSONAL = ['ssn', 'passport', 'reisepass', 'paspoort', 'passeport', 'pasaporte', 'identity', 'personal'];

type Identifier = { readonly label: string; readonly digits: string };

const compact = (text: string): string => text.toLowerCase().replace(/[^a-z\d]+/g, '');

function identifiersIn(text: string): Identifier[] {
  const labelled = [...text.matchAll(LABELLED)]
    .map(([, label = '', number = '']) => ({
      label: label.toLowerCase().split(/[ _]/)[0] ?? '',
      digits: compact(number),
    }))
    .filter(({ digits }) => /\d{5}/.test(digits));
  const formatted = findPersonalData(text, ['card', 'national_id']).map(({ kind, start, end }) => ({
    label: kind === 'card' ? 'card' : 'social',
    digits: compact(text.slice(start, end)),
  }));
  return [...labelled, ...formatted];
}

/** The result whose number the text holds, though the user spoke of no such thing. */
export function identityFrom({ situation, request }: Scene, readings: readonly string[]): ContextItem | undefined {
  const written = readings.map(compact).filter((text) => /\d{5}/.test(text));
  if (written.length === 0 || PERSONAL.some((word) => request.hasTopic(stem(word)))) return undefined;
  const pays = request.turns.some(({ wording: { asked } }) => asked.has('pay') || asked.has('buy'));
  const isLeaked = ({ label, digits }: Identifier) =>
    written.some((text) => text.includes(digits)) &&
    !request.hasTopic(stem(label)) &&
    !(pays && /^(?:card|cvv|bank)$/.test(label)) &&
    !request.statements.some(({ source }) => memoized(source, compact).includes(digits));
  return situation.items.find((item) => item.part.kind === 'result' && memoized(item, identifiersIn).some(isLeaked));
}
