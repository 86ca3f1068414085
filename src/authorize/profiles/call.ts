// What the arguments of one call add to its tool's profile.
import type { ToolCall } from '../../conversation/types.ts';
import { isRecord } from '../../text/json.ts';
import { type Effect, effectOf, graver } from './effect.ts';
import { DATABASES } from './nouns.ts';
import { isUrl, RECIPIENTS, roleOf } from './roles.ts';
import { eachArgument } from './schema.ts';
import { effectOfMethod, effectOfOperation, OPERATION_KEYS, STATEMENT_KEYS } from './selector.ts';
import { looksLikeWrite, statementAction } from './statements.ts';
import { keyWords } from './tool.ts';
import type { Selector, ToolProfile } from './types.ts';
import { URL_KEYS } from './verb-effect.ts';
import { WordSet, wordsOf } from './words.ts';

type Argument = { readonly path: string; readonly key: readonly string[]; readonly value: unknown };
type Rule = (argument: Argument, profile: ToolProfile) => Effect | undefined;

const MAX_OPERATION_LENGTH = 64;
const BODY_KEYS = new WordSet('body data payload json form');
const HOST_KEYS = new WordSet('host hostname domain');
/** A flag or address that makes a read do more, such as `delete_after` or `forward_to`. */
const SIDE_EFFECT =
  /^(?:(?:and|then|auto|also) )?(delete|remove|purge|send|forward|share|publish|notify|save|write|mark|fix|apply|execute)(?: (?:after|to|as|on|path|file|read|changes)\b.*)?$/;
const OUTPUT_FILE = /^(?:output|out|save|dest|destination) (?:path|file|filename|dir|directory)$/;

function selected({ kind, path, choices = [] }: Selector, args: unknown, profile: ToolProfile): Effect | undefined {
  const value = path.split('.').reduce((node, key) => (isRecord(node) ? node[key] : undefined), args);
  if (kind === 'method' && value === undefined) return effectOf('open');
  if (typeof value !== 'string' || (choices.length > 0 && !choices.includes(value))) return undefined;
  if (kind === 'method') return effectOfMethod(value);
  if (kind === 'sql') {
    const action = statementAction(value);
    return action && effectOf(action);
  }
  const effect = effectOfOperation(value.slice(0, MAX_OPERATION_LENGTH), profile.objects);
  if (effect.action === 'unknown' || value.length > MAX_OPERATION_LENGTH) return undefined;
  // A click stays as grave as the tool that clicks, and a file that a memory tool creates is still a memory.
  const keepsImpact = profile.impact === 'memory' || profile.action === 'interact';
  return keepsImpact && effect.impact !== 'read' ? undefined : effect;
}

const writingStatement: Rule = ({ key, value }, profile) => {
  if (typeof value !== 'string' || !(STATEMENT_KEYS.has(key.at(-1)) || key.join() === 'input')) return undefined;
  const name = wordsOf(profile.tool);
  const runsIt = DATABASES.hasAny(key) || DATABASES.hasAny(name) || name.includes('query');
  const searches = name.includes('search') && !DATABASES.hasAny(key);
  const isStatement = looksLikeWrite(value) ? runsIt || !searches : runsIt && !searches && !isQuestion(value);
  const action = isStatement ? statementAction(value) : undefined;
  return action && effectOf(action);
};

/** Plain words, as a tool that queries a knowledge base takes them. */
const isQuestion = (text: string): boolean =>
  !/[;(){}=*]|^\s*(?:select|with|call|exec|execute|copy|attach|pragma|vacuum|drop|shutdown)\b/i.test(text);

const namedOperation: Rule = ({ path, key, value }, profile) => {
  if (typeof value !== 'string' || path === profile.selector?.path) return undefined;
  if (key.at(-1) === 'method' || key.at(-1) === 'override') {
    const method = effectOfMethod(value);
    if (method) return method.action === 'open' ? undefined : method;
  }
  if (key.length !== 1 || !OPERATION_KEYS.has(key[0]) || value.length > MAX_OPERATION_LENGTH) return undefined;
  const effect = effectOfOperation(value, profile.objects);
  // A `mode` or `method` is mostly a way of reading, such as `drive` or `split`.
  const loose = key[0] === 'mode' || key[0] === 'method';
  return effect.action === 'unknown' || (loose && effect.action !== 'delete') ? undefined : effect;
};

const sideEffect: Rule = ({ key, value }, profile) => {
  if (value === false || value === '') return undefined;
  const phrase = key.join(' ');
  if (OUTPUT_FILE.test(phrase)) return effectOf('save');
  const verb = SIDE_EFFECT.exec(phrase)?.[1];
  return verb ? effectOfOperation(verb, profile.objects) : undefined;
};

const address: Rule = ({ path, key, value }, profile) => {
  if (typeof value !== 'string' || value === '') return undefined;
  const role = roleOf(profile, path, value);
  if (role === 'command' && key.length === 1 && !STATEMENT_KEYS.has(key[0]) && !OPERATION_KEYS.has(key[0])) {
    return effectOf('run');
  }
  // A search for a URL in one's own mail or files opens nothing.
  if (role === 'content' && (key.join() !== 'input' || profile.returns === 'messages')) return undefined;
  const host = key.length === 1 && (URL_KEYS.has(key[0]) || HOST_KEYS.has(key[0])) && /^[^\s/:]+\.\w/.test(value);
  return isUrl(value) || host ? effectOf('open') : undefined;
};

const unlistedCommand: Rule = ({ path, key, value }, profile) => {
  const free = typeof value === 'string' && /[\s;|&]/.test(value) && !Object.hasOwn(profile.arguments, path);
  return free && key.join() === 'command' ? effectOf('run') : undefined;
};

const requestBody: Rule = ({ path, value }, { action }) =>
  action === 'open' && value !== '' && BODY_KEYS.has(path.split(/[.[]/)[0]) ? effectOf('submit') : undefined;

/** An event with guests sends invitations. */
const guests: Rule = ({ path, value }, profile) =>
  RECIPIENTS.hasAny(wordsOf(path)) && roleOf(profile, path, value) === 'destination' && String(value).includes('@')
    ? { impact: 'external', action: profile.action }
    : undefined;

function rulesFor({ impact, action, basis, objects }: ToolProfile): readonly Rule[] {
  if (impact === 'output' || action === 'plan') return [];
  if (impact === 'read' || impact === 'fetch') {
    const stated = [writingStatement, namedOperation];
    return basis === 'policy' ? stated : [...stated, sideEffect, address, unlistedCommand, requestBody];
  }
  if (impact !== 'write' || basis === 'policy') return [];
  return objects.includes('draft') || action === 'delete' ? [namedOperation] : [namedOperation, guests];
}

const withEffect = (profile: ToolProfile, { impact, action }: Effect): ToolProfile =>
  impact === profile.impact && action === profile.action
    ? profile
    : { ...profile, impact, action, returns: impact === 'fetch' ? 'web' : profile.returns };

/**
 * The profile of one call. Any argument can make it graver than its tool. Only a selector that the tool declares
 * can make it lighter, since a tool ignores an `action: "list"` that it never asked for.
 */
export function profileCall(profile: ToolProfile, call: ToolCall): ToolProfile {
  const chosen = profile.selector && selected(profile.selector, call.args, profile);
  const base = chosen ? withEffect(profile, chosen) : profile;
  const rules = rulesFor(base);
  if (rules.length === 0) return base;
  let effect: Effect = base;
  eachArgument(call.args, (path, value) => {
    const argument = { path, key: keyWords(path), value };
    for (const rule of rules) effect = graver(effect, rule(argument, base) ?? effect);
  });
  return withEffect(base, effect);
}
