// Reads any YAML file that users write, and says where it is wrong.
import { closest, distance } from 'fastest-levenshtein';
import { isAlias, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { type ErrorCode, messageOf, SluisError } from '../errors.ts';
import { visible } from './inert.ts';
import { formatPath } from './json.ts';

export type YamlSource = { readonly text: string; readonly file: string; readonly code: ErrorCode };

const MAX_PROBLEMS = 10;

/** What copying from a web page or a chat leaves behind, and YAML would misread or blame on something else. */
const SLIPS = [
  [/^```/m, 'remove the Markdown fence (```) around the file.'],
  [/^ *(?:- +)?(?:[\w.*-]+:|-)?\u00a0/m, 'this line has a no-break space where a plain space belongs.'],
] as const;

const mustQuote = (first: string | undefined): string | undefined =>
  first === '!' || first === '*' ? `a value that starts with ${first} must be in quotes.` : undefined;

/** " Did you mean …?" when a known word is near, and otherwise the choices, if they are few. */
export function suggest(word: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const nearest = closest(word.toLowerCase(), known);
  if (distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3) || nearest.includes(word)) {
    return ` Did you mean "${nearest}"?`;
  }
  return known.length <= 24 ? ` Choose from: ${known.join(', ')}.` : '';
}

const EXPECTED: Partial<Record<string, string>> = {
  array: 'a list, such as [one, two]',
  object: 'fields, each on a line as "name: value"',
  record: 'fields, each on a line as "name: value"',
  number: 'a number, without quotes or a unit',
  boolean: 'true or false',
  string: 'text. Put it in quotes',
};

const explain: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'unrecognized_keys') {
    const def = issue.inst?._zod.def;
    const known = def && 'shape' in def ? Object.keys(def.shape ?? {}) : [];
    return issue.keys.map((key) => `unknown field "${key}".${suggest(key, known)}`).join(' ');
  }
  if (issue.input === undefined) return 'this field is required.';
  if (issue.input === null) return 'this field has no value. Give one, or remove the field.';
  if (issue.code === 'invalid_value') {
    return `"${issue.input}" is not allowed here.${suggest(String(issue.input), issue.values.map(String))}`;
  }
  return issue.code === 'invalid_type' && EXPECTED[issue.expected]
    ? `expected ${EXPECTED[issue.expected]}.`
    : undefined;
};

/** Every problem reads `FILE:LINE:COLUMN: field: cause`. Put further checks in the schema to get their places too. */
export function parseYamlFile<T>(schema: z.ZodType<T>, { text, file, code }: YamlSource): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { lineCounter, prettyErrors: false, merge: true });
  const fail = (problems: readonly (readonly [offset: number, message: string])[]): never => {
    const lines = problems.slice(0, MAX_PROBLEMS).map(([offset, message]) => {
      const { line, col } = lineCounter.linePos(offset);
      return visible(`${file}:${line || 1}:${col || 1}: ${message}`);
    });
    throw new SluisError(code, lines.join('\n'));
  };
  const offsetOf = (path: readonly PropertyKey[], key?: string): number => {
    const node = path.length > 0 ? document.getIn(path, true) : document.contents;
    const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
    const found = pair?.key ?? node;
    if (isNode(found)) return found.range?.[0] ?? 0;
    return path.length > 0 ? offsetOf(path.slice(0, -1)) : 0;
  };

  for (const [pattern, cause] of SLIPS) {
    const at = text.search(pattern);
    if (at >= 0) fail([[at, cause]]);
  }
  const [broken] = [...document.errors, ...document.warnings];
  if (broken) fail([[broken.pos[0], mustQuote(text[broken.pos[0]]) ?? broken.message]]);
  visit(document, (_, node) => {
    // YAML drops a lone `!`, which would turn a condition into its opposite.
    const dangling = isAlias(node) && !node.resolve(document);
    if (dangling || (isScalar(node) && node.tag === '!'))
      fail([[node.range?.[0] ?? 0, `${mustQuote(dangling ? '*' : '!')}`]]);
  });
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    fail([[0, messageOf(error)]]);
  }
  const parsed = schema.safeParse(value, { error: explain });
  if (parsed.success) return parsed.data;
  return fail(
    parsed.error.issues.map((issue) => {
      const field = formatPath(issue.path.filter((step) => typeof step !== 'symbol'));
      const key = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
      return [offsetOf(issue.path, key), field ? `${field}: ${issue.message}` : issue.message] as const;
    }),
  );
}
