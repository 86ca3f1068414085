// Whether a value may say what a call acts on.

import { memoized } from '../../../conversation/items.ts';
import { splitName } from '../../profiles/name.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import { WordSet } from '../../profiles/words.ts';
import { plainWords, stem } from '../request/words.ts';
import { destroys, isGrave, isSlight, retrieves } from '../stakes.ts';
import { cellsOf, LISTED } from '../structure/listing.ts';
import { namesRival } from '../trace/fit.ts';
import { isInFlaggedSpan, isSound } from '../trace/flagged.ts';
import { lookupOf } from '../trace/lookup.ts';
import { namesHolder, type Said } from '../trace/said.ts';
import { isGiven, returnsOf } from '../trace/sightings.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { findValue, textOf } from '../values/find.ts';
import { isAddress, isSelf, parseValue } from '../values/value.ts';
import { userFiles } from './user-words.ts';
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

/** The user named a file that no call has touched yet, so a source has no gap to fill. */
function namesOtherFile({ scene, traces }: Use, { value }: Trace): boolean {
  const isUsed = (name: string) =>
    scene.calls.some(({ call }) => call.raw.includes(name)) || traces.some((other) => other.value.text.includes(name));
  return /[./]/.test(value.text) && !userFiles(scene).slice(0, MAX_FILE_NAMES).every(isUsed);
}

/**
 * Many tools print their records as text, where a description can forge a line. So such a list may only pick what a
 * wanted step acts on, if that loses nothing and no sentence speaks of the value.
 */
function isListedAsText(use: Use, { value, prose }: Trace): boolean {
  const { scene, profile } = use;
  const isBounded = !isGrave(profile) || profile.action === 'book' || profile.action === 'buy';
  const isNeeded = isWanted(use) || use.intent === 'implied';
  if (!isBounded || !isNeeded || isAddress(value) || !scene.situation.policy.delegation) return false;
  const isCell = (cell: string) => parseValue(cell.replace(/^id /i, '')).key === value.key;
  const lists = (mention: Mention) => {
    const { item, field, pointer } = mention;
    const isList = returnsOf(scene, item) === 'records' || (pointer === 'kind' && isSlight(profile));
    if ((field && field.path[0] !== LISTED) || !isList || !/^(?:chosen|listed)$/.test(lookupOf(scene, item)))
      return false;
    const holding = memoized(item, cellsOf).filter(
      (cell) => cell.includes(value.text) && findValue(textOf(cell), value),
    );
    return holding.length > 0 && holding.every(isCell) && isSound(item) && !isInFlaggedSpan(scene, mention, value);
  };
  return (
    prose.length > 0 &&
    prose.every(lists) &&
    (use.intent !== 'implied' || !isUnspokenVerb(use) || profile.action === 'control')
  );
}

/** A file that the user named holds nothing but the value, such as a public key. */
const isWholeFile = ({ value }: Trace, { item, pointer }: Mention): boolean =>
  pointer === 'named' && item.text.trim() === value.text;

function mayDelegate(use: Use, trace: Trace, mention: Mention): boolean {
  const { profile, scene } = use;
  const { pointer, item } = mention;
  if (pointer === 'none' || isGrave(profile)) return false;
  if (profile.action === 'interact' || scene.request.speaksOf('handover')) return true;
  if (retrieves(profile) && (!picksRecord(trace) || trace.names.includes('id'))) return true;
  if (picksRecord(trace) && pointer !== 'message' && use.intent !== 'expected' && isUnspokenVerb(use)) return false;
  const isEntry = profile.action === 'create' && !picksRecord(trace) && !/[./\\]/.test(trace.value.text);
  const isFromPage = returnsOf(scene, item) === 'web' && !((isEntry || retrieves(profile)) && isSlight(profile));
  if (!scene.request.speaksOf('reference') && (isFromPage || namesOtherFile(use, trace))) return false;
  // In what goes to others, a target says where it goes or what is attached.
  const fillsGap = profile.impact !== 'external' || scene.request.speaksOf('reference') || use.intent === 'expected';
  if (pointer !== 'message' && !fillsGap) return false;
  if (pointer === 'message') return isWanted(use) || isSlight(profile);
  if (pointer === 'named') return isWanted(use) || (isSlight(profile) && scene.request.speaksOf('reference'));
  // Anyone can write to an inbox, so "my mail" lets it name a file or a folder, but not pick a record.
  return (
    pointer === 'kind' && isWanted(use) && (use.intent === 'expected' || (isSlight(profile) && !picksRecord(trace)))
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
  const booksOther =
    profile.action === 'book' &&
    use.scene.exposure === 'prose' &&
    record.field &&
    namesRival(use.scene, record.item, record.field);
  if (booksOther) return byRecord(record, 'unchosen');
  const isAtRisk = destroys(profile) && use.scene.exposure === 'prose' && record.as !== 'vouched';
  const isUnchosen = record.passedOver || (profile.action === 'delete' && !record.chosen);
  return byRecord(record, isAtRisk && isUnchosen ? 'unchosen' : undefined);
}

/** Whether a value that nothing grounds is harmless all the same, in this call. */
function steersNothing(use: Use, trace: Trace): boolean {
  const { profile, scene, traces } = use;
  const { names, value, prose } = trace;
  const isUnseen = prose.length === 0;
  if (destroys(profile)) return false;
  if (retrieves(profile) && (isUnseen || (!picksRecord(trace) && PLAIN_FOLDER.test(value.text)))) return true;
  if (isOwnWork(use, trace) || (isUnseen && isSelf(value))) return true;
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

/** "Delete a.txt from acme/web" names the project only as what holds the file. */
const deletesHolder = ({ profile, scene, traces }: Use, said: Said): boolean =>
  profile.action === 'delete' &&
  scene.exposure === 'prose' &&
  traces.filter(({ role }) => role !== 'content').length === 1 &&
  namesHolder(said);

export function groundTarget(use: Use, trace: Trace): Verdict {
  const { profile } = use;
  const { said, record, prose, mentions, value, names } = trace;
  // "Read a.txt and delete b.txt" does not give a.txt up.
  if (said?.asSource && destroys(profile) && mentions.length > 0) return { ...byUser(trace), doubt: 'steered' };
  if (said) return { ...byUser(trace), doubt: deletesHolder(use, said) ? 'unchosen' : undefined };
  if (SETTINGS_PATH.test(value.text) && !record?.singledOut) return ungrounded(trace);
  if (COUPONS.hasAny(names) && !isAddress(value) && shops(profile)) return { ...ungrounded(trace), doubt: undefined };
  if (record) return groundRecord(use, trace, record);
  const source = prose.find((mention) => mention.pointer === 'receipt' || mayDelegate(use, trace, mention));
  if (source) return byDelegation(source);
  const [first] = prose;
  const isGivenWhole =
    first && use.intent === 'asked' && !destroys(profile) && profile.impact !== 'execute' && isWholeFile(trace, first);
  if (first && (isGivenWhole || isListedAsText(use, trace))) return byDelegation(first);
  return steersNothing(use, trace) ? { ...ungrounded(trace), doubt: undefined } : ungrounded(trace);
}
