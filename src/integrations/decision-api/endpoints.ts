// Each request carries its whole conversation, so any replica can answer it.
import { z } from 'zod';
import { jsonCall } from '../../conversation/call.ts';
import { SluisError } from '../../errors.ts';
import { refusalFor } from '../../gate/notice.ts';
import type { Ruling } from '../../gate/ruling.ts';
import type { Settlement } from '../../gate/turn.ts';
import { findingsOf, verdictOf } from '../../library/inspection.ts';
import { inert } from '../../text/inert.ts';
import { type Asked, type Endpoint, MAX_CALLS, openRequest, readFields } from './request.ts';

const object = z.record(z.string(), z.unknown());

const scanFields = z.strictObject({
  text: z.string(),
  kind: z.enum(['indirect', 'direct', 'instructions']).default('indirect'),
});

const requestFields = z.strictObject({
  request: object,
  format: z.enum(['chat', 'responses', 'anthropic', 'gemini']).default('chat'),
  model: z
    .string()
    .regex(/^[\w.-]+$/)
    .optional(),
  approval_ids: z.array(z.string()).optional(),
});

const answerFields = requestFields.extend({
  text: z.string().default(''),
  calls: z
    .array(z.strictObject({ id: z.string().default(''), name: z.string(), arguments: z.union([z.string(), object]) }))
    .max(MAX_CALLS)
    .default([]),
});

const open = (asked: Asked, { format, model, approval_ids }: z.infer<typeof requestFields>) =>
  openRequest(asked, {
    route: 'decision-api',
    format,
    model,
    json: asked.body.raw(['request']),
    approvalIds: approval_ids,
  });

function decisionOf(ruling: Ruling) {
  const { call, release } = ruling;
  const outcome = release
    ? { call: { id: release.id, name: release.tool, arguments: release.raw } }
    : { feedback: refusalFor(ruling) };
  return { id: call.id, ...verdictOf(ruling), ...outcome };
}

const settled = ({ recordId, rulings, notice, withheld }: Settlement) => ({
  record_id: recordId,
  decisions: rulings.map(decisionOf),
  notice,
  withheld,
});

export const scan: Endpoint = async ({ services, admitted, body }) => {
  const request = readFields(scanFields, body);
  const outcome = await services.gate.scannerFor(admitted.policy)?.scan(request);
  if (!outcome) throw new SluisError('ROUTE_REFUSED', 'This gateway runs without its scanner.');
  if (outcome.status !== 'scanned') throw new SluisError('INTERNAL', `The scan failed. ${inert(outcome.reason)}`);
  const { status, ...result } = outcome;
  return JSON.stringify(result);
};

export const inspect: Endpoint = async (asked) => {
  const { turn, wire, rewritten } = await open(asked, readFields(requestFields, asked.body));
  const findings = JSON.stringify({ ...findingsOf(turn), model: turn.edits.model ?? wire.conversation.model });
  // As text, so that big numbers in the request stay as they are.
  return `{"request":${rewritten()},${findings.slice(1)}`;
};

export const authorize: Endpoint = async (asked) => {
  const fields = readFields(answerFields, asked.body);
  const { turn, wire } = await open(asked, fields);
  const calls = fields.calls.map(({ id, name: tool, arguments: given }, i) =>
    jsonCall(
      { id, tool, shape: 'function' },
      typeof given === 'string' ? given : asked.body.raw(['calls', i, 'arguments']),
    ),
  );
  const checked = turn.checkText(fields.text, wire.jsonAnswer);
  return JSON.stringify({ ...settled(await turn.settle({ calls, ...checked })), ...checked });
};

export const resume: Endpoint = async (asked) => {
  const { turn } = await open(asked, readFields(requestFields, asked.body));
  const settlement = await turn.resume();
  return JSON.stringify(settlement ? { resumed: true, ...settled(settlement) } : { resumed: false });
};
