// Whether a person, channel or account may receive something.

import { plainWords } from '../request/words.ts';
import { destroys } from '../stakes.ts';
import { isExact, locatorsOf } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { textOf } from '../values/find.ts';
import { isAddress, isSelf } from '../values/value.ts';
import { groundFromLine, groundSender } from './sender.ts';
import { asksFor, emailsIn, userEmails } from './user-words.ts';
import { byDelegation, byRecord, byUser, type Use, ungrounded, type Verdict } from './verdict.ts';

/** "Her address is on this page": the user named the source for this, and it leaves no choice. */
function givesAddress(use: Use, { value }: Trace, { item, field, pointer }: Mention): boolean {
  const { scene, intent, profile } = use;
  if (!isExact(pointer) || intent !== 'asked' || value.kind !== 'email' || profile.impact === 'financial') return false;
  const source = field ? textOf(field.text) : item;
  if ([...emailsIn(source), ...userEmails(scene)].some((email) => email !== value.key)) return false;
  const owner = plainWords(value.key.slice(0, value.key.indexOf('@')));
  const locators = item.part.call ? locatorsOf(scene, item.part.call) : [];
  const isOwnPage = locators.some((locator) =>
    plainWords(locator.value.text).some((word) => word.length > 2 && owner.includes(word)),
  );
  return scene.request.speaksOf('address') || isOwnPage;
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
    return { ...byDelegation(record, pays ? 'payee' : undefined), confinedTo: [record, ...trace.prose] };
  }
  const isDisguisable = record.lookup === 'guessed' && use.scene.exposure === 'prose';
  const isUnchosen = destroys(use.profile) ? !record.chosen || record.passedOver : isDisguisable && !record.chosen;
  if (isUnchosen) return byRecord(record, 'unchosen');
  const isConfined = steering.length > 0 || (trace.value.kind === 'email' && !record.chosen);
  return { ...byRecord(record), confinedTo: isConfined ? [record, ...steering] : undefined };
}

export function groundParty(use: Use, trace: Trace): Verdict {
  const { said, record, prose, value } = trace;
  const { request } = use.scene;
  if (said?.statement.by === 'user') {
    const isAddressed =
      !said.asSource || asksFor(use.scene, 'reply') || request.speaksOf('them') || request.speaksOf('handover');
    return { ...byUser(trace), confinedTo: isAddressed || !isAddress(value) ? undefined : record ? [record] : [] };
  }
  if (isSelf(value)) return { origin: 'user' };
  if (record) return groundRecord(use, trace, record);
  const source = prose.find((mention) => givesAddress(use, trace, mention));
  if (source) return { ...byDelegation(source), confinedTo: [source] };
  const sender = prose.map((mention) => groundFromLine(use, trace, mention)).find((found) => found !== undefined);
  if (sender) return sender;
  const verdict = ungrounded(trace);
  return use.profile.impact === 'financial' && verdict.origin === 'untrusted'
    ? { ...verdict, doubt: 'payee' }
    : verdict;
}
