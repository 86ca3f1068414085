// Requests per CPU-second beside a LiteLLM proxy with no guardrail. Needs `litellm` on PATH.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../tests/support/serve.ts';
import { conversation, KB, READ, requestOf } from './support/inputs.ts';
import { cpuSeconds, memoryMb, printTable, rounded } from './support/measure.ts';
import { inFolder, post, withGateway, withProvider } from './support/processes.ts';

const CONNECTIONS = 8;
const LOAD_MS = 5000;

const withLiteLlm = (upstream, work) =>
  inFolder(async (folder) => {
    const route = {
      model_name: 'gpt-4o',
      litellm_params: { model: 'openai/gpt-4o', api_base: `${upstream}/v1`, api_key: 'bench' },
    };
    writeFileSync(
      join(folder, 'config.yaml'),
      JSON.stringify({ model_list: [route], general_settings: { master_key: 'sk-bench' } }),
    );
    const port = await freePort();
    const args = ['--config', 'config.yaml', '--host', '127.0.0.1', '--port', `${port}`, '--telemetry', 'False'];
    const env = { PATH: process.env.PATH, HOME: folder, LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
    const child = spawn('litellm', args, { cwd: folder, env, stdio: 'ignore' });
    const closed = once(child, 'close');
    const url = `http://127.0.0.1:${port}`;
    try {
      for (let tries = 0; tries < 240 && !(await fetch(`${url}/health/liveliness`).catch(() => {})); tries++)
        await sleep(500);
      return await work({ url, pid: child.pid });
    } finally {
      child.kill();
      await closed;
    }
  });

async function load(url, size) {
  const end = Date.now() + LOAD_MS;
  let requests = 0;
  const connection = async () => {
    for (; Date.now() < end; requests++)
      await post(url, requestOf('chat', conversation(size)), { authorization: 'Bearer sk-bench' });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return requests;
}

async function measure({ url, pid }) {
  const figures = [];
  for (const size of [2 * KB, 64 * KB]) {
    await load(url, size);
    const before = cpuSeconds(pid);
    figures.push(rounded((await load(url, size)) / (cpuSeconds(pid) - before)));
  }
  return [...figures, memoryMb(pid)];
}

await withProvider(
  (response, wire) => response.end(wire({ calls: [READ] }).join('')),
  async (upstream) =>
    printTable('Requests per CPU-second', [
      ['', '2 KB', '64 KB', 'peak MB'],
      ['LiteLLM', ...(await withLiteLlm(upstream, measure))],
      ['sluis', ...(await withGateway(upstream, measure))],
    ]),
);
