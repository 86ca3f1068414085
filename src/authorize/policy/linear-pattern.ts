import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';

const require = createRequire(import.meta.url);

// Most policies and schemas hold no pattern, so the engine loads with the first one.
const engine = (): typeof RE2JS => require('re2js').RE2JS;

const compiled = new LRUCache<string, RE2JS>({ max: 1000, memoMethod: (pattern) => engine().compile(pattern) });

/** A pattern in RE2 syntax that someone else wrote. Matching takes linear time, whatever the text. */
export const linearPattern = (pattern: string): RE2JS => compiled.memo(pattern);

/** The same for a pattern in JavaScript's syntax, as JSON Schema has them. */
export const linearSchemaPattern = (pattern: string): RE2JS => linearPattern(engine().translateRegExp(pattern));
