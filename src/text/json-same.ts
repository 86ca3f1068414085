import { isRecord } from './json.ts';

/** True only if `value` would be written as the same JSON text as `parsed`, which came from `JSON.parse`. */
export function sameJson(value: unknown, parsed: unknown): boolean {
  if (typeof parsed !== 'object' || parsed === null) return value === parsed;
  if (Array.isArray(parsed)) {
    if (!Array.isArray(value) || value.length !== parsed.length) return false;
    for (let i = 0; i < parsed.length; i++) if (!sameJson(value[i], parsed[i])) return false;
    return true;
  }
  if (!isRecord(value) || !isRecord(parsed) || value.constructor !== Object) return false;
  const keys = Object.keys(parsed);
  const values = Object.values(parsed);
  let next = 0;
  for (const key in value) {
    const inner = value[key];
    if (inner === undefined) continue;
    if (key !== keys[next] || !sameJson(inner, values[next++])) return false;
  }
  return next === keys.length;
}
