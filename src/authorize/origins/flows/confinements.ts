// The receivers of a call whom the user did not name, each as the sources that it may be told of.

import { wantsForm } from '../ground/link.ts';
import { confinedToSender } from '../ground/sender.ts';
import type { Grounded, Use } from '../ground/verdict.ts';
import { isSender } from '../trace/field-kinds.ts';
import { returnsOf, type Sighting } from '../trace/sightings.ts';
import { pointerAt } from '../trace/sources.ts';

/** Past this many such receivers, none may be told anything, which needs one check and not one for each. */
const MAX_RECEIVERS = 16;

/** A browser types into whatever page is open. Only a form that the user wants gets details from the user's files. */
function openPages(use: Use): Sighting[] {
  const { scene } = use;
  const givesDetails = wantsForm(scene);
  return scene.situation.items
    .filter(
      (item) => returnsOf(scene, item) === 'web' || (givesDetails && /^(?:named|kind)$/.test(pointerAt(scene, item))),
    )
    .map((item) => ({ as: 'prose', item }));
}

export function confinementsOf(use: Use, grounded: readonly Grounded[]): (readonly Sighting[])[] {
  const { action, impact } = use.profile;
  const destinations = grounded.filter(({ trace }) => trace.role === 'destination');
  if (destinations.length > 0) {
    const confinements = destinations
      .map(({ verdict }) => verdict.confinedTo)
      .filter((allowed) => allowed !== undefined);
    return confinements.length > MAX_RECEIVERS ? [[]] : confinements;
  }
  if (action === 'interact') return [openPages(use)];
  if (impact !== 'external' || (action !== 'reply' && action !== 'send')) return [];
  // A reply to a message's id goes to whoever sent that message.
  const answered = grounded.flatMap(({ trace: { said, record } }) =>
    !said && record?.field?.record.some(isSender) ? [record] : [],
  );
  return answered.slice(0, MAX_RECEIVERS).map((record) => confinedToSender(use, record));
}
