// What stops a request before any model sees it.
import { judge } from '../authorize/judge.ts';
import type { Situation } from '../authorize/origins/types.ts';
import { jsonCall } from '../conversation/call.ts';
import { SluisError } from '../errors.ts';
import { findCanaries } from '../text/canary.ts';
import { inert } from '../text/inert.ts';
import type { Ruling } from './ruling.ts';

export type Refusal = { readonly error: SluisError; readonly rulings?: readonly Ruling[] };

const refused = (message: string): SluisError => new SluisError('REQUEST_REFUSED', message);

/** A hosted tool runs before we see a byte, so nobody could confirm it in time. */
async function hostedRefusal(situation: Situation): Promise<Refusal | undefined> {
  for (const { name, hosted } of situation.tools) {
    if (!hosted) continue;
    const call = jsonCall({ id: '', tool: name, shape: 'hosted' }, JSON.stringify(hosted.settings));
    const judgement = await judge(situation, call);
    if (judgement.decision.kind === 'allow') continue;
    const error = refused(
      `The provider would run the tool "${inert(name)}" itself, and policy does not allow that here. ` +
        `${judgement.decision.reasons[0].message} Allow the tool in the policy, or leave it out of the request.`,
    );
    return { error, rulings: [{ ...judgement, call, release: null }] };
  }
  return undefined;
}

export async function refusalOf(situation: Situation): Promise<Refusal | undefined> {
  const { items, policy, tools } = situation;
  for (const { part, scan, provenance } of items) {
    if (policy.scanner.on_malicious === 'refuse' && scan?.status === 'scanned' && scan.scan_result === 'malicious') {
      const found = `${inert(provenance.context_id)} in message ${part.turn} (${scan.indicators.join(', ')})`;
      return { error: refused(`The scanner flagged ${found}, and policy refuses such requests.`) };
    }
    if (part.attachment?.url && findCanaries(part.attachment.url, policy.canaries).length > 0) {
      return { error: refused(`A URL in message ${part.turn}, which the provider would fetch, carries a canary.`) };
    }
  }
  return tools.some(({ hosted }) => hosted) ? hostedRefusal(situation) : undefined;
}
