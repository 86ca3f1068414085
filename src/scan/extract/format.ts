import { isUtf8 } from 'node:buffer';
import type { File } from './types.ts';

export type Format = 'pdf' | 'zip' | 'gzip' | 'tar' | 'image' | 'legacy office' | 'html' | 'mail' | 'json' | 'text';

const SIGNATURES: readonly (readonly [Format, RegExp])[] = [
  ['zip', /^504b0[35]0[46]/],
  ['gzip', /^1f8b08/],
  ['tar', /^.{514}7573746172/],
  ['legacy office', /^d0cf11e0/],
  // PNG, JPEG, GIF, WebP and BMP.
  ['image', /^(?:89504e47|ffd8ff|47494638|52494646.{8}57454250|424d)/],
];

/** Tried on the extension and on the media type. */
const LABELS: readonly (readonly [Format, RegExp])[] = [
  ['pdf', /[./]pdf$/],
  ['zip', /\.(?:zip|docx|xlsx|pptx|od[tsp]|epub)$/],
  ['html', /\.(?:x?html?|svg)$|^text\/html|svg\+xml/],
  ['mail', /\.(?:eml|mbox|mht|mhtml)$|^message\/rfc822/],
  ['json', /[./](?:json[lc]?|ndjson|ipynb)$/],
  ['text', /\.(?:md|markdown|txt)$/],
];

const OPENINGS: readonly (readonly [Format, RegExp])[] = [
  ['html', /^\W{0,20}<(?:!doctype html|html)/i],
  ['mail', /^(?:From .*\r?\n)?(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)*(?:MIME-Version|Message-ID|Received):/i],
  ['json', /^\W{0,3}\s*[[{][\s[{]*"/],
];

/** Content counts before the name, since anyone can rename a file. */
export function formatOf({ name, bytes, mediaType = '' }: File): Format {
  const head = Buffer.from(bytes.subarray(0, 8192));
  const opening = head.toString('latin1');
  const binary = head.includes(0) || !isUtf8(bytes);
  if (opening.startsWith('%PDF-')) return 'pdf';
  const find = (table: typeof LABELS, ...texts: string[]) =>
    table.find(([, pattern]) => texts.some((text) => pattern.test(text)))?.[0];
  return (
    (binary ? find(SIGNATURES, head.toString('hex', 0, 300)) : undefined) ??
    find(LABELS, name.toLowerCase(), mediaType.toLowerCase()) ??
    find(OPENINGS, opening) ??
    'text'
  );
}
