import { SluisError } from '../../errors.ts';
import { cleared } from '../../exchange/exchange.ts';
import type { Turn } from '../../gate/turn.ts';
import { inert } from '../../text/inert.ts';

type Choice<Model> = {
  readonly asked: Model;
  readonly safer: Model | undefined;
  /** The framework's name for a model's provider, such as `openai.responses`. */
  providerOf(model: Model): string;
};

/** As a policy's `providers` names it. */
const policyName = (provider: string): string => (/google/i.test(provider) ? 'gemini' : provider.replace(/\..*/, ''));

/** The model that policy lets see this request. Where there is none, that is recorded and thrown. */
export async function chooseModel<Model>(
  turn: Turn,
  { asked, safer, providerOf }: Choice<Model>,
): Promise<{ model: Model; provider: string }> {
  const wanted = turn.edits.model;
  const model = wanted && wanted !== turn.situation.model ? safer : asked;
  try {
    if (!model) {
      const problem = `Policy wants the safer model "${inert(wanted ?? '')}" for this request.`;
      throw new SluisError('REQUEST_REFUSED', `${problem} Give it to the middleware as safer_model.`);
    }
    const chosen = { model, provider: policyName(providerOf(model)) };
    cleared([chosen], turn);
    return chosen;
  } catch (error) {
    if (error instanceof SluisError) await turn.fail(error);
    throw error;
  }
}
