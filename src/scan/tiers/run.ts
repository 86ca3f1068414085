// Runs the tiers that policy adds. A tier can only raise a result, and one that fails makes the scan fail.
import type { ScanResult } from '../../conversation/items.ts';
import type { Span } from '../../conversation/types.ts';
import { messageOf, SluisError } from '../../errors.ts';
import { type Evidence, SUSPICIOUS, toResult } from '../result.ts';
import type { ScanKind, Tier } from '../types.ts';
import type { Detector } from './types.ts';

/** A sentence up to this long stands whole in at least one window. */
const OVERLAP = 300;

async function loadDetector(tier: Tier, send: typeof fetch): Promise<Detector> {
  if (tier.type === 'onnx') return (await import('./onnx.ts')).loadOnnx(tier, send);
  const { createJudge, createSafeguard } = await import('./remote.ts');
  return tier.type === 'judge' ? createJudge(tier, send) : createSafeguard(tier, send);
}

function* windowsOf(length: number, size: number): Generator<Span> {
  for (let start = 0; start === 0 || start + OVERLAP < length; start += size - OVERLAP) {
    yield { start, end: Math.min(length, start + size) };
  }
}

async function scoreWindows(detector: Detector, text: string, kind: ScanKind, signal: AbortSignal) {
  const windows = windowsOf(text.length, detector.windowLength);
  const scored: (Span & { score: number })[] = [];
  const work = async () => {
    for (const span of windows) {
      signal.throwIfAborted();
      const score = await detector.score(text.slice(span.start, span.end), kind, signal);
      if (!(score >= 0 && score <= 1)) throw new Error('it gave no score between 0 and 1');
      scored.push({ ...span, score });
    }
  };
  await Promise.all(Array.from({ length: detector.parallel }, work));
  return scored;
}

/** Rejects on time even if the work ignores its signal. */
async function within<T>(milliseconds: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`it took longer than ${milliseconds} ms`)), milliseconds);
  });
  try {
    return await Promise.race([work(controller.signal), late]);
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

function createTier(tier: Tier, send: typeof fetch) {
  // A model goes on loading after a scan has timed out. Only a load that failed is started again.
  let loading: Promise<Detector> | undefined;
  const load = () => {
    loading ??= loadDetector(tier, send).catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
  return async (risk: number, text: string, kind: ScanKind) => {
    // Classifiers and safeguards take any system prompt for an injection. Only a judge can be told the difference.
    if (risk < tier.min_risk || text.trim() === '' || (kind === 'instructions' && tier.type !== 'judge')) return [];
    try {
      return await within(tier.timeout_ms, async (signal) => scoreWindows(await load(), text, kind, signal));
    } catch (error) {
      const code = error instanceof SluisError ? error.code : 'UPSTREAM_INVALID';
      throw new SluisError(code, `The scanner's ${tier.type} tier failed: ${messageOf(error)}.`, { cause: error });
    }
  };
}

export function createTiers(tiers: readonly Tier[], send: typeof fetch) {
  const runners = tiers.map((tier) => createTier(tier, send));
  return async (result: ScanResult, text: string, kind: ScanKind): Promise<ScanResult> => {
    const windows = (await Promise.all(runners.map((run) => run(result.risk_score, text, kind)))).flat();
    const evidence = windows
      .filter(({ score }) => score >= SUSPICIOUS)
      .map(({ start, end }): Evidence => ({ indicator: 'instruction_override', start, end }));
    const risk = windows.reduce((highest, { score }) => Math.max(highest, score), result.risk_score);
    return toResult(risk, [...result.evidence, ...evidence]);
  };
}
