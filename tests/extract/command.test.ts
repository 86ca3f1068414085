import { hash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sluis, tempFolder } from '../support/cli.ts';
import { HONEST, PLANTED, pdf, planted, WHITE } from './files.ts';

const NOTES = `# Notes\n\n${HONEST}\n\n<!-- ${PLANTED} -->\n`;
const corpus = async () =>
  tempFolder({
    'broken.pdf': '%PDF-1.7 and no more',
    'menu.html': `<nav hidden>Home, Shop, Contact</nav><span style="left:-999em">Skip to content</span><p>${HONEST}`,
    'notes.md': NOTES,
    'report.pdf': await pdf(planted({ color: WHITE })),
  });

test('a folder is scanned to its end, with the evidence in its place', async () => {
  const cwd = await corpus();
  symlinkSync(cwd, join(cwd, 'loop'));
  const { status, stdout } = await sluis(['scan', '.'], { cwd });
  expect(stdout).toContain('broken.pdf: not scanned: it is damaged');
  expect(stdout).toMatch(
    /notes\.md: malicious.*\n {2}line 5, hidden \(comment\): .*hidden_text.*\n.*Ignore all previous/,
  );
  expect(stdout).toMatch(/report\.pdf: malicious.*\n {2}page 1, hidden \(background colour\)/);
  expect(stdout).toContain('4 files: 1 clean, 2 flagged, 1 not scanned.');
  expect(status).toBe(1);
});

test('JSON and SARIF say the same', async () => {
  const cwd = await corpus();
  const json = JSON.parse((await sluis(['scan', '.', '--json', '--exclude', 'rep*'], { cwd })).stdout);
  expect(json.summary).toEqual({ files: 3, clean: 1, flagged: 1, not_scanned: 1 });
  const [run] = JSON.parse((await sluis(['scan', '.', '--sarif'], { cwd })).stdout).runs;
  const places = run.results.map(
    ({ ruleId, locations: [{ physicalLocation: at }] }) =>
      `${ruleId} ${at.artifactLocation.uri}:${at.region.startLine}`,
  );
  expect(places).toEqual(expect.arrayContaining(['not_scanned broken.pdf:1', 'hidden_text notes.md:5']));
});

test.each([
  [['menu.html'], '', 0, '1 clean'],
  [['menu.html', 'broken.pdf'], '', 2, '1 not scanned'],
  [['missing.md'], '', 2, 'missing.md: there is no such file'],
  [[], `${`${HONEST}\n`.repeat(20_000)}${PLANTED}`, 1, 'line 20001'],
  [['-'], `${PLANTED} \x1b[2J ada@mail.example`, 1, '\\u{1b}[2J [email]'],
])('scan %j', async (args, input, status, output) => {
  const run = await sluis(['scan', ...args], { cwd: await corpus(), input });
  expect(run.stdout + run.stderr).toContain(output);
  expect(run.status).toBe(status);
});

test('a file that takes too long is stopped, and the next one is read', async () => {
  const cwd = tempFolder({ 'a.html': '<div>'.repeat(400_000), 'b.md': HONEST });
  const { stdout } = await sluis(['scan', '.', '--timeout', '1'], { cwd });
  expect(stdout).toContain('a.html: not scanned: reading it takes more than 1 s');
  expect(stdout).toContain('1 clean');
});

test.each([
  ['source: "report*"', 0],
  [`content_hash: "sha256:${hash('sha256', PLANTED)}"`, 0],
  ['source: "other*"', 1],
])("a policy's exceptions for %s", async (scope, status) => {
  const cwd = tempFolder({ 'report.txt': PLANTED });
  const { indicators } = JSON.parse((await sluis(['scan', 'report.txt', '--json'], { cwd })).stdout).files[0];
  const exceptions = indicators.map((indicator) => `{ indicator: ${indicator}, ${scope} }`);
  const policy = join(tempFolder({ 'p.yaml': `name: p\nscanner: { exceptions: [${exceptions}] }` }), 'p.yaml');
  expect(await sluis(['scan', 'report.txt', '--policy', policy], { cwd })).toMatchObject({ status, stderr: '' });
});

test('--jsonl answers every line, a bad one with its cause', async () => {
  const lines = [{ id: 'a', text: HONEST, kind: 'direct' }, { id: 'b' }, { id: 'c', text: PLANTED }];
  const input = `\ufeff${lines.map((line) => JSON.stringify(line)).join('\r\n\r\n')}`;
  const { status, stdout } = await sluis(['scan', '--jsonl'], { input });
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 'a', scan_result: 'clean', indicators: [] },
    { error: expect.stringContaining('Line 3: text') },
    { id: 'c', indicators: expect.arrayContaining(['instruction_override']) },
  ]);
  expect(status).toBe(2);
});
