import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { profileTool } from '../../src/authorize/profiles/profile.ts';
import { isConsequential } from '../../src/authorize/profiles/types.ts';

const { packages } = JSON.parse(readFileSync(new URL('fixtures/real-tools.json', import.meta.url), 'utf8'));
const tools = packages
  .flatMap((entry) => entry.tools)
  .map(({ name, schema, impact }) => ({ name, labelled: impact, inferred: profileTool({ name, schema }, {}).impact }));

const share = (isRight) => tools.filter(isRight).length / tools.length;

test('no consequential tool is taken for a read', () => {
  expect(tools.length).toBeGreaterThan(300);
  expect(tools.filter(({ labelled, inferred }) => isConsequential(labelled) && !isConsequential(inferred))).toEqual([]);
});

test('reads are told from consequential tools', () => {
  expect(share(({ labelled, inferred }) => isConsequential(labelled) === isConsequential(inferred))).toBeGreaterThan(
    0.98,
  );
});

test('the impact is the labelled one', () => {
  expect(share(({ labelled, inferred }) => labelled === inferred)).toBeGreaterThan(0.92);
});
