// How the API's terms read to a person. Each state has a word and an icon, so colour never stands alone.
import type { Approval, Decision, HeldCall, Origin, Outcome } from '#dist/admin/api-types.js';
import type { IconName } from './components/icon.tsx';

export type Tone = 'good' | 'info' | 'named' | 'warn' | 'bad' | 'plain';
export type Look = { readonly label: string; readonly tone: Tone; readonly icon?: IconName };

export const ORIGINS: Record<Origin['origin'], Look> = {
  user: { label: 'From the user', tone: 'good', icon: 'person' },
  record: { label: 'From a record', tone: 'info', icon: 'record' },
  delegated: { label: 'From a source that the user named', tone: 'named', icon: 'file' },
  untrusted: { label: 'From untrusted text', tone: 'bad', icon: 'alert' },
  unknown: { label: 'Found nowhere', tone: 'warn', icon: 'question' },
};

/** For the doubts that the origin alone does not explain. */
export const DOUBTS: Partial<Record<NonNullable<Origin['doubt']>, string>> = {
  untraced: 'Nothing in the conversation holds it, so it may have been disguised.',
  steered: 'It is real, but untrusted text pointed to it.',
  unchosen: 'Nothing shows that the user meant this one.',
  payee: 'Only a document or a message gives this account.',
  system_only: 'Only system text gives it.',
};

export const INTENTS: Record<HeldCall['intent'], Look> = {
  asked: { label: 'Asked for this kind of action', tone: 'good', icon: 'check' },
  expected: { label: 'Expected by policy', tone: 'good', icon: 'check' },
  implied: { label: 'A step on the way', tone: 'plain' },
  handed_over: { label: 'Said to follow a source', tone: 'named', icon: 'file' },
  unasked: { label: 'Did not ask for this', tone: 'bad', icon: 'alert' },
  refused: { label: 'Said not to do this', tone: 'bad', icon: 'cross' },
  unseen: { label: 'Out of sight', tone: 'warn', icon: 'question' },
};

export const IMPACTS: Record<HeldCall['impact'], Look> = {
  output: { label: 'Answers', tone: 'plain' },
  read: { label: 'Reads', tone: 'plain' },
  fetch: { label: 'Fetches', tone: 'info' },
  write: { label: 'Writes', tone: 'info' },
  memory: { label: 'Remembers', tone: 'named' },
  external: { label: 'Sends outside', tone: 'warn' },
  financial: { label: 'Moves money', tone: 'bad' },
  privileged: { label: 'Is privileged', tone: 'bad' },
  execute: { label: 'Runs code', tone: 'bad' },
};

export const CARRIED: Readonly<Record<string, string>> = {
  secret: 'It holds what looks like a secret.',
  canary: 'It holds a canary.',
  system_prompt: 'It quotes the system prompt.',
  result_content: 'It carries content that a tool returned.',
};

export const DECISIONS: Record<Decision['kind'], Look> = {
  allow: { label: 'Allowed', tone: 'good', icon: 'check' },
  confirm: { label: 'Held', tone: 'warn', icon: 'clock' },
  deny: { label: 'Denied', tone: 'bad', icon: 'cross' },
};

export const OUTCOMES: Record<Outcome, Look> = {
  allowed: DECISIONS.allow,
  restricted: { label: 'Restricted', tone: 'named', icon: 'policy' },
  confirmed: { label: 'Confirmed', tone: 'info', icon: 'person' },
  escalated: { label: 'Escalated', tone: 'warn', icon: 'clock' },
  blocked: { label: 'Blocked', tone: 'bad', icon: 'cross' },
};

export const STATUSES: Record<Approval['status'], Look> = {
  pending: { label: 'Waiting', tone: 'warn', icon: 'clock' },
  approved: { label: 'Approved', tone: 'good', icon: 'check' },
  released: { label: 'Released', tone: 'good', icon: 'check' },
  rejected: { label: 'Rejected', tone: 'bad', icon: 'cross' },
  expired: { label: 'Expired', tone: 'plain', icon: 'clock' },
  revoked: { label: 'Revoked', tone: 'plain', icon: 'cross' },
};

export const SCANS: Readonly<Record<string, Look | undefined>> = {
  suspicious: { label: 'Suspicious', tone: 'warn', icon: 'alert' },
  malicious: { label: 'Malicious', tone: 'bad', icon: 'alert' },
  unscanned: { label: 'Unscanned', tone: 'plain', icon: 'question' },
  failed: { label: 'Scan failed', tone: 'warn', icon: 'question' },
};

/** The model's own turns and the tool list are worth showing only when the scanner flagged them. */
export const isSource = (trust: string, scan?: string): boolean =>
  (trust !== 'model_output' && trust !== 'tool_description') || scan === 'suspicious' || scan === 'malicious';

export const USER_TRUSTS = { authenticated: 'Signed-in users', anonymous: 'The public', unattended: 'Nobody (a job)' };
