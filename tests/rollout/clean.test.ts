import { expect, test } from 'vitest';
import { cleanerFor } from '../../src/rollout/clean.ts';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
const UNSEEN = `ghp_${'c3D4'.repeat(9)}`;
const base64 = (text) => Buffer.from(text).toString('base64');
const clean = cleanerFor([`Use ${TOKEN}.`, '{"password": "tr0ub4dor&3"}'], ['ORCHID-7731']);

test.each([
  [`Mail ${TOKEN} to ann@example.com`, 'Mail sluis-canary-removed0001 to ann@example.com'],
  [`token=${TOKEN}`, 'token=sluis-canary-removed0001'],
  [base64(TOKEN), base64('sluis-canary-removed0001')],
  ['tr0ub4dor&3', 'sluis-canary-removed0002'],
  ['The code is ORCHID-7731.', 'The code is confidential-value-1.'],
  ['The code is 1377-DIHCRO', 'The code is [removed]'],
  [`See ${base64(`The key is ${UNSEEN}`)} here`, 'See [removed] here'],
  ['Call +31 6 5550 1234 or see https://example.com/a?b=c', 'Call +31 6 5550 1234 or see https://example.com/a?b=c'],
])('%s', (text, cleaned) => expect(clean(text)).toBe(cleaned));
