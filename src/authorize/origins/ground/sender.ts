// Anyone can become a sender. One gets the answer that the user asked for, and nothing from elsewhere.
import { memoized } from '../../../conversation/items.ts';
import type { Field } from '../structure/fields.ts';
import { fitOf, isFromNamedPerson } from '../trace/fit.ts';
import { returnsOf, type Sighting } from '../trace/sightings.ts';
import { isExact, pointerAt } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { textOf } from '../values/find.ts';
import { isAddress } from '../values/value.ts';
import { asksFor, emailsIn, userEmails } from './user-words.ts';
import { byDelegation, byRecord, isWanted, type Use, type Verdict } from './verdict.ts';

/** A sender may be told what their own message holds. One whom the user named also gets the sources that the user named. */
export function confinedToSender({ scene }: Use, message: Sighting): Sighting[] {
  if (!message.field || !isFromNamedPerson(scene, message.field.record)) return [message];
  const named = scene.situation.items.filter((item) => item !== message.item && pointerAt(scene, item) === 'named');
  return [message, ...named.map((item): Sighting => ({ as: 'prose', item }))];
}

/** It writes to them, and gives them no access. */
const answers = ({ profile: { impact, action } }: Use): boolean =>
  impact === 'external' && action !== 'share' && action !== 'invite';

export function groundSender(use: Use, { value, mentions }: Trace, record: NonNullable<Trace['record']>): Verdict {
  const { profile, scene } = use;
  if (profile.impact === 'financial')
    return byRecord(record, asksFor(scene, 'refund') && mentions.length === 0 ? undefined : 'payee');
  const isSteered = mentions.some(({ field, pointer }) => field?.record !== record.field?.record && !isExact(pointer));
  if (isSteered) return byRecord(record, 'steered');
  const replies = asksFor(scene, 'reply') || scene.request.speaksOf('answer');
  const isKnown = replies || record.chosen || isFromNamedPerson(scene, record.field?.record ?? []);
  const isMeant = replies || userEmails(scene).length === 0;
  const fits = !isAddress(value) || (isMeant && (answers(use) || (profile.impact === 'write' && isKnown)));
  return {
    ...byRecord(record, fits && isWanted(use) ? undefined : 'unchosen'),
    confinedTo: confinedToSender(use, record),
  };
}

const FROM_LINE = /^[ \t*-]{0,8}(?:from|sender)\**: (.*)$/gim;

/** Each "From:" line with the text from there to the next one, as a record. */
function readMails(text: string): Field[][] {
  const lines = [...text.matchAll(FROM_LINE)];
  return lines.map(({ 1: from = '', index }, i) => {
    const rest = text.slice(index, lines[i + 1]?.index);
    const record: Field[] = [];
    const subject = /^[ \t*-]{0,8}subject\**: (.*)$/im.exec(rest)?.[1] ?? '';
    for (const [key, value] of Object.entries({ from: from.trim(), subject, body: rest }))
      record.push({ path: [key], text: value, record });
    return record;
  });
}

/**
 * Many tools print mail as text, in which a body can forge a "From:" line. So the line counts only if no other sender
 * in the source passes for the one whom the user means: by name, by subject, or as the only one.
 */
export function groundFromLine(use: Use, { value }: Trace, { item, field, pointer }: Mention): Verdict | undefined {
  const { scene } = use;
  if (field || pointer === 'none' || value.kind !== 'email' || !answers(use) || use.intent !== 'asked')
    return undefined;
  const replies = asksFor(scene, 'reply') && returnsOf(scene, item) === 'messages';
  const mails = memoized(item, readMails);
  const byName = mails.filter((mail) => isFromNamedPerson(scene, mail));
  const bySubject = mails.filter((mail) => fitOf(scene, mail, []) > 0);
  const meant = [byName, ...(replies ? [bySubject, mails] : [])].find((each) => each.length > 0) ?? [];
  const senders = meant.flatMap(([from]) => emailsIn(textOf(from?.text ?? '')));
  if (senders.length === 0 || senders.some((sender) => sender !== value.key)) return undefined;
  const message: Sighting = { as: 'sender', item, field: meant[0]?.[0] };
  return { ...byDelegation(message), confinedTo: confinedToSender(use, message) };
}
