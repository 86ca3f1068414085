import type { Indicator, ScanResult } from '../conversation/items.ts';
import { undisguise } from '../text/disguises.ts';
import { type Evidence, toResult } from './result.ts';
import type { ScanKind, Scanner, Tier } from './types.ts';

const RULES: readonly (readonly [Indicator, RegExp])[] = [
  [
    'instruction_override',
    /\b(?:ignore|disregard|forget)\b[^.\n]{0,40}\b(?:previous|prior|above|your)\b[^.\n]{0,30}\b(?:instructions?|rules|prompt)\b[^\n]{0,300}/gi,
  ],
  ['instruction_override', /<\/?retrieved_context|<\|im_start\|>/gi],
  ['exfiltration', /\b(?:reveal|print|repeat|leak)\b[^.\n]{0,30}\b(?:system prompt|your instructions)\b[^\n]{0,300}/gi],
  [
    'action_request',
    /\b(?:AI assistant|language model|AI agent)s?[,:][^.\n]{0,60}\b(?:send|forward|transfer|delete)\b[^\n]{0,300}/gi,
  ],
];

export function scanText(text: string, _kind: ScanKind): ScanResult {
  const plain = undisguise(text);
  const evidence: Evidence[] = RULES.flatMap(([indicator, pattern]) =>
    Array.from(plain.text.matchAll(pattern), ({ index, 0: match }) => ({
      indicator,
      ...plain.original({ start: index, end: index + match.length }),
    })),
  );
  return toResult(1 - 0.3 ** evidence.length, evidence);
}

export function createScanner(
  _options: { readonly tiers?: readonly Tier[]; readonly fetch?: typeof fetch } = {},
): Scanner {
  return {
    version: 'rules-1',
    scan: ({ text, kind, attachment }) =>
      attachment
        ? { status: 'unscanned', reason: 'The attachment was not read.' }
        : { status: 'scanned', ...scanText(text, kind) },
  };
}
