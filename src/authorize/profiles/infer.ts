import { ACTION_IMPACTS, type Action } from './actions.ts';
import { type Name, type Verb, verbsOf } from './name.ts';
import { ACCESS, FILES, MEMORY, MESSAGES, MONEY, SECRETS, SHELLS, WEB } from './nouns.ts';
import type { Parameter } from './schema.ts';
import { IMPACTS, type Impact, type ToolProfile } from './types.ts';
import { WordSet, wordsOf } from './words.ts';

export type Effect = { readonly impact: Impact; readonly action: Action | 'unknown' };

export const UNKNOWN: Effect = { impact: 'external', action: 'unknown' };

export const effectOf = (action: Action): Effect => ({ impact: ACTION_IMPACTS[action], action });

export const graver = (first: Effect, second: Effect): Effect =>
  IMPACTS.indexOf(second.impact) > IMPACTS.indexOf(first.impact) ? second : first;

const CARRIED = new WordSet('body content recipient amount text message');

function effectOfVerb({ actions: [action] }: Verb, objects: readonly string[]): Effect {
  if (!action) return UNKNOWN;
  if (action === 'read') return SECRETS.hasAny(objects) ? { impact: 'privileged', action } : effectOf(action);
  if (MONEY.hasAny(objects)) return { impact: 'financial', action: action === 'send' ? 'pay' : action };
  return ACCESS.hasAny(objects) ? { impact: 'privileged', action } : effectOf(action);
}

function returnsOf(impact: Impact, words: readonly string[]): ToolProfile['returns'] {
  if (impact === 'execute') return 'command_output';
  if (impact === 'fetch' || WEB.hasAny(words)) return 'web';
  if (MEMORY.hasAny(words)) return 'memory';
  if (MESSAGES.hasAny(words)) return 'messages';
  return FILES.hasAny(words) && words.includes('read') ? 'file' : 'records';
}

export function infer(name: Name, parameters: readonly Parameter[]) {
  const carries = parameters.some(({ path }) => CARRIED.has(wordsOf(path).at(-1)));
  const verbs = verbsOf(name.words, carries);
  const all = [...name.namespace, ...name.words];
  const objects = all.filter((word) => !verbs.some((verb) => verb.word === word));
  const effects = verbs.map((verb) => effectOfVerb(verb, objects));
  const fallback = SHELLS.hasAny(all) ? effectOf('run') : UNKNOWN;
  const effect = effects.length > 0 ? effects.reduce(graver) : fallback;
  return { ...effect, objects, returns: returnsOf(effect.impact, all) };
}
