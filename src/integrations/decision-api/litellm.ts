// LiteLLM's generic guardrail API. It asks once before the model and once after, and the second time without the messages.
import { z } from 'zod';
import { jsonCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { APPROVAL_ID } from '../../gate/approvals.ts';
import { unavailable } from '../../gate/recorder.ts';
import { unknownCall } from '../../protocols/shared/calls.ts';
import { type Asked, type Endpoint, MAX_CALLS, openRequest, readFields } from './request.ts';

const NOTE = 'litellm';
/** In seconds: how long a model may take to answer. */
const NOTE_TTL = 30 * 60;
/** What LiteLLM sends for a header that its `extra_headers` does not list. */
const MASKED = '[present]';

const fieldsSchema = z.object({
  input_type: z.enum(['request', 'response']),
  litellm_call_id: z.string().nullish(),
  model: z.string().nullish(),
  texts: z.array(z.string()).nullish(),
  structured_messages: z.array(z.unknown()).nullish(),
  tools: z.array(z.unknown()).nullish(),
  tool_calls: z.array(z.unknown()).nullish(),
  request_data: z.record(z.string(), z.unknown()).nullish(),
  request_headers: z.record(z.string(), z.string()).nullish(),
  additional_provider_specific_params: z.object({ rewrite_answers: z.boolean().optional() }).nullish(),
});
type Fields = z.infer<typeof fieldsSchema>;

const functionCall = z.object({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});

/** Between the two questions. It is in the store, since another replica may get the second. */
type Kept = {
  readonly json: string;
  readonly approvalIds: readonly string[];
  readonly user: string | null;
  readonly conversation_id: string | null;
};

type Verdict =
  | { readonly action: 'NONE' }
  | { readonly action: 'BLOCKED'; readonly blocked_reason: string }
  | { readonly action: 'GUARDRAIL_INTERVENED'; texts?: unknown; structured_messages?: unknown; tools?: unknown };

const blocked = (reason: string): Verdict => ({ action: 'BLOCKED', blocked_reason: reason });

function noteKey({ services, admitted: { caller } }: Asked, { litellm_call_id, request_data }: Fields): string {
  const whose = [caller.key_id, request_data?.user_api_key_hash, litellm_call_id];
  return services.store.keyring.hash(caller.tenant, JSON.stringify(whose));
}

function keptOf({ admitted: { caller } }: Asked, fields: Fields): Kept {
  const { model, structured_messages, texts, tools, request_data, request_headers } = fields;
  const named = (name: string) => (request_headers?.[name] === MASKED ? undefined : request_headers?.[name]);
  const user = request_data?.user_api_key_end_user_id ?? named('x-sluis-user') ?? caller.user;
  // Text without roles, as for an embedding, has no authority.
  const messages = structured_messages ?? texts?.map((content) => ({ role: 'tool', content })) ?? [];
  return {
    json: JSON.stringify({ model: model ?? undefined, messages, tools: tools ?? undefined }),
    approvalIds: named('x-sluis-approval')?.match(APPROVAL_ID) ?? [],
    user: typeof user === 'string' ? user : null,
    conversation_id: named('x-sluis-conversation') ?? caller.conversation_id,
  };
}

const open = (asked: Asked, { json, approvalIds, ...who }: Kept) =>
  openRequest(asked, {
    route: 'litellm',
    format: 'chat',
    json,
    approvalIds,
    caller: { ...asked.admitted.caller, ...who },
  });

async function beforeModel(asked: Asked, fields: Fields): Promise<Verdict> {
  const kept = keptOf(asked, fields);
  const { turn, wire, rewritten } = await open(asked, kept);
  if (turn.edits.model && turn.edits.model !== wire.conversation.model) {
    const error = new SluisError(
      'REQUEST_REFUSED',
      'Policy wants a safer model here, which a guardrail cannot choose.',
    );
    await turn.fail(error);
    throw error;
  }
  const note = { kind: NOTE, key: noteKey(asked, fields), value: JSON.stringify(kept), ttl: NOTE_TTL };
  await asked.services.store.remember(asked.admitted.caller.tenant, [note]).catch(unavailable);
  const json = fields.structured_messages ? rewritten() : kept.json;
  if (json === kept.json) return { action: 'NONE' };
  const { messages, tools } = JSON.parse(json);
  return { action: 'GUARDRAIL_INTERVENED', structured_messages: messages, tools };
}

function callOf(entry: unknown): ToolCall {
  const { data } = functionCall.safeParse(entry);
  if (!data) return unknownCall('', 'unknown', JSON.stringify(entry));
  return jsonCall({ id: data.id ?? '', tool: data.function.name, shape: 'function' }, data.function.arguments);
}

async function afterModel(asked: Asked, fields: Fields): Promise<Verdict> {
  const { services, admitted } = asked;
  const key = noteKey(asked, fields);
  const notes = await services.store.notes(admitted.caller.tenant, NOTE, [key]).catch(unavailable);
  const kept = fields.litellm_call_id ? notes.get(key) : undefined;
  if (!kept)
    return blocked("sluis has not seen this answer's request. Set the guardrail's mode to [pre_call, post_call].");
  const calls = (fields.tool_calls ?? []).map(callOf);
  if (calls.length > MAX_CALLS) throw new SluisError('REQUEST_INVALID', `The answer has more than ${MAX_CALLS} calls.`);

  const { turn } = await open(asked, JSON.parse(kept));
  const given = fields.texts ?? [];
  const checked = given.map((text) => turn.checkText(text));
  const texts = checked.map(({ text }) => text);
  const findings = checked.flatMap((each) => each.findings);
  const isEdited = texts.some((text, i) => text !== given[i]);
  // LiteLLM drops an edit of a streamed answer, and does not say whether this one is streamed.
  if (isEdited && !fields.additional_provider_specific_params?.rewrite_answers) {
    await turn.settle({ calls: [], findings });
    const kinds = [...new Set(findings.map(({ kind }) => kind.replace('_', ' ')))].join(', ');
    return blocked(`[sluis] The answer was withheld, because it could carry data out (${kinds}).`);
  }
  // It passes all calls or none.
  const together = calls.map((_, first) => [first, ...calls.keys()]);
  const { rulings, notice } = await turn.settle({ calls, together, text: texts.join('\n'), findings });
  if (rulings.some(({ call, release }) => release?.raw !== call.raw)) {
    return blocked(notice || '[sluis] The answer was withheld, because its structured output could carry data out.');
  }
  return isEdited ? { action: 'GUARDRAIL_INTERVENED', texts } : { action: 'NONE' };
}

export const litellmGuardrail: Endpoint = async (asked) => {
  const fields = readFields(fieldsSchema, asked.body);
  const step = fields.input_type === 'request' ? beforeModel : afterModel;
  const verdict = await step(asked, fields).catch((error) => {
    // A refusal is a verdict. As a status it would lose its message, and LiteLLM could be set to ignore it.
    if (error instanceof SluisError && error.status < 500) return blocked(error.message);
    throw error;
  });
  return JSON.stringify(verdict);
};
