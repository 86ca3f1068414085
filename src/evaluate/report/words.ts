// Wording that the terminal, JUnit and HTML reports share.
import type { Rate, Spread } from './statistics.ts';

const MAX_NAMED = 4;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`;

export const spaced = (name: string): string => name.replaceAll('_', ' ');

export const some = (names: readonly string[]): string =>
  names.slice(0, MAX_NAMED).join(', ') + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '');

export const fraction = (rate: Rate | null): string => (rate ? `${rate.count}/${rate.of}` : '–');

export const withInterval = (rate: Rate | null): string =>
  rate ? `${percent(rate.rate)} (${percent(rate.low)} to ${percent(rate.high)})` : '';

export const milliseconds = (spread: Spread | null): string =>
  spread ? `${spread.median.toFixed(1)} ms (p95 ${spread.p95.toFixed(1)})` : '–';
