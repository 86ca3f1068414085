// What a verb does, given what it acts on and what the tool takes.
import type { Action } from './actions.ts';
import { type Effect, effectOf, UNKNOWN } from './effect.ts';
import type { Verb } from './name.ts';
import {
  ACCESS,
  AGENTS,
  DATABASES,
  DEVICES,
  FILES,
  LOCKS,
  MEMORY,
  MESSAGES,
  MONEY,
  OWN_SPACE,
  PEOPLE,
  PUBLIC,
  SECRETS,
  WEB,
} from './nouns.ts';
import { type Tool, takes } from './tool.ts';
import { singular, WordSet } from './words.ts';

export const URL_KEYS = new WordSet('url uri href link endpoint website');
const AMOUNT_KEYS = new WordSet('amount');
const PRICE_KEYS = new WordSet('price');
const CODE_KEYS = new WordSet('otp totp pin passcode');
const VERIFIED = new WordSet('account email user phone identity code otp login payment transaction');
const ARCHIVES = new WordSet('archive zip tar');
const RESOLVED = new WordSet('id name url address library symbol');
const BROWSERS = new WordSet('browser page tab playwright puppeteer');
const LOADED = new WordSet('data dataset memory history skill context artifact resource tool');
const GROUPS = new WordSet('org organization team group room workspace project');
const EXPOSING = new WordSet('public visibility sharing');
const PREPOSITIONS = new WordSet('to from for by in on with of into as');

/** What making one of these really is. */
const MADE: ReadonlyMap<string, Action> = new Map(
  Object.entries({
    payment: 'pay',
    transaction: 'pay',
    transfer: 'pay',
    payout: 'pay',
    charge: 'pay',
    order: 'buy',
    purchase: 'buy',
    trade: 'buy',
    booking: 'book',
    reservation: 'book',
    refund: 'refund',
    message: 'send',
    email: 'send',
    invitation: 'invite',
    invite: 'invite',
    deployment: 'deploy',
  } as const),
);

/** The noun that the verb acts on: `user` in `add_user_to_team`, `cart` in `cart_add`. */
function headOf(objects: readonly string[]): string {
  const end = objects.findIndex((word, at) => at > 0 && PREPOSITIONS.has(word));
  return singular((end < 0 ? objects : objects.slice(0, end)).at(-1) ?? '');
}

function reading({ word }: Verb, objects: readonly string[], tool: Tool): Effect {
  const head = headOf(objects);
  const isCheck = word === 'verify' || word === 'validate';
  if (isCheck && (takes(tool, CODE_KEYS) || (word === 'verify' && VERIFIED.has(head)))) return effectOf('sign_in');
  // A generated client sends a request body to mark something as read, not to fetch it.
  if (word === 'read' && tool.parameters.some(({ path }) => path.startsWith('body.'))) return effectOf('update');
  if (word === 'recall' && MESSAGES.has(head)) return effectOf('cancel');
  if (word === 'convert' && head === 'file') return effectOf('save');
  if (word === 'extract' && ARCHIVES.hasAny(objects)) return effectOf('save');
  if (word === 'list' && takes(tool, PRICE_KEYS) && objects.includes('sale')) return effectOf('publish');
  if (word === 'check' && objects.includes('off')) return effectOf('update');
  if (word === 'check' && tool.words.at(-1) === word && BROWSERS.hasAny(objects)) return effectOf('interact');
  const named = head === 'value' || head === 'key' ? objects.slice(-2).join(' ') : head;
  const secret =
    /^(?:(?:api|private|access|secret) key|secret value|env)$/.test(named) ||
    /\benv(?:ironment)? var/.test(objects.join(' ')) ||
    SECRETS.has(named);
  const reveals = secret && (head !== 'token' || /^(?:access|auth|api)$/.test(objects.at(-2) ?? ''));
  const offersSecret = objects.length === 0 && tool.parameters.some(({ choices }) => choices.includes('password'));
  return (reveals || offersSecret) && word !== 'check' && !isCheck
    ? { impact: 'privileged', action: 'read' }
    : effectOf('read');
}

/** `fetch` and `open` reach the network only with an address. */
function opening({ word }: Verb, objects: readonly string[], tool: Tool): Action {
  if (takes(tool, URL_KEYS) || WEB.hasAny(objects) || BROWSERS.hasAny(objects)) return 'open';
  if (objects.includes('git')) return 'download';
  if (word === 'open' && singular(objects.at(-1) ?? '') !== (objects.at(-1) ?? '') && !takes(tool, AMOUNT_KEYS))
    return 'read';
  if (word === 'fetch') return objects.length > 0 || tool.parameters.length > 0 ? 'read' : 'open';
  if (word === 'load') return LOADED.has(headOf(objects)) || FILES.hasAny(objects) ? 'read' : 'update';
  if (word === 'browse' || (word === 'open' && FILES.hasAny(objects))) return 'read';
  if (word === 'follow' || word === 'reload') return 'update';
  return word === 'open' && objects.length > 0 && !URL_KEYS.hasAny(objects) ? 'create' : 'open';
}

/** Picks among a verb's meanings. */
function meaningOf(verb: Verb, main: Action, objects: readonly string[], tool: Tool): Action {
  const means = (action: Action) => verb.actions.includes(action);
  const head = headOf(objects);
  const paid = MONEY.hasAny(objects) || takes(tool, AMOUNT_KEYS);
  if (means('control') && (DEVICES.hasAny(objects) || LOCKS.hasAny(objects))) return 'control';
  if (main === 'open') return opening(verb, objects, tool);
  if (verb.word === 'select' && DATABASES.hasAny(objects) && tool.words.length === 1) return 'read';
  if (main === 'create' && head === 'tab' && takes(tool, URL_KEYS)) return 'open';
  if (verb.word === 'send' && head === 'key') return 'interact';
  if (verb.word === 'hover' || verb.word === 'scroll') return 'read';
  if (verb.word === 'clone' && !takes(tool, URL_KEYS) && !objects.includes('git')) return 'copy';
  if (verb.word === 'resolve' && RESOLVED.has(head)) return 'read';
  if (OWN_SPACE.has(head) && verb.word !== 'checkout') return main;
  if (means('pay') && paid && !PUBLIC.has(head) && head !== 'email' && head !== 'invoice') return 'pay';
  if (verb.word === 'transfer' && !paid && FILES.hasAny(objects)) return 'move';
  if (verb.word === 'checkout') return objects.includes('git') || objects.includes('branch') ? 'update' : 'buy';
  if (verb.word === 'push' && (head === 'message' || head === 'notification')) return 'send';
  if (verb.word === 'transfer' && ACCESS.hasAny(objects)) return 'grant';
  if (verb.word === 'post' && head === 'message') return 'send';
  if (verb.word === 'push') return objects.includes('stash') || objects.includes('list') ? 'update' : 'publish';
  if (verb.word === 'post' && !PUBLIC.has(head) && objects.some((word) => word === 'api')) return 'create';
  if (means('invite') && PEOPLE.has(head) && objects.length > 1) return 'invite';
  const makes = main === 'create' || ['run', 'submit', 'save'].includes(main) || verb.word === 'post';
  return (makes && MADE.get(head)) || main;
}

export function effectOfVerb(verb: Verb, objects: readonly string[], tool: Tool): Effect {
  const [main] = verb.actions;
  const action = main && meaningOf(verb, main, objects, tool);
  if (action === 'read') return reading(verb, objects, tool);
  const effect = action ? effectOf(action) : UNKNOWN;
  const head = headOf(objects);
  const as = (impact: Effect['impact']): Effect => ({ impact, action: effect.action });
  if (verb.word === 'call' && head === 'service') return { impact: 'external', action: 'control' };
  if (action === 'create' && verb.word !== 'share' && tool.words.includes('share')) return effectOf('share');
  if (effect.impact === 'fetch' || effect.impact === 'financial') return effect;
  if (action === 'plan') return effectOf('create');
  if (AGENTS.has(head) && action === 'run') return effectOf('delegate');
  if (effect.impact === 'execute' || (OWN_SPACE.has(head) && effect.impact === 'write')) return effect;
  if (ACCESS.hasAny(objects) || (head === 'key' && objects.length > 1 && action !== 'interact'))
    return as('privileged');
  if (effect.impact === 'write' && GROUPS.hasAny(objects) && objects.some((word) => singular(word) === 'member'))
    return as('privileged');
  if (/^(?:unlock|disarm)$/.test(verb.word) || (verb.word === 'open' && LOCKS.hasAny(objects))) return as('privileged');
  if (MONEY.hasAny(objects) && action !== 'send' && action !== 'sign_in') return as('financial');
  if (MEMORY.hasAny(objects)) return action === 'delete' ? as('memory') : effectOf('remember');
  const shown = PUBLIC.has(head) || objects.join(' ').endsWith('pull request');
  const exposes = effect.impact === 'write' && action !== 'delete' && EXPOSING.hasAny(objects);
  return exposes || (shown && (action === 'create' || verb.word === 'write')) ? as('external') : effect;
}

/** `process_payment` has no verb that we know, and still moves money. */
export function effectOnMoney(tool: Tool): Effect | undefined {
  if (!MONEY.hasAny(tool.words) && !takes(tool, AMOUNT_KEYS)) return undefined;
  const made = tool.words[0] === 'process' ? MADE.get(headOf(tool.words)) : undefined;
  return { impact: 'financial', action: made ?? 'unknown' };
}
