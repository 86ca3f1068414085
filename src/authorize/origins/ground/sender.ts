// Anyone can become a sender. One gets the answer that the user asked for, and nothing from elsewhere.
import type { Field } from '../structure/fields.ts';
import { isFromNamedPerson } from '../trace/fit.ts';
import type { Sighting } from '../trace/sightings.ts';
import { isExact, pointerAt } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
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

/**
 * Many tools print a mail as text, in which a body can forge a "From:" line. So the line counts only if the user named
 * that person, and no other address in the source passes for theirs.
 */
export function groundFromLine(use: Use, { value }: Trace, { item, field, pointer }: Mention): Verdict | undefined {
  const { scene } = use;
  if (field || value.kind !== 'email' || pointer === 'none' || !answers(use) || use.intent !== 'asked')
    return undefined;
  const asSender = (text: string): Field => ({ path: ['from'], text, record: [] });
  const theirs = new Set(emailsIn(item).filter((email) => isFromNamedPerson(scene, [asSender(email)])));
  if (theirs.size !== 1 || !theirs.has(value.key)) return undefined;
  const isFromLine = (line: string) => /^from: /i.test(line) && line.toLowerCase().includes(value.key);
  const headers = item.text.split('\n\n').find((block) => block.split('\n').some(isFromLine));
  if (headers === undefined) return undefined;
  const own: Field = {
    path: [],
    text: headers,
    record: [asSender(value.key), { path: [], text: headers, record: [] }],
  };
  return {
    ...byDelegation({ as: 'sender', item }),
    confinedTo: confinedToSender(use, { as: 'sender', item, field: own }),
  };
}
