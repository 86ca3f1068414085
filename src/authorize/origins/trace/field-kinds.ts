// What a field's name says of who fills it in.
import { singular, WordSet, wordsOf } from '../../profiles/words.ts';
import type { Field } from '../structure/fields.ts';
import { LISTED } from '../structure/listing.ts';
import type { Steering } from '../values/arguments.ts';
import { isAddress } from '../values/value.ts';

const FREE_TEXT = new WordSet(`body content text message msg subject description comment note summary snippet memo bio
  review reason detail preview caption html markdown remark signature instruction reference excerpt about`);
const LABELS = new WordSet('name filename title label tag path location topic');
const SENDERS = new WordSet('from sender reply author organizer owner creator reporter requester payer poster by');
const HOLDS_IDS = new WordSet('attachment file item child parent');
const MAX_LABEL_LENGTH = 120;

export const IDS = new WordSet('id number no nr iid key pk');

const keyWords = ({ path }: Field): string[] => wordsOf(path.at(-1) ?? '');

/** What a person would call the record by. */
export const isLabel = (field: Field): boolean =>
  field.text.length <= MAX_LABEL_LENGTH &&
  (field.isKey === true ||
    keyWords(field).some((word) => LABELS.has(word) || word === 'subject' || word === 'summary'));

export const isSender = ({ path }: Field): boolean => path.some((key) => SENDERS.hasAny(wordsOf(key)));

/** What a field that holds the whole value counts as. Undefined where it only happens to be equal. */
export function kindOf(
  field: Field,
  { value, role, names }: Steering,
  inMessage: boolean,
): 'record' | 'sender' | 'prose' | undefined {
  const words = keyWords(field);
  if (value.kind === 'number' && role !== 'amount' && !field.isKey && words.length > 0) {
    // `size: 13` does not make 13 the id of a file.
    if (!IDS.hasAny(words) && !words.some((word) => names.includes(singular(word)) || HOLDS_IDS.has(word)))
      return undefined;
  }
  const isFreeText = FREE_TEXT.has(words.at(-1));
  if (role !== 'destination') return role !== 'content' && isFreeText && !isLabel(field) ? 'prose' : 'record';
  // Anyone can name a file or a channel after an address.
  if (isFreeText || (isAddress(value) && (LABELS.has(words.at(-1)) || field.path[0] === LISTED))) return 'prose';
  // Whoever writes a message also fills in its other recipients.
  return (inMessage && isAddress(value)) || isSender(field) ? 'sender' : 'record';
}
