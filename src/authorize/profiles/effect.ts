import { ACTION_IMPACTS, type Action } from './actions.ts';
import { IMPACTS, type Impact } from './types.ts';

export type Effect = { readonly impact: Impact; readonly action: string };

/** What a tool counts as when its name says too little: it may pass on what it is given. */
export const UNKNOWN: Effect = { impact: 'external', action: 'unknown' };

export const effectOf = (action: Action): Effect => ({ impact: ACTION_IMPACTS[action], action });

/** Of two with the same impact the first stays, unless the second deletes. */
export function graver(first: Effect, second: Effect): Effect {
  const rise = IMPACTS.indexOf(second.impact) - IMPACTS.indexOf(first.impact);
  return rise > 0 || (rise === 0 && second.action === 'delete') ? second : first;
}
