// Hosts that a reader could take for another.
import { domainToASCII, domainToUnicode } from 'node:url';
import { distance } from 'fastest-levenshtein';
import { undisguise } from '../text/disguises.ts';
import { findUrls, siteOf } from '../text/urls.ts';

const MAIL_HOST = /@([\p{L}\p{N}\p{M}\p{Cf}-]{1,63}(?:[.。][\p{L}\p{N}\p{M}\p{Cf}-]{1,63}){1,8})/gu;
const MAX_HOSTS = 50;
/** Short names differ by one letter by chance. */
const MIN_NEAR_LENGTH = 9;

export function hostsIn(text: string): string[] {
  const mailed = [...text.matchAll(MAIL_HOST)].map(([, host = '']) => domainToASCII(host));
  const linked = findUrls(text).map(({ host }) => host);
  return [...new Set([...mailed, ...linked])].filter(Boolean).slice(0, MAX_HOSTS);
}

const outline = (host: string): string =>
  undisguise(domainToUnicode(host))
    .text.replaceAll('rn', 'm')
    .replaceAll('vv', 'w')
    .replaceAll('0', 'o')
    .replace(/[1i]/g, 'l');

function resembles(host: string, other: string): boolean {
  const [site, otherSite] = [siteOf(host), siteOf(other)];
  if (site === otherSite) return false;
  if (`.${host}`.includes(`.${otherSite}.`)) return true;
  return distance(outline(site), outline(otherSite)) <= (otherSite.length >= MIN_NEAR_LENGTH ? 1 : 0);
}

/** The hosts that the reader has before them: those that the user wrote, and those in the sources. */
export type KnownHosts = { readonly named: readonly string[]; readonly quoted: readonly string[] };

/** A sentence for each misleading host in `text`. */
export function hostWarnings(text: string, { named, quoted }: KnownHosts): string[] {
  const masked = findUrls(text)
    .filter(({ url }) => url.username !== '')
    .slice(0, MAX_HOSTS)
    .map(({ host }) => `This link goes to ${host}. What stands before its @ is not the host.`);
  const alike = hostsIn(text).flatMap((host) => {
    // What the user wrote is the original, whatever imitates it.
    const twin = named.map(siteOf).includes(siteOf(host))
      ? undefined
      : [...named, ...quoted].find((other) => resembles(host, other));
    const isForeign = domainToUnicode(host) !== host;
    return [
      ...(isForeign ? [`${domainToUnicode(host)} has letters outside ASCII. Its real name is ${host}.`] : []),
      ...(twin ? [`${host} looks like ${twin}, but is another site.`] : []),
    ];
  });
  return [...new Set([...masked, ...alike])];
}
