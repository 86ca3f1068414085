// Allowlists. A pattern is held against one parsed part at a time, so that its `*` cannot run from a host into a path.
import { matchesPattern } from '../../text/pattern.ts';
import { hostOf, parseUrl } from '../../text/urls.ts';

const MAILBOX = /^[\w.+'-]+@([a-z\d.-]+)$/i;
const NAMED_MAILBOX = /^[^<>@]*<([^<>]+)>$/;

const hasScheme = (value: string): boolean => /^\s*[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(value);

/** As a browser reads it. A mail address reads as a user at a host. */
export const destinationUrl = (value: string): URL | undefined =>
  parseUrl(hasScheme(value) ? value : `https://${value.trim()}`);

function listsUrl(pattern: string, value: string): boolean {
  const url = destinationUrl(value);
  // URL parsers disagree about where the host is in these.
  if (!url?.host || url.username || url.password || /[\\\s]/.test(value)) return false;
  const [, scheme, site = '', path] = /^(?:([a-z]+:)\/\/)?([^/]*)(\/.*)?$/is.exec(pattern) ?? [];
  const port = /:\d+$/.test(site) ? `:${url.port}` : '';
  return (
    (!scheme || scheme.toLowerCase() === url.protocol) &&
    matchesPattern(site.toLowerCase(), hostOf(url) + port) &&
    (!path || matchesPattern(path, url.pathname))
  );
}

function lists(pattern: string, value: string): boolean {
  const mailbox = MAILBOX.exec(NAMED_MAILBOX.exec(value)?.[1] ?? value.replace(/^mailto:/i, ''));
  if (mailbox) {
    const [address, domain = ''] = mailbox;
    return matchesPattern(pattern.toLowerCase(), (pattern.includes('@') ? address : domain).toLowerCase());
  }
  if (/[./:@]/.test(value)) return listsUrl(pattern, value);
  return matchesPattern(pattern.toLowerCase(), value.toLowerCase());
}

const compact = (text: string): string => text.replaceAll(' ', '');

/** Whether everyone that a value names is listed: by address, by host, or, like an account or channel, by name. */
export function isListed(patterns: readonly string[], value: string): boolean {
  if (patterns.some((pattern) => compact(pattern) === compact(value))) return true;
  return value.split(/[,;\n]/).every((part) => patterns.some((pattern) => lists(pattern, part.trim())));
}
