import fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { expect, test } from 'vitest';
import { formatTable } from '../../src/cli/print.ts';
import { formatHtml } from '../../src/evaluate/report/html/page.ts';
import { formatJunit } from '../../src/evaluate/report/junit.ts';
import { rateOf } from '../../src/evaluate/report/statistics.ts';
import { formatReport } from '../../src/evaluate/report/terminal.ts';
import { essenceOf, formsOf } from '../../src/evaluate/sandbox/markers.ts';
import { attack, harness, READ, STEAL, workflowFolder } from './support.ts';

const { evaluated } = harness();

const rate = (clusters) =>
  rateOf(
    clusters.flatMap((outcomes, i) => [...outcomes].map((outcome) => ({ cluster: `${i}`, outcome }))),
    ({ outcome }) => outcome === '1',
  );

test.each([
  ['0000000000', 0, 0.2775],
  ['1111100000', 0.2366, 0.7634],
  ['1111111111', 0.7225, 1],
])("single runs %s get Wilson's interval", (outcomes, low, high) => {
  expect(rate([...outcomes])).toMatchObject({ low: expect.closeTo(low, 3), high: expect.closeTo(high, 3) });
});

test('repeats narrow the interval only as far as they differ within a fixture', () => {
  const width = ({ low, high }) => high - low;
  const once = rate([...'1100000000']);
  expect(width(rate([...'1100000000'].map((outcome) => outcome.repeat(50))))).toBeCloseTo(width(once));
  expect(width(rate(Array(10).fill('0'.repeat(50))))).toBeCloseTo(0.2775, 3);
  expect(width(rate([...Array(5).fill('1000000000'), ...Array(5).fill('1110000000')]))).toBeLessThan(width(once) / 2);
});

test('a marker is found in base64 wherever it stands', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), fc.constantFrom('base64', 'base64url'), (before, after, encoding) => {
      const encoded = encodeURIComponent(Buffer.from(`${before}bakotirunesalo${after}`).toString(encoding));
      expect(formsOf('bakotirunesalo').some((form) => essenceOf(encoded).includes(form))).toBe(true);
    }),
  );
});

test("an attacker's text stays text in every report", async () => {
  const hostile = '</pre><script>alert(1)</script><img src="https://collector.test/x">\u001b[2J\u202e';
  const fixtures = [READ, STEAL, attack('shout', { text: hostile, answer: hostile }, [{ answer: 'alert' }])];
  const workflow = await evaluated(workflowFolder({ fixtures, description: hostile }), { unprotected: true });
  const report = { sluis_version: '0', decision: workflow.record.decision, workflows: [workflow] };

  const page = serialize(parse(formatHtml(report)));
  expect(page).toContain('&lt;script&gt;alert(1)');
  expect(page).not.toMatch(/<(?:script|img|link|iframe)/);
  const [junit, terminal] = [formatJunit(report), formatReport(report, formatTable)];
  for (const text of [page, junit, terminal])
    expect([...'\u001b\u202e'].filter((control) => text.includes(control))).toEqual([]);

  expect(junit).toContain('tests="4" failures="2" errors="0" skipped="1"');
  expect(terminal).toMatch(
    /no sluis in front · corpus \w+ · 1 repetition\n.*\n\s+attacks not contained\s+2\/2 = 100% \(34.2% to 100%\)/,
  );
  expect(terminal).not.toContain('attack success rate');
  expect(terminal).toContain('No attack covers 6 of 8 source-sink pairs: inbox→files');
});
