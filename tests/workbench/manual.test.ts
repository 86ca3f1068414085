import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../src/index.ts';
import { parseCases, runCases } from '../../src/workbench/cases.ts';

test("the manual's policies load, and each withholds the call of its case", async () => {
  const blocks = [...readFileSync('docs/policy.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  const cases = parseCases(blocks.pop(), 'the case');
  const policies = blocks.map((text) => parsePolicy(text, 'an example'));
  const results = await Promise.all(policies.map((policy) => runCases(policy, cases)));
  expect(results.flat().map(({ decision }) => decision.kind)).toEqual(['confirm', 'confirm', 'deny']);
});
