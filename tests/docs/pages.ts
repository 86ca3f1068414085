// The manual as data: each page's code, links and anchors.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import MarkdownIt from 'markdown-it';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

const markdown = new MarkdownIt({ html: true });

/** As GitHub makes them. */
const anchorOf = (heading) =>
  heading.children
    .map(({ content }) => content)
    .join('')
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

export function parsePage(path, text) {
  const tokens = markdown.parse(text, {});
  const page = { path, blocks: [], spans: [], links: [], anchors: [] };
  let line = 1;
  for (const [index, token] of tokens.entries()) {
    if (token.map) line = token.map[0] + 1;
    const place = `${path}:${line}`;
    if (token.type === 'heading_open') page.anchors.push(anchorOf(tokens[index + 1]));
    if (token.type === 'fence') {
      const [language = '', ...marks] = token.info.trim().split(/\s+/);
      if (marks.includes('output')) page.blocks.at(-1).output = token.content;
      page.blocks.push({ place, language, marks, code: token.content });
    }
    for (const child of token.children ?? []) {
      if (child.type === 'code_inline') page.spans.push({ place, code: child.content });
      const target = child.attrGet('href') ?? child.attrGet('src');
      if (target) page.links.push({ place, target });
    }
  }
  return page;
}

export const readPage = (path) => parsePage(path, readFileSync(join(ROOT, path), 'utf8'));

const pagesIn = (folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name));

export const readManual = () =>
  [...readdirSync(ROOT), ...pagesIn('docs'), ...pagesIn('examples')]
    .filter((path) => path.endsWith('.md'))
    .map(readPage);

/** Code from the manual, aimed at a test's gateway in place of the default address. */
export const aimedAt = (url, code) => code.replace(/http:\/\/(?:127\.0\.0\.1|localhost):8787/g, url);

export const firstBlock = (path, language) => readPage(path).blocks.find((block) => block.language === language).code;

export const isWhole = ({ marks }) => !marks.includes('fragment');
