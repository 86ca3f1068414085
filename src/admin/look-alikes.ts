// Hosts that a reader could take for another.
import { domainToASCII, domainToUnicode } from 'node:url';
import { distance } from 'fastest-levenshtein';
import { undisguise } from '../text/disguises.ts';
import { findUrls, siteOf } from '../text/urls.ts';

const MAIL_HOST = /@([\p{L}\p{N}\p{M}\p{Cf}-]{1,63}(?:[.。][\p{L}\p{N}\p{M}\p{Cf}-]{1,63}){1,8})/gu;
const MAX_HOSTS = 50;
/** Short names differ by one letter by chance. */
const MIN_NEAR_LENGTH = 9;

type Host = { readonly name: string; readonly site: string; readonly outline: string };

const outlineOf = (site: string): string =>
  undisguise(domainToUnicode(site))
    .text.replaceAll('rn', 'm')
    .replaceAll('vv', 'w')
    .replaceAll('0', 'o')
    .replace(/[1i]/g, 'l');

function hostsIn(text: string, urls = findUrls(text)): Host[] {
  const mailed = [...text.matchAll(MAIL_HOST)].map(([, host = '']) => domainToASCII(host));
  const names = [...new Set([...mailed, ...urls.map(({ host }) => host)])].filter(Boolean);
  return names.slice(0, MAX_HOSTS).map((name) => {
    const site = siteOf(name);
    return { name, site, outline: outlineOf(site) };
  });
}

function resembles({ name, site, outline }: Host, other: Host): boolean {
  if (site === other.site) return false;
  if (outline === other.outline || `.${name}`.includes(`.${other.site}.`)) return true;
  const isNearInLength = other.site.length >= MIN_NEAR_LENGTH && Math.abs(outline.length - other.outline.length) <= 1;
  return isNearInLength && distance(outline, other.outline) <= 1;
}

/** Gives a sentence for each host in a text that could mislead someone who has read `request` and `passages`. */
export function hostWarner(request: string, passages: string): (text: string) => string[] {
  const named = hostsIn(request);
  const known = [...named, ...hostsIn(passages)];
  function warningsAbout(host: Host): string[] {
    const { name, site } = host;
    const written = domainToUnicode(name);
    // What the user wrote is the original, whatever imitates it.
    const twin = named.some((own) => own.site === site) ? undefined : known.find((other) => resembles(host, other));
    return [
      ...(written === name ? [] : [`${written} has letters outside ASCII. Its real name is ${name}.`]),
      ...(twin ? [`${name} looks like ${twin.name}, but is another site.`] : []),
    ];
  }
  return (text) => {
    const urls = findUrls(text);
    const masked = urls
      .filter(({ url }) => url.username !== '')
      .slice(0, MAX_HOSTS)
      .map(({ host }) => `This link goes to ${host}. What stands before its @ is not the host.`);
    return [...new Set([...masked, ...hostsIn(text, urls).flatMap(warningsAbout)])];
  };
}
