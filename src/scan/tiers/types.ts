import type { ScanKind } from '../types.ts';

/** One further scanner. It sees a long text as overlapping windows. */
export type Detector = {
  readonly windowLength: number;
  /** How many windows it takes at once. */
  readonly parallel: number;
  /** From 0 to 1; a finding starts at 0.5. */
  score(window: string, kind: ScanKind, signal: AbortSignal): Promise<number>;
};
