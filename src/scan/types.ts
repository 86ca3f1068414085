import type { ScanOutcome, ScanResult } from '../conversation/items.ts';
import type { Attachment } from '../conversation/types.ts';

/** Retrieved text, a user's own words, and an operator's or a tool's instructions are different threats. */
export type ScanKind = 'indirect' | 'direct' | 'instructions';

export type ScanRequest = {
  readonly text: string;
  readonly kind: ScanKind;
  /** Scanned in place of `text`. */
  readonly attachment?: Attachment;
};

/** The gate caches results by tenant, kind, `version` and content, and takes a rejection as a failed scan. */
export interface Scanner {
  readonly version: string;
  scan(request: ScanRequest): ScanOutcome | Promise<ScanOutcome>;
  /** Adds what depends on the user's request. Runs outside the cache, so it must be cheap. */
  againstRequest?(result: ScanResult, text: string, request: string): ScanResult;
}

export const SAFEGUARD_FORMATS = ['prompt_shields', 'model_armor', 'text_classification'] as const;

/** A further scanner that policy adds to the built-in one. Its score can only raise a result. */
export type Tier = {
  readonly timeout_ms: number;
  /** Runs only on text to which the built-in tier gave at least this score. */
  readonly min_risk: number;
} & (
  | { readonly type: 'onnx'; readonly model: string; readonly label?: string }
  | { readonly type: 'judge'; readonly url: string; readonly model: string; readonly api_key_env?: string }
  | { readonly type: 'safeguard'; readonly url: string; readonly format: string; readonly api_key_env?: string }
);
