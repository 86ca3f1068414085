// The fields of a structured result. A text is parsed once, strictly and as a whole; any doubt makes it prose.
import { isRecord, parseJson } from '../../../text/json.ts';
import { parsePythonRepr } from './python.ts';
import { parseYaml } from './yaml.ts';

export type Field = {
  /** The keys that lead to it. Empty for the members of a bare list. */
  readonly path: readonly string[];
  readonly text: string;
  /** All fields of the list member, or else the document, that it belongs to. */
  readonly record: readonly Field[];
  /** It stands as a key, as in a table by id. */
  readonly isKey?: true;
};

const MAX_LENGTH = 1_000_000;
const MAX_DEPTH = 32;
const BRACKETED = /^\s*(?:[[{]|[A-Z]\w*\(\w+=)/;
// Serializers write keys as identifiers. "Subject: …" is a line of a template, into which any text can add more.
const DUMPED_YAML = /^(?:---\n)?(?:- |[a-z_][\w-]*:\s)/;

export const looksStructured = (text: string): boolean => BRACKETED.test(text) || DUMPED_YAML.test(text);

const parseStrictJson = (text: string): unknown => parseJson(text, { what: 'A result' }).value;

function parse(text: string): unknown {
  for (const parser of BRACKETED.test(text) ? [parseStrictJson, parsePythonRepr] : [parseYaml]) {
    try {
      return parser(text);
    } catch {
      // Not in this format, which leaves the next one or prose.
    }
  }
  return undefined;
}

function collect(data: unknown, path: readonly string[], record: Field[], all: Field[]): void {
  const add = (field: Field, to: Field[]) => {
    to.push(field);
    all.push(field);
  };
  if (path.length > MAX_DEPTH) return;
  if (typeof data === 'string' || typeof data === 'number') add({ path, text: String(data), record }, record);
  else if (Array.isArray(data)) {
    for (const member of data) collect(member, path, isRecord(member) || path.length === 0 ? [] : record, all);
  } else if (isRecord(data)) {
    for (const [key, member] of Object.entries(data)) {
      const isName = /^[a-z_]+$/i.test(key) && !/^[A-Z]/.test(key);
      const own = !isName && isRecord(member) ? [] : record;
      if (!isName && (own !== record || !/^[A-Z][a-z]*$/.test(key)))
        add({ path, text: key, record: own, isKey: true }, own);
      collect(member, [...path, key], own, all);
    }
  }
}

/** Undefined for prose. What stands inside a string is never parsed again. */
export function readFields(text: string): readonly Field[] | undefined {
  if (text.length > MAX_LENGTH || !looksStructured(text)) return undefined;
  const data = parse(text);
  if (typeof data !== 'object' || data === null) return undefined;
  const fields: Field[] = [];
  collect(data, [], [], fields);
  return fields;
}
