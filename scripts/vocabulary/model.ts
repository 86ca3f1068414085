// The embedding model, run from its published weights. Its encoder is short enough to state directly.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';

export const MODEL = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';
export const WIDTH = 384;
const LAYERS = 12;
const HEADS = 12;
const BATCH = 128;

type Entry = { shape: number[]; data_offsets: [number, number] };

async function download(folder: string, file: string): Promise<Buffer> {
  const path = join(folder, file);
  if (!existsSync(path)) {
    const response = await fetch(`https://huggingface.co/${MODEL}/resolve/main/${file}`);
    if (!response.ok) throw new Error(`Cannot download ${file} of ${MODEL}: status ${response.status}.`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, Buffer.from(await response.arrayBuffer()));
  }
  return readFileSync(path);
}

function readWeights(file: Buffer): (name: string) => tf.Tensor {
  const start = 8 + Number(file.readBigUInt64LE(0));
  const header: Record<string, Entry> = JSON.parse(file.toString('utf8', 8, start));
  const tensors = new Map<string, tf.Tensor>();
  return (name) => {
    const known = tensors.get(name);
    if (known) return known;
    const { shape, data_offsets } = header[name];
    const [from, to] = data_offsets.map((offset) => file.byteOffset + start + offset);
    const stored = tf.tensor(new Float32Array(file.buffer.slice(from, to)), shape);
    // The fast matrix product takes no transposed operand, so dense layers are turned once.
    const tensor = tf.keep(/(?:dense|query|key|value)\.weight$/.test(name) ? tf.transpose(stored) : stored);
    tensors.set(name, tensor);
    return tensor;
  };
}

/** BERT with mean pooling, for a batch of token lists of one length. Each row of the result has length 1. */
function encode(weight: (name: string) => tf.Tensor, batch: number[][]): tf.Tensor {
  const [size, length] = [batch.length, batch[0].length];
  const dense = (x: tf.Tensor, name: string) => tf.add(tf.matMul(x, weight(`${name}.weight`)), weight(`${name}.bias`));
  const normalize = (x: tf.Tensor, name: string) => {
    const { mean, variance } = tf.moments(x, -1, true);
    const scaled = tf.mul(tf.sub(x, mean), tf.rsqrt(tf.add(variance, 1e-12)));
    return tf.add(tf.mul(scaled, weight(`${name}.LayerNorm.weight`)), weight(`${name}.LayerNorm.bias`));
  };
  const gelu = (x: tf.Tensor) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.mul(x, Math.SQRT1_2)), 1));
  const heads = (x: tf.Tensor) => tf.transpose(tf.reshape(x, [size, length, HEADS, -1]), [0, 2, 1, 3]);
  const lookUp = (table: string, ids: number[]) =>
    tf.gather(weight(`embeddings.${table}_embeddings.weight`), tf.tensor1d(ids, 'int32'));

  const positions = batch.flatMap((ids) => [...ids.keys()]);
  const input = tf.add(tf.add(lookUp('word', batch.flat()), lookUp('position', positions)), lookUp('token_type', [0]));
  let state = normalize(input, 'embeddings');
  for (let index = 0; index < LAYERS; index++) {
    const layer = `encoder.layer.${index}`;
    const [query, key, value] = ['query', 'key', 'value'].map((part) =>
      heads(dense(state, `${layer}.attention.self.${part}`)),
    );
    const attention = tf.softmax(tf.div(tf.matMul(query, key, false, true), Math.sqrt(WIDTH / HEADS)));
    const mixed = tf.reshape(tf.transpose(tf.matMul(attention, value), [0, 2, 1, 3]), [-1, WIDTH]);
    state = normalize(tf.add(state, dense(mixed, `${layer}.attention.output.dense`)), `${layer}.attention.output`);
    const inner = gelu(dense(state, `${layer}.intermediate.dense`));
    state = normalize(tf.add(state, dense(inner, `${layer}.output.dense`)), `${layer}.output`);
  }
  const pooled = tf.mean(tf.reshape(state, [size, length, WIDTH]), 1);
  return tf.div(pooled, tf.norm(pooled, 2, -1, true));
}

export type Model = {
  /** How many pieces the tokenizer needs for a word. Common words need few. */
  pieces(word: string): number;
  embed(words: readonly string[]): Map<string, number[]>;
};

/** Downloads the model into `folder` unless it is there. */
export async function loadModel(folder: string): Promise<Model> {
  await tf.setBackend('wasm');
  const json = async (file: string) => JSON.parse(String(await download(folder, file)));
  const tokenizer = new Tokenizer(await json('tokenizer.json'), await json('tokenizer_config.json'));
  const weight = readWeights(await download(folder, 'model.safetensors'));
  const idsOf = (word: string): number[] => tokenizer.encode(word).ids;

  function embed(words: readonly string[]): Map<string, number[]> {
    const vectors = new Map<string, number[]>();
    for (const length of new Set(words.map((word) => idsOf(word).length))) {
      const group = words.filter((word) => idsOf(word).length === length);
      for (let at = 0; at < group.length; at += BATCH) {
        const batch = group.slice(at, at + BATCH);
        const rows = tf.tidy(() => encode(weight, batch.map(idsOf)).dataSync());
        for (const [row, word] of batch.entries())
          vectors.set(word, [...rows.subarray(row * WIDTH, (row + 1) * WIDTH)]);
      }
    }
    return vectors;
  }

  return { pieces: (word) => tokenizer.tokenize(word).length, embed };
}
