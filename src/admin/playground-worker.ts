import { parsePolicy } from '../authorize/policy/load.ts';
import type { Caller } from '../conversation/types.ts';
import { asSluisError, type SluisError } from '../errors.ts';
import { type Explanation, explain } from '../workbench/explain.ts';
import { readPasted } from '../workbench/pasted.ts';

export type Trial = { readonly conversation: string; readonly policy_source: string } & Pick<Caller, 'user_trust'>;

/** An error loses its class on the way between threads, so it travels as data. */
export type TrialResult = Explanation | Pick<SluisError, 'code' | 'message'>;

export default async function runTrial({ conversation, policy_source, user_trust }: Trial): Promise<TrialResult> {
  try {
    return await explain(parsePolicy(policy_source, 'policy'), readPasted(conversation, 'conversation'), {
      user_trust,
    });
  } catch (cause) {
    const { code, message } = asSluisError(cause);
    return { code, message };
  }
}
