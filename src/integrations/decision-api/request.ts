// What the decision API and LiteLLM's route share: a provider's request that the caller sends itself.
import type { z } from 'zod';
import type { Caller } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { assertModel, passagesOf } from '../../exchange/exchange.ts';
import type { Turn } from '../../gate/turn.ts';
import type { Permit } from '../../gateway/forwarder.ts';
import type { Services } from '../../gateway/services.ts';
import { PROTOCOLS } from '../../protocols/index.ts';
import type { ProtocolName, WireRequest } from '../../protocols/types.ts';
import { shorten, visible } from '../../text/inert.ts';
import { type JsonDocument, parseJson } from '../../text/json.ts';

/** Checking that no call goes without the others takes time by the square of their number. */
export const MAX_CALLS = 256;

/** One request to an endpoint. */
export type Asked = {
  readonly services: Pick<Services, 'gate' | 'store'>;
  readonly admitted: Pick<Permit, 'caller' | 'policy' | 'restrictions' | 'models' | 'onRecord'>;
  readonly body: JsonDocument;
};

/** Resolves to the JSON text of its answer. */
export type Endpoint = (asked: Asked) => Promise<string>;

type ProviderRequest = {
  readonly route: string;
  readonly format: ProtocolName;
  readonly json: string;
  /** For Gemini, which has it in the path. */
  readonly model?: string;
  readonly approvalIds?: readonly string[];
  readonly caller?: Caller;
};

export type Opened = {
  readonly turn: Turn;
  readonly wire: WireRequest;
  /** The JSON text of the request as a model may see it. */
  rewritten(): string;
};

export function readFields<T>(schema: z.ZodType<T>, { value }: JsonDocument): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'The body'}: ${message}.`);
  throw new SluisError('REQUEST_INVALID', visible(shorten(problems.join(' '), 500)));
}

export async function openRequest({ services, admitted }: Asked, request: ProviderRequest): Promise<Opened> {
  const { route, format, json, model = 'unknown', approvalIds, caller = admitted.caller } = request;
  const { policy, restrictions, onRecord } = admitted;
  const document = parseJson(json, { what: 'The request' });
  const path = format === 'gemini' ? `/v1beta/models/${model}:generateContent` : '';
  const wire = PROTOCOLS[format].read(document, { method: 'POST', path, query: new URLSearchParams() });
  const passages = passagesOf(document);
  assertModel(admitted, wire.conversation.model);
  const turn = await services.gate.open({
    conversation: { ...wire.conversation, passages },
    caller: { ...caller, user: caller.user ?? wire.user ?? null },
    policy,
    restrictions,
    route,
    approvalIds,
    onRecord,
  });
  const rewritten = () => {
    const { edits } = wire.rewrite(turn.edits);
    return document.edit(passages ? [...edits, { op: 'remove', path: ['sluis'] }] : edits).toString();
  };
  return { turn, wire, rewritten };
}
