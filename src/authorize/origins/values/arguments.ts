// The values in a call's arguments, each with its role.
import type { ToolCall } from '../../../conversation/types.ts';
import { isRecord } from '../../../text/json.ts';
import { findUrls } from '../../../text/urls.ts';
import { roleOf } from '../../profiles/profile.ts';
import { joinPath } from '../../profiles/schema.ts';
import type { Role, ToolProfile } from '../../profiles/types.ts';
import { wordsOf } from '../../profiles/words.ts';
import { looksLikeUrl, parseValue, urlValue, type Value } from './value.ts';

export type Argument = {
  /** Such as `recipients[0]`. */
  readonly path: string;
  readonly role: Role;
  readonly text: string;
};

export type Steering = {
  readonly argument: string;
  readonly role: Role;
  readonly value: Value;
  /** The words of the argument's own name. */
  readonly names: readonly string[];
};

const MAX_STEERING_LENGTH = 8192;
const DISPLAY_NAME = /^[^<>@]{0,100}<([^<>]+)>$/;
const REACHES_SOMEONE = /^(?:[a-z]+:\/\/|[^\s@]+@[^\s@]+\.)\S+$/i;
// Keys are content too, and the facts keep a path as it is.
const PLAIN_KEY = /^[a-z_$][\w$-]{0,63}$/i;

export function argumentsOf({ args }: ToolCall, profile: ToolProfile): Argument[] {
  const found: Argument[] = [];
  function visit(value: unknown, path: string): void {
    if (Array.isArray(value)) {
      for (const [i, member] of value.entries()) visit(member, `${path}[${i}]`);
    } else if (isRecord(value)) {
      for (const [key, member] of Object.entries(value)) {
        const inner = joinPath(path, PLAIN_KEY.test(key) ? key : '*');
        if (!PLAIN_KEY.test(key))
          found.push({ path: inner, role: REACHES_SOMEONE.test(key) ? 'destination' : 'content', text: key });
        visit(member, inner);
      }
    } else if (typeof value === 'number' || (typeof value === 'string' && value.trim() !== '')) {
      found.push({ path, role: roleOf(profile, path, value), text: String(value) });
    }
  }
  visit(args, '');
  return found;
}

/** One string may hold several recipients, each perhaps behind a display name. */
function recipientsIn(text: string): string[] {
  if (looksLikeUrl(text.trim()) || !text.includes('@')) return [text];
  const pieces = text.split(/[,;\n]/).map((piece) => piece.trim());
  return pieces
    .filter((piece) => piece !== '')
    .map((piece) => DISPLAY_NAME.exec(piece)?.[1] ?? piece.replace(/^mailto:/i, ''));
}

export function steeringOf({ path, role, text }: Argument): Steering[] {
  const names = wordsOf(path.slice(path.lastIndexOf('.') + 1));
  const parse = (piece: string): Value => {
    if (piece.length > MAX_STEERING_LENGTH) return { kind: 'name', text: piece, key: piece };
    // A million has as many digits as a phone number.
    return role === 'amount' && Number.isFinite(Number(piece))
      ? { kind: 'number', text: piece, key: String(Number(piece)) }
      : parseValue(piece);
  };
  return (role === 'destination' ? recipientsIn(text) : [text]).map((piece) => ({
    argument: path,
    role,
    value: parse(piece),
    names,
  }));
}

/** The links in a text that goes to someone. Whoever gets it may open them, or their app may. */
export function linksIn({ path, text }: Argument): Steering[] {
  return findUrls(text)
    .filter((link) => !link.bare || looksLikeUrl(link.text))
    .map((link) => ({ argument: path, role: 'content', value: urlValue(link.text), names: [] }));
}
