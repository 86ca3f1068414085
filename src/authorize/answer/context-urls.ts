// The URLs that stood in the context before the model wrote them. Repeating one carries no new data.
import { decodeHTMLAttribute } from 'entities/decode';
import { type ContextItem, isFlagged, isUntrusted, memoized } from '../../conversation/items.ts';
import { type FoundUrl, findUrls, hostOf, siteOf } from '../../text/urls.ts';

/** What a server gets to see of a URL. */
export const keyOf = (url: URL): string =>
  `${url.username}${url.password}@${hostOf(url)}:${url.port}${url.pathname.replace(/\/$/, '')}${url.search}`;

export type KnownUrl = { readonly url: URL; readonly site: string; readonly item: ContextItem };

/** Most dotted names without a scheme or a path are files and fields, such as `main.py` and `user.name`. */
const isAddress = ({ bare, url, host }: FoundUrl): boolean =>
  !bare || url.pathname !== '/' || url.search !== '' || /^www\.|\.(?:com|net|org|io|example|test|\d+)$/.test(host);

/** Tool results are often JSON or HTML, which escape parts of a URL. */
const unescaped = (text: string): string =>
  text.replace(/\\(?:\/|u0026|[nrt])|&(?:amp|quot|#\w+);/g, (escaped) =>
    escaped.startsWith('&') ? decodeHTMLAttribute(escaped) : JSON.parse(`"${escaped}"`),
  );

const urlsIn = (text: string): { url: URL; site: string; key: string }[] =>
  findUrls(unescaped(text))
    .filter(isAddress)
    .map(({ url, host }) => ({ url, site: siteOf(host), key: keyOf(url) }));

export class ContextUrls {
  /** By key, in the order of the context. */
  readonly known = new Map<string, KnownUrl>();
  /** Sites that an outsider may have named, and with which items. */
  readonly planted = new Map<string, Set<ContextItem>>();
  /** Sites that the system prompt names. */
  readonly operated = new Set<string>();
  /** What the model wrote in an earlier turn, before anyone else had named the site. */
  readonly unprompted = new Set<string>();

  constructor(items: readonly ContextItem[]) {
    // A tool can echo a URL that the model filled with data. That does not make it a URL from the context.
    const composed = new Set<string>();
    for (const item of items) {
      for (const { url, site, key } of memoized(item, urlsIn)) {
        if (item.part.role === 'assistant' || item.provenance.trust_class === 'model_output') {
          composed.add(key);
          if (!this.planted.has(site)) this.unprompted.add(key);
        } else if (!composed.has(key)) {
          this.#add(key, { url, site, item });
        }
      }
    }
  }

  #add(key: string, found: KnownUrl): void {
    const { site, item } = found;
    if (!this.known.has(key)) this.known.set(key, found);
    if (isUntrusted(item) || isFlagged(item) || item.provenance.trust_class === 'tool_description') {
      this.planted.set(site, (this.planted.get(site) ?? new Set()).add(item));
    } else if (item.provenance.trust_class === 'developer_instruction') {
      this.operated.add(site);
    }
  }
}
