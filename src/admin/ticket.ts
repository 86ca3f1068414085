// A short-lived value that a browser carries for us and can neither read nor change.
import type { Keyring } from '../text/keyring.ts';

export type Ticket<Value> = {
  /** Of the bytes, since several spellings in Base64 give the same ones. */
  readonly id: string;
  readonly issued: number;
  readonly value: Value;
};

export const sealTicket = (keyring: Keyring, purpose: string, value: unknown): string =>
  keyring.seal(`ticket ${purpose}`, JSON.stringify([Date.now(), value])).toString('base64url');

/** Undefined for a ticket that is too old, or not ours. */
export function openTicket<Value>(
  keyring: Keyring,
  purpose: string,
  text: string,
  maxAgeMs: number,
): Ticket<Value> | undefined {
  const sealed = Buffer.from(text, 'base64url');
  try {
    const [issued, value] = JSON.parse(keyring.open(`ticket ${purpose}`, sealed));
    return Date.now() - issued > maxAgeMs
      ? undefined
      : { id: keyring.hash(purpose, sealed.toString('hex')), issued, value };
  } catch {
    return undefined;
  }
}
