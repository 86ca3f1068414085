// Finds a model's files in a folder, or fetches them once from a Hugging Face hub.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { SluisError } from '../../errors.ts';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const DOWNLOAD_TIMEOUT_MS = 30 * 60_000;

async function download(model: string, file: string, path: string, send: typeof fetch): Promise<boolean> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const response = await send(`${HF_ENDPOINT || 'https://huggingface.co'}/${model}/resolve/main/${file}`, {
    headers: HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {},
    signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS),
  });
  if (response.status === 404) return false;
  if (!response.ok || !response.body) throw new Error(`the hub answered with status ${response.status} for ${model}`);
  await mkdir(dirname(path), { recursive: true });
  // A download that broke off must not pass for the file.
  const partial = `${path}.${randomUUID()}`;
  try {
    await writeFile(partial, response.body);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
  return true;
}

/** The path of the first of `files` that the model has. */
export async function modelFile(model: string, files: readonly string[], send: typeof fetch): Promise<string> {
  const onHub = !existsSync(model) && HUB_NAME.test(model);
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = onHub ? join(cache, 'sluis', 'models', model) : model;
  const present = files.map((file) => join(folder, file)).find((path) => existsSync(path));
  if (present) return present;
  for (const file of onHub ? files : []) {
    if (await download(model, file, join(folder, file), send)) return join(folder, file);
  }
  throw new SluisError('POLICY_INVALID', `the model ${model} has no ${files.join(' or ')}`);
}
