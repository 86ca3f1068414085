import { createHash, createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digestOf, GENESIS, linkHash, linkStatement, Signer } from '../../src/audit/chain.ts';
import { formatEntry, parseCheckpoint, verifyExport } from '../../src/audit/export-file.ts';
import { Keyring } from '../../src/text/keyring.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8');
const signer = new Signer(new Keyring(Buffer.alloc(32)));
const AT = '2027-01-01T00:00:00.000Z';

/** Every third entry is signed. */
function chainOf(chain, records, by = signer) {
  let hash = GENESIS;
  return records.map((record, i) => {
    const json = JSON.stringify(record);
    const link = { chain, seq: i + 1, at: AT, retention_class: 'standard' };
    hash = linkHash(hash, { ...link, digest: digestOf(json) });
    return { ...link, hash, ...(i % 3 === 2 && { signature: by.sign(linkStatement(hash)) }), json };
  });
}

const checkpointOf = (chains, by = signer) =>
  by.checkpoint(
    chains.length,
    chains.map((entries) => entries.at(-1)).map(({ chain, seq, hash }) => ({ chain, seq, hash })),
  );
const numbered = (count) => Array.from({ length: count }, (_, n) => ({ n }));
const check = (checkpoint, entries, kept) =>
  verifyExport([JSON.stringify(checkpoint), ...entries.map(formatEntry)], signer.publicKey, kept);

test('the committed samples verify as they did when they were written', async () => {
  const publicKey = createPublicKey(fixture('public-key.pem'));
  const kept = parseCheckpoint(fixture('checkpoint.json'));
  expect(publicKey.equals(signer.publicKey)).toBe(true);
  expect(await verifyExport(fixture('valid.jsonl').split('\n'), publicKey, kept)).toMatchObject({
    ok: true,
    records: 5,
    pruned: 1,
    chains: 2,
    kept_checkpoint_at: kept.at,
  });
  expect((await verifyExport(fixture('edited.jsonl').split('\n'), publicKey)).faults).toMatchObject([
    { kind: 'edited', chain: 1, seq: 3, line: 4 },
  ]);
});

test('the documented recipe checks the sample without any of our code', () => {
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const [{ at, chains, heads, signature }, ...entries] = fixture('valid.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const last = {};
  for (const { chain, seq, at, retention_class, record, digest } of entries) {
    const fields = [
      last[chain] ?? '0'.repeat(64),
      chain,
      seq,
      at,
      digest ?? sha256(JSON.stringify(record)),
      retention_class,
    ];
    last[chain] = sha256(fields.join('\n'));
  }
  const statement = [
    'sluis checkpoint 1',
    at,
    chains,
    ...heads.map(({ chain, seq }) => `${chain} ${seq} ${last[chain]}`),
  ];
  expect(
    verify(null, Buffer.from(statement.join('\n')), fixture('public-key.pem'), Buffer.from(signature, 'base64')),
  ).toBe(true);
});

test('any JSON survives an export and verifies', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.jsonValue({ stringUnit: 'binary' }), { minLength: 1 }), async (records) => {
      const entries = chainOf(1, records);
      expect(await check(checkpointOf([entries]), entries)).toMatchObject({ ok: true, records: records.length });
    }),
  );
});

test.each([
  ['edited', (entries, i) => entries.with(i, { ...entries[i], json: '{"n":-1}' })],
  ['removed', (entries, i) => entries.toSpliced(i, 1)],
  ['inserted', (entries, i) => entries.toSpliced(i, 0, entries[i])],
  ['reordered', (entries, i) => entries.toSpliced(i, 2, entries[i + 1], entries[i])],
  ['cut', (entries, i) => entries.slice(0, i)],
  [
    'unduly_pruned',
    (entries, i) =>
      entries.map(({ json, ...link }, n) => (n === i ? { ...link, digest: digestOf(json) } : { ...link, json })),
  ],
])('a record that is %s is named, and nothing else is', async (kind, tamper) => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 3, max: 12 }), fc.nat(), async (length, pick) => {
      const chains = [chainOf(1, numbered(length)), chainOf(2, numbered(2))];
      const i = 1 + (pick % (length - 2));
      const { faults } = await check(checkpointOf(chains), [...tamper(chains[0], i), ...chains[1]]);
      expect(faults).toMatchObject([{ kind, chain: 1, seq: i + 1 }]);
    }),
    { numRuns: 20 },
  );
});

test('an edit with all later hashes computed again lies between two signatures', async () => {
  const entries = chainOf(1, numbered(8));
  const forged = chainOf(1, numbered(8).with(4, {})).map((entry, i) => ({ ...entry, signature: entries[i].signature }));
  const { faults } = await check(checkpointOf([entries]), forged);
  expect(faults[0]).toMatchObject({ kind: 'rewritten', seq: 4, through: 6 });
});

test('a missing chain, an added tail, another key and a changed checkpoint each fail', async () => {
  const chains = [chainOf(1, numbered(4)), chainOf(2, numbered(4))];
  const checkpoint = checkpointOf(chains);
  const stranger = new Signer(new Keyring());
  const resigned = chainOf(1, numbered(4), stranger);
  const verdicts = await Promise.all([
    check(checkpoint, chains[0]),
    check(checkpoint, [...chains[0], ...chainOf(2, numbered(5))]),
    check(checkpointOf([resigned], stranger), resigned),
    check({ ...checkpoint, chains: 1, heads: checkpoint.heads.slice(0, 1) }, chains[0]),
    check(checkpointOf([chains[0]]), chains[0], checkpoint),
    verifyExport([], signer.publicKey),
  ]);
  expect(verdicts.map(({ faults }) => faults)).toMatchObject([
    [{ kind: 'chain_missing', chain: 2 }],
    [{ kind: 'inserted', chain: 2, seq: 5 }],
    [{ kind: 'unsigned' }],
    [{ kind: 'unsigned' }],
    [{ kind: 'chain_missing', chain: 2 }],
    [{ kind: 'unsigned' }],
  ]);
});

test.each([
  ['a repeated key', (line) => line.replace('"record":{', '"record":{"n":9,')],
  ['an added field', (line) => line.replace('{', '{"note":"approved",')],
  ['half a line', (line) => line.slice(0, 40)],
])('%s is reported with its line', async (_, spoil) => {
  const entries = chainOf(1, numbered(1));
  const lines = [JSON.stringify(checkpointOf([entries])), spoil(formatEntry(entries[0]))];
  expect((await verifyExport(lines, signer.publicKey)).faults[0]).toMatchObject({ kind: 'unreadable', line: 2 });
});
