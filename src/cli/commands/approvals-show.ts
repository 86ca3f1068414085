import { parseTree } from 'jsonc-parser';
import type { ToolCall } from '../../conversation/types.ts';
import type { HeldPayload } from '../../gate/store.ts';
import type { StoredApproval } from '../../store/approval-row.ts';
import { visible } from '../../text/inert.ts';
import {
  formatFields,
  formatFlows,
  formatOrigins,
  formatReasons,
  indent,
  quote,
  section,
  sourceName,
} from './store-output.ts';
import { formatTime } from './store-time.ts';

/** From the exact text, in full: parsing would round a big number that goes out unrounded. */
function argumentsOf({ raw, freeText }: ToolCall): { name: string; text: string; isString: boolean }[] {
  if (freeText) return [{ name: 'input', text: raw, isString: true }];
  return (parseTree(raw)?.children ?? []).flatMap(({ children: [key, value] = [] }) => {
    if (!key || !value) return [];
    const isString = value.type === 'string';
    return {
      name: key.value,
      isString,
      text: isString ? value.value : raw.slice(value.offset, value.offset + value.length),
    };
  });
}

const formatArguments = (call: ToolCall): string[] =>
  argumentsOf(call).map(({ name, text, isString }) => {
    if (text.includes('\n')) return `${visible(name)}:\n${indent(quote(text))}`;
    return visible(`${name}: ${isString ? `"${text}"` : text}`);
  });

function formatPayload({ call, proposed, origins, facts, request, sources }: HeldPayload): string[] {
  const passages = sources.map(({ provenance, text, offset }) => {
    const title = `${provenance.context_id}, ${provenance.trust_class}, ${sourceName(provenance)}`;
    return `${visible(title)}${offset > 0 ? `, from character ${offset}` : ''}\n${quote(text)}`;
  });
  return [
    ...section(proposed ? 'Arguments, as edited' : 'Arguments', formatArguments(call)),
    ...section('Arguments, as proposed', proposed ? formatArguments(proposed) : []),
    ...section(proposed ? 'Origins of the proposed values' : 'Origins', [
      ...formatOrigins(origins),
      ...formatFlows(facts.flows),
    ]),
    ...section('The user asked', request ? [quote(request)] : []),
    ...section('Sources', passages),
  ];
}

export function formatApproval(approval: StoredApproval): string {
  const { id, status, payload, decided_by, decided_at, released_at } = approval;
  const fields = formatFields({
    Action: payload ? `${approval.tool} (${payload.facts.call.impact})` : approval.tool,
    Status: `${status}${approval.edited ? ', edited' : ''}`,
    'Escalated to': approval.escalated_to,
    Tenant: approval.tenant,
    Application: approval.application,
    User: approval.user,
    Held: formatTime(approval.created_at),
    Expires: payload && formatTime(approval.expires_at),
    Decided: decided_at && `${formatTime(decided_at)} by ${decided_by}`,
    Released: released_at && formatTime(released_at),
    Policy: approval.decision.policy_version,
    Record: approval.record_id,
  });
  return [
    `Held call ${id}\n${indent(fields)}`,
    ...section('Why it was held', formatReasons(approval.decision)),
    ...(payload ? formatPayload(payload) : ['Its arguments and sources are erased, as for every settled call.']),
    ...(status === 'pending' ? [`Decide with: sluis approvals approve|edit|reject|escalate ${id}`] : []),
  ].join('\n\n');
}
