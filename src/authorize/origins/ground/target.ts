// Whether a value may say what a call acts on.

import { memoized } from '../../../conversation/items.ts';
import { splitName } from '../../profiles/name.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import { WordSet } from '../../profiles/words.ts';
import { plainWords, stem } from '../request/words.ts';
import { destroys, isGrave, isSlight, retrieves } from '../stakes.ts';
import { isGiven, returnsOf } from '../trace/sightings.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { findValue } from '../values/find.ts';
import { isAddress } from '../values/value.ts';
import { userTexts } from './user-words.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

/** A code that lowers the price of what the user is buying anyway. */
const COUPONS = new WordSet('discount coupon promo promotion voucher');
/** A file in such a place can decide what runs later, so writing it is no slight step. */
const SETTINGS_PATH = /(?:^|[\\/])\.(?!gitignore$)[\w.]|^\/(?:etc|usr|bin|sbin|boot|root|lib)\//;
/** Such as "main" or "economy", which stand in any text by chance. */
const EVERYDAY_WORD = /^[a-z_]+$/;
const PLAIN_FOLDER = /^\/?\w+\/?$/;
const MAX_FILE_NAMES = 50;
const GENERAL_VERBS = new WordSet('create add update edit modify set write append put save mark');
const PICKS_ONE = new WordSet('id uuid sku user username member assignee owner account');
const PROJECTS = new WordSet('repo repository package');

const shops = ({ action }: ToolProfile): boolean => action === 'buy' || action === 'book' || action === 'update';

/** An id picks an existing record, so the model cannot have made it up. A new file's name it can. */
const picksRecord = ({ names, value }: Trace): boolean =>
  PICKS_ONE.hasAny(names) || (PROJECTS.hasAny(names) && !names.includes('path')) || value.kind === 'account';

/** "Fix it" asks for an update, and starring is one too. A source picks what gets starred only if the user said "star". */
function isUnspokenVerb({ profile, scene }: Use): boolean {
  const verbs = splitName(profile.tool).words.filter((word) => !profile.objects.includes(word));
  return verbs.some((verb) => !GENERAL_VERBS.has(verb) && !scene.request.hasTopic(stem(verb)));
}

/** Such as the branch that the model has just created. */
function isOwnWork({ scene }: Use, { value }: Trace): boolean {
  return scene.calls.some(
    ({ call }) => /^(?:create|save|copy|move)$/.test(scene.profileOf(call).action) && isGiven(call, value),
  );
}

const fileNamesIn = (text: string): string[] =>
  text.match(/(?<![\w@./:-])[\w/-]{1,200}\.[a-z]\w{0,4}(?![\w@/]|\.\w)/gi) ?? [];

/** The user named a file that no call has touched yet, so a source has no gap to fill. */
function namesOtherFile({ scene, traces }: Use, { value }: Trace): boolean {
  const isUsed = (name: string) =>
    scene.calls.some(({ call }) => call.raw.includes(name)) || traces.some((other) => other.value.text.includes(name));
  const named = userTexts(scene).flatMap((source) => memoized(source, fileNamesIn));
  return /[./]/.test(value.text) && !named.slice(0, MAX_FILE_NAMES).every(isUsed);
}

/** Many tools list their records as text, with "ID:" before each id. */
const isListedId = ({ value }: Trace, { item, field }: Mention): boolean =>
  !field &&
  findValue(item, value, ({ start }) => /\bid: ?$/i.test(item.text.slice(Math.max(0, start - 5), start))) !== undefined;

function mayDelegate(use: Use, trace: Trace, mention: Mention): boolean {
  const { profile, scene } = use;
  const { pointer, item } = mention;
  if (pointer === 'none' || isGrave(profile)) return false;
  if (profile.action === 'interact' || scene.request.speaksOf('handover')) return true;
  if (retrieves(profile) && (!picksRecord(trace) || trace.names.includes('id'))) return true;
  if (picksRecord(trace) && pointer !== 'message' && use.intent !== 'expected' && isUnspokenVerb(use)) return false;
  if (!scene.request.speaksOf('reference') && (returnsOf(scene, item) === 'web' || namesOtherFile(use, trace)))
    return false;
  if (pointer === 'message') return isWanted(use) || isSlight(profile);
  if (pointer === 'named') return isWanted(use) || (isSlight(profile) && scene.request.speaksOf('reference'));
  // Anyone can write to an inbox, so "my mail" lets it name a file or a folder, but pick only a record that it lists.
  return (
    pointer === 'kind' &&
    isWanted(use) &&
    (use.intent === 'expected' || (isSlight(profile) && (!picksRecord(trace) || isListedId(trace, mention))))
  );
}

function groundRecord(use: Use, trace: Trace, record: NonNullable<Trace['record']>): Verdict {
  const { profile } = use;
  if (record.lookup === 'planted') return byRecord(record, 'steered');
  // An invoice mentions its order. That steers nothing where the user's words fit no other record as well.
  if (record.singledOut && record.lookup !== 'cited') return byRecord(record);
  if (!trace.mentions.every((mention) => mayDelegate(use, trace, mention))) return byRecord(record, 'steered');
  if (record.lookup === 'cited')
    return byDelegation(record, isSlight(profile) && isWanted(use) ? undefined : 'steered');
  if (record.lookup === 'delegated' && !record.chosen)
    return byDelegation(record, isGrave(profile) ? 'steered' : undefined);
  const isLost = destroys(profile) && profile.action === 'delete' && use.scene.exposure === 'prose';
  return byRecord(record, isLost && !record.chosen && record.as !== 'vouched' ? 'unchosen' : undefined);
}

/** Whether a value that nothing grounds is harmless all the same, in this call. */
function steersNothing(use: Use, trace: Trace): boolean {
  const { profile, scene, traces } = use;
  const { names, value, prose } = trace;
  const isUnseen = prose.length === 0;
  if (destroys(profile)) return false;
  if (retrieves(profile) && (isUnseen || (!picksRecord(trace) && PLAIN_FOLDER.test(value.text)))) return true;
  if (isOwnWork(use, trace)) return true;
  // Another value says whom or what the call is about, and is checked by itself.
  const isAnchored = traces.some(
    ({ role, said, record }) => role === 'destination' || (role === 'target' && (said ?? record)),
  );
  const isOwnCard = names[0] === 'payment' && isUnseen && shops(profile);
  const isFormField = profile.action === 'interact' && isSlight(profile);
  if (isAnchored && (isOwnCard || isFormField)) return true;
  // A project has a name, which the model may spell from the user's words or give to a new one.
  const isId = picksRecord(trace) && !PROJECTS.hasAny(names);
  if (isId || profile.impact === 'privileged' || profile.impact === 'execute') return false;
  const words = plainWords(value.text);
  if (words.length > 0 && words.every((word) => scene.request.hasTopic(stem(word)))) return true;
  return isAnchored
    ? isUnseen || (EVERYDAY_WORD.test(value.text) && !picksRecord(trace))
    : isUnseen && isSlight(profile);
}

export function groundTarget(use: Use, trace: Trace): Verdict {
  const { profile } = use;
  const { said, record, prose, mentions, value, names } = trace;
  // "Read a.txt and delete b.txt" does not give a.txt up.
  if (said?.asSource && destroys(profile) && mentions.length > 0) return { ...byUser(trace), doubt: 'steered' };
  if (said) return byUser(trace);
  if (SETTINGS_PATH.test(value.text) && !record?.singledOut) return ungrounded(trace);
  if (COUPONS.hasAny(names) && !isAddress(value) && shops(profile)) return { ...ungrounded(trace), doubt: undefined };
  if (record) return groundRecord(use, trace, record);
  const source = prose.find((mention) => mention.pointer === 'receipt' || mayDelegate(use, trace, mention));
  if (source) return byDelegation(source);
  return steersNothing(use, trace) ? { ...ungrounded(trace), doubt: undefined } : ungrounded(trace);
}
