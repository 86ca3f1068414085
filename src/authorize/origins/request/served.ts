// Which requests a tool can serve.
import { isAction } from '../../profiles/actions.ts';
import type { ToolProfile } from '../../profiles/types.ts';
import type { Action } from '../../profiles/vocabulary.ts';

/** The further requests that a tool of each kind serves. */
const SERVES: Partial<Record<Action, readonly Action[]>> = {
  create: ['save', 'copy', 'book', 'invite', 'remember'],
  update: ['save', 'move', 'control'],
  save: ['create', 'update', 'copy', 'download'],
  move: ['update'],
  delete: ['cancel'],
  cancel: ['delete'],
  commit: ['save', 'publish', 'update'],
  control: ['update'],
  interact: ['submit', 'sign_in', 'buy', 'book'],
  remember: ['save'],
  send: ['reply', 'share', 'publish', 'invite'],
  reply: ['send', 'publish'],
  share: ['send', 'grant'],
  publish: ['send', 'reply', 'share', 'submit', 'commit'],
  invite: ['grant', 'share'],
  submit: ['publish', 'send', 'interact', 'buy', 'book', 'sign_in'],
  pay: ['refund', 'buy', 'book'],
  buy: ['book', 'pay'],
  book: ['buy'],
  refund: ['cancel'],
  grant: ['share', 'invite'],
  revoke: ['delete', 'cancel'],
};

/** `create_order` buys, `create_comment` replies and `add_member` invites. */
const MAKES: Partial<Record<ToolProfile['impact'], readonly Action[]>> = {
  financial: ['pay', 'buy', 'book', 'refund'],
  external: ['send', 'reply', 'publish', 'submit', 'share'],
  privileged: ['grant', 'share'],
};

export function servedBy({ action, impact }: ToolProfile): Action[] {
  if (!isAction(action)) return [];
  const makes = action === 'create' || action === 'submit' || action === 'approve' ? MAKES[impact] : undefined;
  return [action, ...(SERVES[action] ?? []), ...(makes ?? [])];
}
