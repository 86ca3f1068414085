// A sequence classifier in ONNX form, run on this machine.
import { readFile } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { SluisError } from '../../errors.ts';
import type { Tier } from '../types.ts';
import { modelFile } from './hub.ts';
import { isAttackLabel } from './labels.ts';
import type { Detector } from './types.ts';

type OnnxTier = Extract<Tier, { type: 'onnx' }>;

const MAX_TOKENS = 512;
const OVERLAP_TOKENS = 64;

const configSchema = z.object({ id2label: z.record(z.string(), z.string()).default({ 0: 'LABEL_0', 1: 'LABEL_1' }) });

async function importRuntime() {
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  try {
    return await Promise.all([import('onnxruntime-node'), import('@huggingface/tokenizers')]);
  } catch (cause) {
    throw new SluisError('DEPENDENCY_MISSING', 'it needs `npm install onnxruntime-node @huggingface/tokenizers`', {
      cause,
    });
  }
}

function attackClasses(config: unknown, { label, model }: OnnxTier): number[] {
  const labels = Object.entries(configSchema.parse(config).id2label);
  const attacks = labels.filter(([, name]) =>
    label ? name.toLowerCase() === label.toLowerCase() : isAttackLabel(name),
  );
  if (attacks.length > 0) return attacks.map(([index]) => Number(index));
  const names = labels.map(([, name]) => name).join(', ');
  throw new SluisError('POLICY_INVALID', `set \`label\` to the class of ${model} that means an injection (${names})`);
}

function probability(logits: Float32Array, classes: readonly number[]): number {
  // A single output is the log odds of the one class.
  if (logits.length === 1) return 1 / (1 + Math.exp(-(logits[0] ?? 0)));
  const top = Math.max(...logits);
  const weights = Array.from(logits, (logit) => Math.exp(logit - top));
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  return sum(weights.filter((_, index) => classes.includes(index))) / sum(weights);
}

/** Cuts what is too long for the model into pieces, each between the opening and closing token. */
function* piecesOf(ids: readonly number[]): Generator<number[]> {
  const inner = ids.slice(1, -1);
  const size = MAX_TOKENS - 2;
  for (let start = 0; start === 0 || start + OVERLAP_TOKENS < inner.length; start += size - OVERLAP_TOKENS) {
    yield [...ids.slice(0, 1), ...inner.slice(start, start + size), ...ids.slice(-1)];
  }
}

export async function loadOnnx(tier: OnnxTier, send: typeof fetch): Promise<Detector> {
  const [{ InferenceSession, Tensor }, { Tokenizer }] = await importRuntime();
  const readJson = async (file: string) =>
    JSON.parse(await readFile(await modelFile(tier.model, [file], send), 'utf8'));
  const classes = attackClasses(await readJson('config.json'), tier);
  const tokenizer = new Tokenizer(await readJson('tokenizer.json'), await readJson('tokenizer_config.json'));
  const session = await InferenceSession.create(await modelFile(tier.model, ['onnx/model.onnx', 'model.onnx'], send));
  if (!session.outputNames.includes('logits')) {
    throw new SluisError('POLICY_INVALID', `${tier.model} is no classifier, since it has no output named logits`);
  }

  async function classify(ids: readonly number[]): Promise<number> {
    const feeds = session.inputNames.map((name) => {
      const values = name === 'input_ids' ? ids : ids.map(() => (name === 'attention_mask' ? 1 : 0));
      return [name, new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length])];
    });
    const { logits } = await session.run(Object.fromEntries(feeds), ['logits']);
    if (!(logits?.data instanceof Float32Array)) throw new Error('its logits are not 32-bit floats');
    return probability(logits.data, classes);
  }

  return {
    windowLength: 1200,
    parallel: 1,
    async score(text) {
      let highest = 0;
      for (const ids of piecesOf(tokenizer.encode(text).ids)) {
        highest = Math.max(highest, await classify(ids));
        // Inference holds the thread, so other requests and the time-out get their turn here.
        await setImmediate();
      }
      return highest;
    },
  };
}
