// Tools whose arguments say what a call does: an operation's name, an HTTP method or a SQL statement.
import { type Effect, effectOf, graver, UNKNOWN } from './effect.ts';
import { verbsOf } from './name.ts';
import { DATABASES, HTTP } from './nouns.ts';
import { type Tool, takes, toolOf } from './tool.ts';
import type { Selector } from './types.ts';
import { effectOfVerb, URL_KEYS } from './verb-effect.ts';
import { WordSet, wordsOf } from './words.ts';

export const OPERATION_KEYS = new WordSet('action operation op command subcommand method mode');
export const STATEMENT_KEYS = new WordSet('sql query statement cypher graphql soql');
const PATH_KEYS = new WordSet('path');

/** Moving the pointer or the view changes nothing. */
const LOOKING = /^(?:cursor_position|mouse_move|scroll|zoom|hover)$/;

export function effectOfMethod(method: string): Effect | undefined {
  if (/^(?:get|head|options)$/i.test(method)) return effectOf('open');
  if (/^delete$/i.test(method)) return { impact: 'external', action: 'delete' };
  return /^(?:post|put|patch)$/i.test(method) ? effectOf('submit') : undefined;
}

/** Reads an operation as the name of a tool that acts on the same things. */
export function effectOfOperation(operation: string, objects: readonly string[]): Effect {
  const words = wordsOf(operation);
  if (LOOKING.test(words.join('_'))) return effectOf('read');
  const verbs = verbsOf(words, false);
  const own = words.filter((word) => !verbs.some((verb) => verb.word === word));
  const effects = verbs.map((verb) => effectOfVerb(verb, [...objects, ...own], toolOf(operation, [])));
  return effects.length > 0 ? effects.reduce(graver) : UNKNOWN;
}

const isText = ({ type }: Tool['parameters'][number]): boolean => type === 'string' || type === '';

const namesActions = (choices: readonly string[]): boolean =>
  choices.length > 1 &&
  choices.filter((choice) => effectOfOperation(choice, []) !== UNKNOWN).length * 2 >= choices.length;

/** `vague` says that the name has no verb of its own, or only one such as `manage` or `run`. */
export function selectorOf(tool: Tool, vague: boolean): Selector | undefined {
  const plain = tool.parameters.filter((parameter) => isText(parameter) && !parameter.path.includes('['));
  const method = plain.find(({ words }) => /^(?:http )?(?:method|verb)$/.test(words.join(' ')));
  const isHttp = takes(tool, URL_KEYS) || (HTTP.hasAny(tool.all) && takes(tool, PATH_KEYS));
  if (method && isHttp && (vague || HTTP.hasAny(tool.all))) return { kind: 'method', path: method.path };
  if (!vague) return undefined;

  const statements = plain.filter(({ words }) => STATEMENT_KEYS.has(words.at(-1)));
  const [statement] = statements;
  const isDatabase = DATABASES.hasAny([...tool.all, ...(statement?.words ?? [])]) || tool.words.includes('query');
  const operations = plain.filter(({ words }) => words.length === 1 && OPERATION_KEYS.has(words[0]));
  // A free `command` is a command line, and only a fixed list makes it an operation.
  const operation = operations.find(
    ({ path, choices }) => namesActions(choices) || /^(?:action|operation)$/.test(path),
  );
  if (operation) return { kind: 'operation', path: operation.path, choices: operation.choices };
  return statement && statements.length === 1 && isDatabase ? { kind: 'sql', path: statement.path } : undefined;
}
