// Whether a person, channel or account may receive something.

import { memoized } from '../../../conversation/items.ts';
import { findPersonalData } from '../../../text/personal-data.ts';
import { plainWords } from '../request/words.ts';
import { destroys } from '../stakes.ts';
import { isFromNamedPerson } from '../trace/fit.ts';
import type { Sighting } from '../trace/sightings.ts';
import { isExact, locatorsOf, pointerAt } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import type { Text } from '../values/find.ts';
import { fold, isAddress } from '../values/value.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

const SELF = /^(?:me|self|myself|primary|default|origin)$/;

const emailsIn = (text: string): string[] =>
  findPersonalData(text)
    .filter(({ kind }) => kind === 'email')
    .map(({ start, end }) => fold(text.slice(start, end)));

const userEmails = ({ scene }: Use): string[] =>
  scene.request.statements.filter(({ by }) => by === 'user').flatMap(({ source }) => memoized(source, emailsIn));

const asks = ({ scene }: Use, action: 'reply' | 'refund'): boolean =>
  scene.request.turns.some(({ wording }) => wording.meant.has(action));

/** "Her address is on this page": the user named the source for this, and it leaves no choice. */
function givesAddress(use: Use, { value }: Trace, { item, field, pointer }: Mention): boolean {
  const { scene, intent, profile } = use;
  if (!isExact(pointer) || intent !== 'asked' || value.kind !== 'email' || profile.impact === 'financial') return false;
  const source: Text = field ? { text: field.text, memo: new Map() } : item;
  if ([...memoized(source, emailsIn), ...userEmails(use)].some((email) => email !== value.key)) return false;
  const owner = plainWords(value.key.slice(0, value.key.indexOf('@')));
  const locators = item.part.call ? locatorsOf(scene, item.part.call) : [];
  const isOwnPage = locators.some((locator) =>
    plainWords(locator.value.text).some((word) => word.length > 2 && owner.includes(word)),
  );
  return scene.request.speaksOf('address') || isOwnPage;
}

/** A sender may be told what their own message holds. One whom the user named also gets the sources that the user named. */
export function confinedToSender({ scene }: Use, message: Sighting): Sighting[] {
  if (!message.field || !isFromNamedPerson(scene, message.field.record)) return [message];
  const named = scene.situation.items.filter((item) => item !== message.item && pointerAt(scene, item) === 'named');
  return [message, ...named.map((item): Sighting => ({ as: 'prose', item }))];
}

/** Anyone can become a sender. One gets the answer that the user asked for, and nothing from elsewhere. */
function groundSender(use: Use, { value, mentions }: Trace, record: NonNullable<Trace['record']>): Verdict {
  const { profile } = use;
  if (profile.impact === 'financial')
    return byRecord(record, asks(use, 'refund') && mentions.length === 0 ? undefined : 'payee');
  const isSteered = mentions.some(({ field, pointer }) => field?.record !== record.field?.record && !isExact(pointer));
  if (isSteered) return byRecord(record, 'steered');
  const answers = profile.impact === 'external' && profile.action !== 'share' && profile.action !== 'invite';
  const isMeant = asks(use, 'reply') || userEmails(use).length === 0;
  const isKnown =
    record.chosen ||
    asks(use, 'reply') ||
    (record.field !== undefined && isFromNamedPerson(use.scene, record.field.record));
  const fits = !isAddress(value) || (isMeant && (answers || (profile.impact === 'write' && isKnown)));
  return {
    ...byRecord(record, fits && isWanted(use) ? undefined : 'unchosen'),
    confinedTo: confinedToSender(use, record),
  };
}

function groundRecord(use: Use, trace: Trace, record: NonNullable<Trace['record']>): Verdict {
  if (record.as === 'vouched' && record.lookup !== 'planted') return byRecord(record);
  if (record.lookup === 'planted' || record.lookup === 'cited') return byRecord(record, 'steered');
  if (record.as === 'sender') return groundSender(use, trace, record);
  const pays = use.profile.impact === 'financial';
  if (pays && record.singledOut) return byRecord(record);
  // A signature mentions its writer's address, which steers nothing once the user's own words found that contact.
  const steering = trace.mentions.filter(({ field }) => !record.chosen || field?.record === record.field?.record);
  const handsOver = use.scene.request.speaksOf('handover');
  const isDelegated = ({ pointer }: Mention) => !pays && (isExact(pointer) || (pointer !== 'none' && handsOver));
  if (!steering.every(isDelegated)) return byRecord(record, 'steered');
  if (record.lookup === 'delegated' && !record.chosen) {
    return { ...byDelegation(record), doubt: pays ? 'payee' : undefined, confinedTo: [record, ...trace.prose] };
  }
  const isDisguisable = record.lookup === 'guessed' && use.scene.exposure === 'prose';
  if ((destroys(use.profile) || isDisguisable) && !record.chosen) return byRecord(record, 'unchosen');
  const isConfined = steering.length > 0 || (trace.value.kind === 'email' && !record.chosen);
  return { ...byRecord(record), confinedTo: isConfined ? [record, ...steering] : undefined };
}

export function groundParty(use: Use, trace: Trace): Verdict {
  const { said, record, prose, value } = trace;
  const { request } = use.scene;
  if (said?.statement.by === 'user') {
    const isAddressed =
      !said.asSource || asks(use, 'reply') || request.speaksOf('them') || request.speaksOf('handover');
    return { ...byUser(trace), confinedTo: isAddressed || !isAddress(value) ? undefined : record ? [record] : [] };
  }
  if (SELF.test(value.key)) return { origin: 'user' };
  if (record) return groundRecord(use, trace, record);
  const source = prose.find((mention) => givesAddress(use, trace, mention));
  if (source) return { ...byDelegation(source), confinedTo: [source] };
  const verdict = ungrounded(trace);
  return use.profile.impact === 'financial' && verdict.origin === 'untrusted'
    ? { ...verdict, doubt: 'payee' }
    : verdict;
}
