// An event as a message for a Slack incoming webhook. Only our own words and link stand where Slack reads markup.
import { ALL_TENANTS } from '../audit/action.ts';
import { inert, shorten } from '../text/inert.ts';
import { isRecord } from '../text/json.ts';
import type { EventType } from './config.ts';
import type { WebhookEvent } from './events.ts';

const TITLES: Record<EventType, string> = {
  'approval.requested': 'A call waits for approval',
  'approval.approved': 'A call was approved',
  'approval.edited': 'A call was edited and approved',
  'approval.rejected': 'A call was rejected',
  'approval.escalated': 'An approval was escalated',
  'approval.expired': 'An approval expired',
  'approval.revoked': 'An approval was revoked',
  'monitor.alert': 'A monitor raised an alert',
  'rollout.advanced': 'A bundle moved to its next stage',
  'rollout.refused': 'A bundle was refused its next stage',
  'rollout.withdrawn': 'A bundle was withdrawn',
  'rollout.rolled_back': 'A bundle was rolled back',
  'incident.contained': 'Every step of a rollback is done',
  'incident.closed': 'An incident was closed',
};

const FOR_PROGRAMS = ['review_url', 'payload_hash', 'edit_hash'];
const MAX_LINE = 300;
/** Slack refuses a section of more than 3,000 characters. */
const MAX_SECTION = 2900;

function wordsFor(value: unknown): string {
  if (!isRecord(value)) return String(value);
  return 'argument' in value ? `${value.argument} = ${value.value} (${value.origin})` : String(value.message);
}

function linesOf({ data }: WebhookEvent): string[] {
  return Object.entries(data).flatMap(([name, value]) => {
    if (FOR_PROGRAMS.includes(name) || value === null || value === undefined || value === ALL_TENANTS) return [];
    return [value].flat().map((entry) => `${name.replaceAll('_', ' ')}: ${inert(wordsFor(entry), MAX_LINE)}`);
  });
}

const plain = (text: string) => ({ type: 'plain_text', text, emoji: false });

export function asSlack(event: WebhookEvent): string {
  const title = `sluis: ${TITLES[event.type]}`;
  const facts = shorten(linesOf(event).join('\n').replaceAll('&', '&amp;'), MAX_SECTION);
  const { review_url } = event.data;
  const link = { type: 'mrkdwn', text: `<${review_url}|Open in sluis>`, verbatim: true };
  return JSON.stringify({
    text: title,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'header', text: plain(title) },
      { type: 'section', text: plain(facts) },
      ...(review_url ? [{ type: 'section', text: link }] : []),
    ],
  });
}
