import type { Effect } from './effect.ts';
import type { Parameter } from './schema.ts';
import type { Impact, Role, ToolProfile } from './types.ts';
import { WordSet, wordsOf } from './words.ts';

const SECRETS = new WordSet(`password passwd pwd passphrase passcode secret token credential apikey otp totp pin cvv cvc
  authorization cookie ssn passwort wachtwoord contrasena`);
const SECRET_PHRASE =
  /\b(?:(?:api|private|access|secret|ssh|license) key|(?:verification|security|auth|mfa|otp|sms) code|card number)$/;
/** Details of a record. On a purchase or a message they would steer, so they count as content only in a plain write. */
const DETAIL = /\b(?:street|city|country|location|zip|postal code|(?:first|last|given|family|display) name)$/;
const PAGING = new WordSet('page next continuation pagination sync cursor max min idempotency');
const ADDRESSES =
  new WordSet(`url uri href link endpoint webhook host hostname domain website ip email mail mailto phone
  telephone mobile iban wallet`);
export const RECIPIENTS =
  new WordSet(`to cc bcc recipient receiver addressee payee beneficiary attendee participant invitee guest
  collaborator forward empfanger ontvanger destinataire destinatario`);
/** Where something goes when the tool sends, pays or grants, and otherwise what it acts on. */
const PARTIES =
  new WordSet(`channel user username member account contact chat room conversation group team person people
  destination dest address handle principal grantee assignee reviewer remote queue merchant vendor`);
const AMOUNTS =
  new WordSet(`amount price total cost fee sum quantity qty budget tip cent salary balance betrag bedrag montant
  importe monto`);
const COMMANDS = new WordSet('command cmd cmdline script sql statement argv shell javascript js program');
const RUN_INPUTS = new WordSet('code input query expression function arg argument source char');
const CONTENT =
  new WordSet(`body content text message msg subject title description comment note summary html markdown data
  payload value prompt query q question caption reason memo detail instruction thought answer string str input keyword
  term pattern observation fact feedback review bio diff patch snippet expression label tag header search`);
const OPTIONS =
  new WordSet(`limit offset page cursor count size sort order direction format encoding language lang locale
  timezone tz zone date time day month year hour minute second ms start end since until before after at duration
  timeout deadline due type kind mode status state priority color colour currency unit depth width height level version
  method action operation field max min index line position datetime timestamp frequency recurrence interval category`);
const LABELS = new WordSet('id identifier uuid name number no num list address code key slug');
const ELEMENTS = new WordSet('selector ref element target uid xpath input field button key');
const CONTAINERS = new WordSet('param parameter arg argument input request option data body payload field property');
const OUTGOING: readonly Impact[] = ['external', 'financial', 'privileged'];

const URL_VALUE = /^\s*(?:[a-z][a-z0-9+.-]{1,20}:\/\/|www\.|\/\/[^/\s])\S+\s*$/i;
const ADDRESS_VALUE = /^(?:[^\s@]{1,64}@[^\s@]{3,255}|[A-Z]{2}\d{2}[A-Z0-9]{11,30})$/;

export const isUrl = (value: unknown): value is string =>
  typeof value === 'string' && URL_VALUE.test(value) && !/^\s*file:\/\/\//i.test(value);

/** `recipient_id` and `channel_name` are about the recipient and the channel. */
const headOf = (words: readonly string[]): string | undefined => words.findLast((word) => !LABELS.has(word));

function roleOfKey(words: readonly string[], impact: Impact): Role | undefined {
  const last = words.at(-1);
  const head = headOf(words);
  if (SECRETS.has(last) || SECRET_PHRASE.test(words.join(' '))) return PAGING.hasAny(words) ? 'option' : 'secret';
  if (COMMANDS.has(last) || (impact === 'execute' && RUN_INPUTS.has(last))) return 'command';
  if (last === 'to' && OPTIONS.hasAny(words)) return 'option';
  if (words[0] === 'from' || words[0] === 'sender') return OPTIONS.has(last) ? 'option' : 'target';
  const namesRecord = last === 'id' || last === 'ids';
  if ((ADDRESSES.has(head) && !namesRecord) || RECIPIENTS.has(head)) return 'destination';
  if (RECIPIENTS.has(words[0]) && !OPTIONS.has(last) && !CONTENT.has(last) && !AMOUNTS.has(last)) return 'destination';
  if (PARTIES.has(head)) return OUTGOING.includes(impact) && words[0] !== 'source' ? 'destination' : 'target';
  if (namesRecord) return 'target';
  if (AMOUNTS.has(last) || (/^(?:amount|price)$/.test(words[0] ?? '') && !OPTIONS.has(last) && !CONTENT.has(last)))
    return 'amount';
  if (CONTENT.has(last) || (impact === 'write' && DETAIL.test(words.join(' ')))) return 'content';
  return OPTIONS.has(last) ? 'option' : undefined;
}

/** A value whose name says nothing may steer, so it is a target. */
export function inferRole({ path, type, format, choices }: Parameter, impact: Impact): Role {
  if (type === 'boolean' || choices.length > 0 || /^(?:date|time|duration)/.test(format)) return 'option';
  if (impact === 'output') return 'content';
  if (/^(?:uri|url|email|idn-email|hostname|ipv[46])$/.test(format)) return 'destination';
  if (format === 'password') return 'secret';
  const [own = [], parent = []] = path.split('.').reverse().map(wordsOf);
  const numeric = type === 'number' || type === 'integer';
  // `to.name` and `amount.value` take their meaning from the object that holds them.
  const vague = headOf(own) === undefined || own.join() === 'value';
  const outer = CONTAINERS.has(parent.at(-1)) ? undefined : roleOfKey(parent, impact);
  const role = (vague && outer !== 'content' ? outer : undefined) ?? roleOfKey(own, impact);
  if (numeric && role === 'content') return impact === 'financial' ? 'amount' : 'option';
  if (numeric && role === 'destination' && /(?:guest|attendee|participant|person)s$|people$/.test(own.join()))
    return 'option';
  if (role) return role;
  if (numeric) return LABELS.has(own.at(-1)) ? 'target' : 'option';
  return outer === 'content' && !vague ? 'content' : 'target';
}

/** The roles of a tool's parameters, by path. */
export function inferRoles(parameters: readonly Parameter[], { impact, action }: Effect): Record<string, Role> {
  const isTrip = parameters.some(({ path }) => path === 'origin');
  return Object.fromEntries(
    parameters.map((parameter): [string, Role] => {
      const { path } = parameter;
      if (isTrip && path === 'destination') return [path, 'target'];
      const role = inferRole(parameter, impact);
      // Which element of a page to use can only come from the page.
      return [path, role === 'target' && action === 'interact' && ELEMENTS.hasAny(wordsOf(path)) ? 'option' : role];
    }),
  );
}

/**
 * The role of one value in a call, whether or not the schema lists it. `path` may hold indexes: `to[0].email`.
 * A role that policy gives to an object or array holds for all that is in it.
 */
export function roleOf(profile: ToolProfile, path: string, value: unknown): Role {
  const general = path.includes('[') ? path.replace(/\[\d+\]/g, '[]') : path;
  const listed = listedRole(profile, general) ?? listedRole(profile, general.replace(/\[\]$/, ''));
  const role = listed ?? listedRole(profile, `${general}[]`) ?? unlistedRole(profile, general, value);
  const open = listed === undefined || (role === 'target' && profile.basis !== 'policy');
  if (!open || role === 'secret' || role === 'command' || profile.impact === 'output') return role;
  return isUrl(value) || (typeof value === 'string' && ADDRESS_VALUE.test(value)) ? 'destination' : role;
}

const listedRole = (profile: ToolProfile, path: string): Role | undefined =>
  Object.hasOwn(profile.arguments, path) ? profile.arguments[path] : undefined;

function unlistedRole(profile: ToolProfile, path: string, value: unknown): Role {
  const own = inferRole({ path, type: typeof value, format: '', choices: [] }, profile.impact);
  if (own !== 'target' && own !== 'content') return own;
  const holders = Object.keys(profile.arguments).filter(
    (key) => path.startsWith(`${key}.`) || path.startsWith(`${key}[`),
  );
  const held = holders.map((key) => profile.arguments[key]).find((role) => role !== 'option' && role !== 'target');
  const namesRecord = /ids?(?:\[\])?$/i.test(path);
  return held && !(held === 'content' && namesRecord) ? held : own;
}
