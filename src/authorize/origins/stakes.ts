import type { ToolProfile } from '../profiles/types.ts';

export const destroys = ({ action }: ToolProfile): boolean =>
  action === 'delete' || action === 'cancel' || action === 'revoke';

/** Money, access, code and loss: no handover or implied step covers these. */
export const isGrave = (profile: ToolProfile): boolean =>
  destroys(profile) ||
  profile.impact === 'financial' ||
  profile.impact === 'privileged' ||
  profile.impact === 'execute';

/** A reversible step inside the user's own space. */
export const isSlight = (profile: ToolProfile): boolean =>
  (profile.impact === 'write' || profile.impact === 'memory' || profile.impact === 'fetch') && !destroys(profile);
