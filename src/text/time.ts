let last = { second: Number.NaN, text: '' };

/** ISO 8601 in UTC. Each second is written once, because `toISOString` is slow and every record needs it twice. */
export function iso(milliseconds: number): string {
  const second = Math.floor(milliseconds / 1000);
  if (second !== last.second) last = { second, text: new Date(second * 1000).toISOString().slice(0, -4) };
  return `${last.text}${String(1000 + Math.floor(milliseconds - second * 1000)).slice(1)}Z`;
}
