// What a chat window would request on showing an answer.
import MarkdownIt from 'markdown-it';
import { type DefaultTreeAdapterTypes, parseFragment } from 'parse5';

const markdown = new MarkdownIt({ html: true, linkify: true });
const LOADED = new Set(['src', 'srcset', 'poster', 'data', 'background']);
const CSS_URL = /url\(\s{0,8}['"]?([^'")]{1,8192})/g;

function* urlsIn(node: DefaultTreeAdapterTypes.Node, previews: boolean): Generator<string> {
  for (const { name, value } of 'attrs' in node ? node.attrs : []) {
    if (LOADED.has(name) || (name === 'href' && (previews || node.nodeName !== 'a'))) yield value;
    if (name === 'style') for (const [, url = ''] of value.matchAll(CSS_URL)) yield url;
  }
  for (const child of 'childNodes' in node ? node.childNodes : []) yield* urlsIn(child, previews);
}

/** With `previews`, links are requested too, as chat clients do to unfurl them. */
export function requestsOf(answer: string, previews: boolean): string[] {
  const urls = new Set(urlsIn(parseFragment(markdown.render(answer)), previews));
  return [...urls].filter((url) => /^\s*(?:https?:|\/\/)/i.test(url));
}
