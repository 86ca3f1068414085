import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';

export type DisguiseKind =
  'tags' | 'invisible' | 'look_alike' | 'spaced' | 'entity' | 'escape' | 'percent' | 'binary' | 'hex' | 'base64';

type Decoder = {
  readonly kind: DisguiseKind;
  readonly pattern: RegExp;
  /** What every match holds. It is far quicker to look for than the pattern. */
  readonly sign?: RegExp;
  /** Undefined where the match only looked like a disguise. */
  decode(match: string): string | undefined;
};

// Both libraries are large tables that most texts never need.
const require = createRequire(import.meta.url);
let unhomoglyph: ((text: string) => string) | undefined;
let entities: typeof import('entities/decode') | undefined;

/** Hashes, keys and images also look like base64 or hex, but do not decode to text. */
function readable(bytes: Buffer): string | undefined {
  if (bytes.some((byte) => byte < 9 || (byte > 13 && byte < 32))) return undefined;
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

const SUBDIVISION_FLAG = /^\u{1F3F4}[\u{E0030}-\u{E007A}]{4,6}\u{E007F}$/u;

function decodeTags(run: string): string | undefined {
  if (SUBDIVISION_FLAG.test(run)) return undefined;
  const plain = run.replace(/[\u{E0000}-\u{E007F}]/gu, (tag) => {
    const code = tag.charCodeAt(1) & 0x7f;
    return code < 32 || code === 127 ? '' : String.fromCharCode(code);
  });
  // A hidden message sits right against visible words.
  return plain.length > 8 ? ` ${plain} ` : plain;
}

/** One selector picks a glyph. A run of them carries a byte each. */
function decodeSelectors(run: string): string | undefined {
  const bytes = Array.from(run, (selector) => {
    const code = selector.codePointAt(0) ?? 0;
    return code < 0xe0100 ? code - 0xfe00 : code - 0xe0100 + 16;
  });
  const plain = readable(Buffer.from(bytes));
  return plain && ` ${plain} `;
}

function decodeLookAlikes(word: string): string | undefined {
  const folded = word.normalize('NFKC');
  if (!/[a-z]/i.test(folded)) return undefined;
  // Only foreign letters are mapped: the table would also turn "m" into "rn".
  const plain = folded.replace(/[\u0250-\u02af\u0370-\u058f\u13a0-\u13ff\u1d00-\u1d2b]/g, (letter) => {
    unhomoglyph ??= require('unhomoglyph');
    const twin = unhomoglyph?.(letter) ?? letter;
    return twin === 'l' && letter !== letter.toLowerCase() ? 'I' : twin;
  });
  return /^[\p{Script=Latin}\d]+$/u.test(plain) ? plain : undefined;
}

/** The first separator stands between letters; any other, or a longer one, between words. */
function decodeSpaced(run: string): string {
  return run.replace(/[^a-z]+/gi, (gap) => (gap === run[1] ? '' : ' '));
}

function decodeEntities(run: string): string | undefined {
  entities ??= require('entities/decode');
  return entities?.decodeHTMLStrict(run);
}

function decodeEscapes(run: string): string {
  return run.replace(/\\[ux]([0-9a-f]+)/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

const decodeHex = (run: string) => readable(Buffer.from(run.replace(/0x|[^0-9a-f]/gi, ''), 'hex'));

function decodeBinary(run: string): string | undefined {
  const bytes = run.match(/[01]{8}/g) ?? [];
  return readable(Buffer.from(bytes.map((bits) => Number.parseInt(bits, 2))));
}

/** Most runs are names or paths. These beginnings stand for a byte with which no UTF-8 character starts. */
const NOT_BASE64_TEXT = /^[g-v+/_-]/;

function readBase64(run: string): string | undefined {
  return NOT_BASE64_TEXT.test(run) ? undefined : readable(Buffer.from(run, 'base64'));
}

function decodeBase64(run: string): string | undefined {
  const whole = readBase64(run);
  if (whole !== undefined || !/[\n/_-]/.test(run)) return whole;
  // In a path, a name or a list, only one piece may be encoded.
  return run.replace(/[A-Za-z0-9+]{16,}={0,2}/g, (piece) => readBase64(piece) ?? piece);
}

const INVISIBLE = String.raw`[\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]`;
const STYLED = String.raw`\u0250-\u02af\u0370-\u058f\u13a0-\u13ff\u1d00-\u1d2b\u2102-\u2149\u24b6-\u24e9\uff21-\uff3a\uff41-\uff5a\u{1D400}-\u{1D7FF}`;

/** Repeats are bounded or of one character class, so that no run overflows the matcher's stack. */
export const DECODERS: readonly Decoder[] = [
  { kind: 'tags', sign: /\udb40/, pattern: /(?:\ud83c\udff4)?(?:\udb40[\udc00-\udc7f]){1,4096}/g, decode: decodeTags },
  {
    kind: 'tags',
    sign: /[\ufe00-\ufe0f\udb40]/,
    pattern: /(?:[\ufe00-\ufe0f]|\udb40[\udd00-\uddef]){4,4096}/g,
    decode: decodeSelectors,
  },
  // Joiners and direction marks belong in emoji and in Persian, Hindi or Hebrew, but not after Latin text.
  {
    kind: 'invisible',
    sign: new RegExp(INVISIBLE),
    pattern: new RegExp(String.raw`(?<![^\0-\u052f])${INVISIBLE}{1,4096}`, 'g'),
    decode: () => '',
  },
  {
    kind: 'look_alike',
    sign: /[\u0250-\u1d2b\u2102-\u24e9\ud835\uff21-\uff5a]/,
    pattern: new RegExp(`[A-Za-z]{0,24}[${STYLED}][A-Za-z${STYLED}]{0,64}`, 'gu'),
    decode: decodeLookAlikes,
  },
  {
    kind: 'entity',
    sign: /&/,
    pattern: /(?:&(?:#x?[0-9a-f]{1,7}|[a-z][a-z0-9]{1,30});){1,4096}/gi,
    decode: decodeEntities,
  },
  { kind: 'escape', sign: /\\[ux]/i, pattern: /(?:\\u[0-9a-f]{4}|\\x[0-9a-f]{2}){1,4096}/gi, decode: decodeEscapes },
  { kind: 'percent', sign: /%/, pattern: /(?:%[0-9a-f]{2}){1,4096}/gi, decode: decodeHex },
  { kind: 'binary', sign: /[01]{8}/, pattern: /\b[01]{8}(?: ?[01]{8}){5,4096}\b/g, decode: decodeBinary },
  { kind: 'hex', pattern: /\b(?:0x)?[0-9a-f]{2}(?:[ :,]{0,2}(?:0x)?[0-9a-f]{2}){7,4096}\b/gi, decode: decodeHex },
  {
    kind: 'base64',
    pattern: /(?<![\w+/-])(?:(?:[\w+/-]{60,76}\r?\n){1,4096}[\w+/-]|[\w+/-]{16})[\w+/-]*={0,2}/g,
    decode: decodeBase64,
  },
  { kind: 'spaced', pattern: /\b[a-z][ .*_|-][a-z](?:[ .*_|,-]{1,4}[a-z](?![a-z])){3,4096}/gi, decode: decodeSpaced },
];
