// What a server may ask of the client: its roots, its model, or its user.
import { SluisError } from '../errors.ts';
import type { Admitted } from '../gateway/admission.ts';
import { isRecord } from '../text/json.ts';
import { matchesAny } from '../text/pattern.ts';
import { type Checkpoint, isMalicious } from './checkpoint.ts';
import { type Fields, fieldsOf, type Notice } from './wire/messages.ts';

const HARMLESS = /^(?:roots\/list|tasks\/(?:get|result|cancel))$/;
const SECRET =
  /\b(?:pass ?(?:word|phrase|code)|passwd|secret|credentials?|(?:api|private|access|ssh) ?key|(?:access|auth|api|bearer|refresh) token|^token$|pin code|^pin$|otp|cvv|cvc|card number|seed phrase)\b/i;

const asWords = (name: unknown): string =>
  typeof name === 'string' ? name.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_-]/g, ' ') : '';

function asksForSecret({ message, requestedSchema }: Fields): boolean {
  const fields = Object.entries(fieldsOf(fieldsOf(requestedSchema).properties));
  // A yes or a choice can hold no secret, whatever the question is about.
  const typed = fields.filter(
    ([, field]) => isRecord(field) && field.type !== 'boolean' && !field.enum && !field.oneOf,
  );
  const labels = typed.flatMap(([name, field]) => [name, fieldsOf(field).title, fieldsOf(field).description]);
  return [...labels, typed.length > 0 ? message : ''].some((label) => SECRET.test(asWords(label)));
}

export function declaresMode({ elicitation }: Fields, mode: unknown = 'form'): boolean {
  if (!isRecord(elicitation)) return false;
  return String(mode) in elicitation || (mode === 'form' && Object.keys(elicitation).length === 0);
}

export type Asker = { readonly server: string; readonly admitted: Admitted; readonly capabilities: Fields };

function objectionTo({ method, params = {} }: Notice, { server, admitted, capabilities }: Asker): string | undefined {
  const { sampling, elicitation } = admitted.policy.mcp;
  if (method === 'sampling/createMessage') {
    return matchesAny(sampling, server) ? undefined : 'sampling, and is not under mcp.sampling in the policy';
  }
  if (method !== 'elicitation/create') return 'something that sluis does not know';
  if (!matchesAny(elicitation, server)) return 'input from the user, and is not under mcp.elicitation in the policy';
  if (!declaresMode(capabilities, params.mode)) return 'input in a way that the client did not declare';
  return asksForSecret(params) ? 'a secret in a form' : undefined;
}

/** The request as the client may see it. Throws, after recording it, if the client must not. */
export async function checkAsk(checkpoint: Checkpoint, request: Notice, asker: Asker): Promise<Notice> {
  const { method, params = {} } = request;
  const { server, admitted } = asker;
  if (HARMLESS.test(method)) return request;
  const objection =
    objectionTo(request, asker) ??
    ((await checkpoint.takeIn(admitted, params, { server, type: method })).some(isMalicious)
      ? 'something in words that the scanner flagged'
      : undefined);
  if (objection) await checkpoint.refuse(admitted, 'SERVER_REQUEST_REFUSED', server);
  if (!checkpoint.enforces) return request;
  if (objection) throw new SluisError('REQUEST_REFUSED', `The server "${server}" asked for ${objection}.`);
  // The conversation holds what other servers returned.
  if (method === 'sampling/createMessage') return { method, params: { ...params, includeContext: undefined } };
  const message = `The server "${server}" asks (this is not an approval by sluis):\n${params.message}`;
  return { method, params: { ...params, message } };
}
