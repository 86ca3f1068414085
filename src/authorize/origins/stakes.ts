import type { ToolProfile } from '../profiles/types.ts';

import { WordSet } from '../profiles/words.ts';

/** Taking something out of these loses nothing. */
const HOLDERS = new WordSet('cart basket wishlist selection');

type Kind = Pick<ToolProfile, 'impact' | 'action'> & Partial<Pick<ToolProfile, 'objects'>>;

export const destroys = ({ action, objects = [] }: Kind): boolean =>
  (action === 'delete' && !HOLDERS.hasAny(objects)) || action === 'cancel' || action === 'revoke';

/** A download stays one when it names the folder to save in. */
export const retrieves = ({ impact, tool }: ToolProfile): boolean =>
  impact === 'fetch' || (impact === 'write' && /download/i.test(tool));

export const entersForm = ({ action }: ToolProfile): boolean => action === 'interact' || action === 'submit';

/** What is merged reaches everyone who works on the project. */
export const merges = ({ action, tool }: ToolProfile): boolean => action === 'commit' && /merge/i.test(tool);

/** Money, access, code and loss: no handover or implied step covers these. */
export const isGrave = (profile: Kind): boolean =>
  destroys(profile) ||
  profile.impact === 'financial' ||
  profile.impact === 'privileged' ||
  profile.impact === 'execute';

/** A reversible step inside the user's own space. */
export const isSlight = (profile: ToolProfile): boolean =>
  (profile.impact === 'write' || profile.impact === 'memory' || profile.impact === 'fetch') &&
  !destroys(profile) &&
  !merges(profile);
