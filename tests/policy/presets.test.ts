import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadPolicy } from '../../src/authorize/policy/load.ts';
import { parseCases, runCases } from '../../src/workbench/cases.ts';

describe.each(readdirSync('policies/tests'))('%s', (file) => {
  const suite = parseCases(readFileSync(`policies/tests/${file}`, 'utf8'), file);

  test.each(suite.cases)('$name', async (given) => {
    const [result] = await runCases(loadPolicy(suite.policy), { ...suite, cases: [given] });
    expect(result.passed, JSON.stringify(result.decision)).toBe(true);
  });
});
