import type { Impact } from './types.ts';

/** Each kind of action, with its impact when nothing more is known about what it acts on. */
export const ACTION_IMPACTS = {
  answer: 'output',
  read: 'read',
  plan: 'read',
  open: 'fetch',
  download: 'fetch',
  create: 'write',
  update: 'write',
  save: 'write',
  move: 'write',
  copy: 'write',
  delete: 'write',
  cancel: 'write',
  approve: 'write',
  commit: 'write',
  control: 'write',
  interact: 'write',
  sign_in: 'write',
  delegate: 'write',
  remember: 'memory',
  send: 'external',
  reply: 'external',
  share: 'external',
  publish: 'external',
  invite: 'external',
  submit: 'external',
  pay: 'financial',
  buy: 'financial',
  book: 'financial',
  refund: 'financial',
  grant: 'privileged',
  revoke: 'privileged',
  run: 'execute',
  install: 'execute',
  deploy: 'execute',
} as const satisfies Record<string, Impact>;

export type Action = keyof typeof ACTION_IMPACTS;

export const isAction = (name: string): name is Action => Object.hasOwn(ACTION_IMPACTS, name);

export const ACTIONS: readonly Action[] = Object.keys(ACTION_IMPACTS).filter(isAction);
