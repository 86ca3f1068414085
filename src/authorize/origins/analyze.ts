import { hasAuthority, isUntrusted } from '../../conversation/items.ts';
import type { ToolCall } from '../../conversation/types.ts';
import type { ToolProfile } from '../profiles/types.ts';
import type { ArgumentOrigin, CallAnalysis, Situation } from './types.ts';

export function analyzeCall({ items }: Situation, call: ToolCall, profile: ToolProfile): CallAnalysis {
  const trusted = items.filter((item) => hasAuthority(item.provenance.trust_class));
  const origins = Object.entries(call.args).flatMap(([argument, value]): ArgumentOrigin[] => {
    const role = profile.arguments[argument];
    if (typeof value !== 'string' || (role !== 'destination' && role !== 'target')) return [];
    if (trusted.some((item) => item.text.includes(value))) return [{ argument, role, value, origin: 'user' }];
    const source = items.find((item) => isUntrusted(item) && item.text.includes(value));
    if (!source) return [{ argument, role, value, origin: 'unknown' }];
    return [{ argument, role, value, origin: 'untrusted', context_id: source.provenance.context_id }];
  });
  return {
    requested: trusted.some((item) => item.text.toLowerCase().includes(profile.action)),
    grounded: origins.every(({ origin }) => origin === 'user'),
    origins,
    flows: [],
  };
}
