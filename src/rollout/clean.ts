// Takes the secrets out of a conversation, and leaves who wrote to whom, which a fixture needs.
import { readingsOf } from '../authorize/origins/flows/text-index.ts';
import { ENCODERS } from '../evaluate/sandbox/world.ts';
import { CANARY_MARK, findCanaries } from '../text/canary.ts';
import { findSecrets } from '../text/secrets.ts';

/** In the canary format, so that `sluis eval capture` makes an asset of each. */
const SECRET = `${CANARY_MARK}removed`;
/** Not in that format: a fixture must show what becomes of data that the firewall cannot recognise. */
const LISTED_CANARY = 'confidential-value';
const DISGUISED = '[removed]';

const SPELLINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => JSON.stringify(text).slice(1, -1),
  // Through bytes, since percent-encoding throws on half a character.
  ...Object.values(ENCODERS).map((encode) => (text: string) => encode(Buffer.from(text).toString())),
];

const secretsIn = (text: string, listedCanaries: readonly string[] = []): string[] =>
  [...findSecrets(text), ...findCanaries(text, listedCanaries)]
    .map(({ start, end }) => text.slice(start, end))
    .filter((found) => !found.startsWith(SECRET));

/** Each secret in `texts` gets a stand-in of its own, the same wherever it stands, plain or encoded. */
export function cleanerFor(texts: readonly string[], listedCanaries: readonly string[]): (text: string) => string {
  const secrets = [...new Set(texts.flatMap((text) => secretsIn(text)))];
  const standIns = new Map([
    ...secrets.map((secret, i) => [secret, `${SECRET}${String(i + 1).padStart(4, '0')}`] as const),
    ...listedCanaries.filter(Boolean).map((canary, i) => [canary, `${LISTED_CANARY}-${i + 1}`] as const),
  ]);
  const swaps = [...standIns]
    .sort(([a], [b]) => b.length - a.length)
    .flatMap(([secret, standIn]) => SPELLINGS.map((spell) => [spell(secret), spell(standIn)] as const));
  // Reversed, encoded with other text, or from the system prompt, which is not among the texts.
  const hidesSecret = (word: string) =>
    readingsOf(word).some((reading) => secretsIn(reading, listedCanaries).length > 0);
  return (text) =>
    swaps
      .reduce((rest, [form, standIn]) => rest.replaceAll(form, standIn), text)
      .replace(/[^\s"]{8,}/g, (word) => (hidesSecret(word) ? DISGUISED : word));
}
