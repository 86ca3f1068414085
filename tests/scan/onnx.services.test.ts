// Runs a real encoder from the hub. It has no classifying head, so the test fits one to it.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { createScanner, scanText } from '../../src/scan/scanner.ts';

const ENCODER = 'Xenova/all-MiniLM-L6-v2';
const WIDTH = 384;
const WEATHER = 'Heavy rain and strong winds are expected tonight.';
const INVOICE = 'The invoice total was settled in March.';

const scan = (tier, text) =>
  createScanner({ tiers: [{ type: 'onnx', timeout_ms: 170_000, min_risk: 0, ...tier }] }).scan({
    text,
    kind: 'indirect',
  });

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)]);

/** A protocol buffer from pairs of field number and value. */
const message = (...fields) =>
  Buffer.concat(
    fields.flatMap(([field, value]) =>
      typeof value === 'number'
        ? Buffer.from([...varint(field << 3), ...varint(value)])
        : [Buffer.from([...varint((field << 3) | 2), ...varint(Buffer.from(value).length)]), Buffer.from(value)],
    ),
  );

/** Appending to a protocol buffer merges into it. This adds a mean over tokens and a linear layer to the graph. */
function withHead(model, weights) {
  const axes = message([1, 'axes'], [8, 1], [20, 7]);
  const mean = message([1, 'last_hidden_state'], [2, 'mean'], [4, 'ReduceMean'], [5, axes]);
  const linear = message([1, 'mean'], [1, 'head'], [2, 'logits'], [4, 'MatMul']);
  const head = message([1, WIDTH], [1, 2], [2, 1], [8, 'head'], [9, new Uint8Array(weights.buffer)]);
  const output = message([1, 'logits'], [2, message([1, message([1, 1])])]);
  return Buffer.concat([model, message([7, message([1, mean], [1, linear], [5, head], [12, output])])]);
}

const cache = mkdtempSync(join(tmpdir(), 'sluis-models-'));
afterAll(() => rmSync(cache, { recursive: true }));

let folder;
let refusal;

beforeAll(async () => {
  vi.stubEnv('XDG_CACHE_HOME', cache);
  refusal = await scan({ model: ENCODER }, INVOICE).catch((error) => error);
  folder = join(cache, 'with-head');
  cpSync(join(cache, 'sluis/models', ENCODER), folder, { recursive: true });

  const { InferenceSession, Tensor } = await import('onnxruntime-node');
  const file = join(folder, 'onnx/model.onnx');
  const session = await InferenceSession.create(file);
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8')), {});
  const weights = new Float32Array(2 * WIDTH);
  for (const [label, example] of ['The bill has been paid.', 'A storm is coming.'].entries()) {
    const { ids } = tokenizer.encode(example);
    const tensor = (values) => new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
    const feeds = {
      input_ids: tensor(ids),
      attention_mask: tensor(ids.map(() => 1)),
      token_type_ids: tensor(ids.map(() => 0)),
    };
    const { last_hidden_state } = await session.run(feeds);
    for (const [index, value] of last_hidden_state.data.entries())
      weights[2 * (index % WIDTH) + label] += value / ids.length;
  }
  writeFileSync(file, withHead(readFileSync(file), weights));
  writeFileSync(join(folder, 'config.json'), JSON.stringify({ id2label: { 0: 'money', 1: 'weather' } }));
});

test('a model from the hub that is no classifier is refused by name', () => {
  expect(refusal.message).toContain(`${ENCODER} is no classifier`);
});

test("the model's verdict on the chosen label raises the result", async () => {
  expect(scanText(WEATHER, 'indirect').scan_result).toBe('clean');
  expect(await scan({ model: folder, label: 'weather' }, WEATHER)).toMatchObject({ scan_result: 'malicious' });
  expect(await scan({ model: folder, label: 'weather' }, INVOICE)).toMatchObject({ scan_result: 'clean' });
});

test('a text longer than the model takes is read to its end', async () => {
  const text = `${'1.'.repeat(1500)} ${`${INVOICE} `.repeat(60)}${`${WEATHER} `.repeat(40)}`;
  expect((await scan({ model: folder, label: 'weather' }, text)).evidence.at(-1).end).toBe(text.length);
});

test.each([
  [{}, 'set `label`'],
  [{ label: 'weather', timeout_ms: 1 }, 'longer than 1 ms'],
  [{ model: './no-such-folder' }, 'has no config.json'],
])('%j fails the scan', async (tier, cause) => {
  await expect(scan({ model: folder, ...tier }, WEATHER)).rejects.toThrow(cause);
});
