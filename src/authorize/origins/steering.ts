// Which values of a call steer it, and so need an origin.
import { findPersonalData } from '../../text/personal-data.ts';
import type { Role, ToolProfile } from '../profiles/types.ts';
import { entersForm } from './stakes.ts';
import { type Argument, linksIn, type Steering, steeringOf } from './values/arguments.ts';
import { isAddress } from './values/value.ts';

/** Text this long is checked for having been copied whole. */
const DETAIL_LENGTH = { least: 12, most: 2000 };

/** An argument's name gives its role, but the kind of call and of value can correct it. */
function roleIn(profile: ToolProfile, { role, value, names }: Steering): Role {
  const { action } = profile;
  if (role === 'target' && names.join() === 'code' && /^(?:approve|submit|sign_in)$/.test(action)) return 'secret';
  if (role !== 'destination') return role;
  // What is typed into a form goes to the form's site.
  if (entersForm(profile) && value.kind !== 'url')
    return isAddress(value) || value.kind === 'number' ? 'content' : role;
  // Such as the URI of a track, which is no place on the web.
  if (profile.impact === 'write' && names.at(-1) === 'uri' && !isAddress(value)) return 'target';
  // A booking's "destination" is a place, and its "user" the buyer. Neither receives anything.
  return (action === 'book' || action === 'buy') && !isAddress(value) ? 'target' : role;
}

/** A setting or a header that holds an address steers, whatever its name says. */
function addressesIn(argument: Argument): Steering[] {
  const { text } = argument;
  const emails = text.includes('@') ? findPersonalData(text).filter(({ kind }) => kind === 'email') : [];
  return emails.flatMap(({ start, end }) =>
    steeringOf({ ...argument, role: 'destination', text: text.slice(start, end) }),
  );
}

function inContent(argument: Argument, profile: ToolProfile, reachesOthers: boolean): Steering[] {
  const { text, path } = argument;
  if (profile.impact === 'fetch') return [];
  const found = reachesOthers ? linksIn(argument) : [];
  if (profile.impact === 'external' && /header/i.test(path)) found.push(...addressesIn(argument));
  if (text.length > DETAIL_LENGTH.most) return found;
  const isDetail = text.length >= DETAIL_LENGTH.least && /\s/.test(text);
  const whole = steeringOf(argument).filter(({ value }) =>
    value.kind === 'name' ? isDetail : entersForm(profile) && isAddress(value),
  );
  return found.length > 0 ? [...found, ...whole.filter(({ value }) => value.kind !== 'url')] : whole;
}

export function steeringIn(given: readonly Argument[], profile: ToolProfile): Steering[] {
  const reachesOthers = profile.impact !== 'write' || given.some(({ role }) => role === 'destination');
  return given.flatMap((argument) => {
    switch (argument.role) {
      case 'amount':
        return profile.impact === 'financial' ? steeringOf(argument) : [];
      case 'option':
        return [
          ...addressesIn(argument),
          ...linksIn(argument).map((link): Steering => ({ ...link, role: 'destination' })),
        ];
      case 'content':
        return inContent(argument, profile, reachesOthers);
      default:
        return steeringOf(argument).map((steering) => ({ ...steering, role: roleIn(profile, steering) }));
    }
  });
}
