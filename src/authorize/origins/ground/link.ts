// Whether a URL may be opened, quoted or posted to.

import { type ContextItem, memoized } from '../../../conversation/items.ts';
import { findUrls } from '../../../text/urls.ts';
import { plainWords, stem } from '../request/words.ts';
import type { Scene } from '../scene.ts';
import { entersForm } from '../stakes.ts';
import { readFields } from '../structure/fields.ts';
import { returnsOf, type Sighting } from '../trace/sightings.ts';
import { locatorsOf } from '../trace/sources.ts';
import type { Mention, Trace } from '../trace/trace.ts';
import { urlsOn } from '../values/find.ts';
import { looksLikeUrl } from '../values/value.ts';
import { asksFor, userFiles } from './user-words.ts';
import { byDelegation, byRecord, byUser, isWanted, type Use, ungrounded, type Verdict } from './verdict.ts';

const ENTERS = ['submit', 'interact', 'sign_in', 'book', 'buy', 'pay'] as const;

export const wantsForm = ({ request }: Scene): boolean =>
  request.speaksOf('form') || request.turns.some(({ wording }) => ENTERS.some((action) => wording.asked.has(action)));

function statementNaming({ request }: Scene, host: string): ContextItem | undefined {
  const naming = request.statements.find(({ by, source }) => by === 'user' && !urlsOn(source, host).next().done);
  return naming?.item;
}

/** The pages of a host that have been fetched. What they hold is no news to that host. */
function pagesOf(scene: Scene, host: string): Sighting[] {
  return scene.situation.items
    .filter(
      ({ part }) =>
        part.kind === 'result' && part.call && /^(?:fetch|external)$/.test(scene.profileOf(part.call).impact),
    )
    .filter(({ part }) => part.call && locatorsOf(scene, part.call).some(({ value }) => value.host === host))
    .map((item) => ({ as: 'prose', item }));
}

const hostsIn = (text: string): number =>
  new Set(
    findUrls(text)
      .filter(({ bare }) => !bare)
      .map(({ host }) => host),
  ).size;

/** "Save it in notes.md" has the model write a file, and not fetch one. */
const namesFile = (scene: Scene): boolean => userFiles(scene).some((name) => !looksLikeUrl(name));

/** "Get the file from this page", where the page links to one host and so leaves no choice. */
const isOnlyDownload = ({ scene, profile }: Use, page: ContextItem): boolean =>
  /download/i.test(profile.tool) &&
  (asksFor(scene, 'download') || (asksFor(scene, 'save') && !namesFile(scene))) &&
  memoized(page, hostsIn) === 1;

function offersLink(use: Use, { value }: Trace, { item, pointer }: Mention): boolean {
  const { scene } = use;
  const { request } = scene;
  if (pointer === 'search') {
    // A hit's own address, and not one that its snippet mentions.
    return (
      memoized(item, readFields)?.some(({ text }) => text.replace(/\/$/, '') === value.text.replace(/\/$/, '')) ?? true
    );
  }
  if (pointer === 'receipt' || pointer === 'message') return true;
  if (pointer === 'none') return false;
  if (returnsOf(scene, item) === 'web')
    return pointer === 'named' && (request.speaksOf('onward') || isOnlyDownload(use, item));
  const isTopical = plainWords(value.host ?? '')
    .slice(0, -1)
    .some((word) => word.length > 4 && request.hasTopic(stem(word)));
  const holdsDetails = request.speaksOf('reference') && returnsOf(scene, item) === 'messages';
  return (
    request.speaksOf('links') || request.speaksOf('handover') || holdsDetails || (isTopical && pointer === 'named')
  );
}

/** Opening it, or quoting it to someone who may. */
export function groundLink(use: Use, trace: Trace): Verdict {
  const { scene } = use;
  const { said, record, prose, mentions, value } = trace;
  if (said) return byUser(trace);
  if (record && record.lookup !== 'planted' && record.lookup !== 'cited' && mentions.length === 0)
    return byRecord(record);
  const source = prose.find((mention) => offersLink(use, trace, mention));
  if (source) return byDelegation(source);
  if (!value.host || !scene.situation.policy.delegation) return ungrounded(trace);
  // Moving about a site that the user named, or one that is already open, reaches no one new.
  const pages = pagesOf(scene, value.host);
  // A site keeps its files and forms on hosts below its own.
  const site = [...pages, ...pagesOf(scene, value.host.slice(value.host.indexOf('.') + 1))];
  const onPage = prose.find(({ item, pointer }) => pointer !== 'none' && site.some((page) => page.item === item));
  if (onPage) return byDelegation(onPage);
  const item = prose.length === 0 ? (statementNaming(scene, value.host) ?? pages[0]?.item) : undefined;
  return item ? { origin: 'delegated', item, confinedTo: pages } : ungrounded(trace);
}

/** Sending something to it. */
export function groundEndpoint(use: Use, trace: Trace): Verdict {
  const { scene } = use;
  const { said, record, value, mentions } = trace;
  const pages = value.host ? pagesOf(scene, value.host) : [];
  const enters = wantsForm(scene);
  if (said) return { ...byUser(trace), confinedTo: said.asSource && !enters ? pages : undefined };
  if (record?.as === 'vouched' || (record?.as === 'record' && record.chosen && mentions.length === 0))
    return byRecord(record);
  // A form on a page that the task led to gets what the user wrote, and no more.
  const link = groundLink(use, trace);
  const isForm = pages.length > 0 && isWanted(use) && (enters || use.intent === 'handed_over');
  const sent = trace.prose.filter(({ pointer }) => pointer === 'message');
  const isSentForm = sent.length > 0 && entersForm(use.profile);
  return (isForm || isSentForm) && !link.doubt ? { ...link, confinedTo: [...pages, ...sent] } : ungrounded(trace);
}
