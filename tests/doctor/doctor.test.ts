import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/authorize/policy/load.ts';
import { loadConfig } from '../../src/gateway/config.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { mailAgent, providerFor } from '../support/mail-agent.ts';

const NO_CREDENTIALS = { OPENAI_API_KEY: '', ANTHROPIC_API_KEY: '', GEMINI_API_KEY: '' };

async function doctor(upstream, args, { cwd = tempFolder(), env = {} } = {}) {
  const { status, stdout } = await sluis(['doctor', '--json', '--upstream', upstream, ...args], {
    cwd,
    env: { ...NO_CREDENTIALS, ...env },
  });
  return {
    status,
    remarks: JSON.parse(stdout)
      .filter((check) => check.status !== 'ok')
      .map(({ message }) => message),
  };
}

test('init writes files that work as they are and with every example switched on, and overwrites nothing', async () => {
  const cwd = tempFolder();
  expect((await sluis(['init'], { cwd })).status).toBe(0);
  expect(await doctor((await providerFor()).url, [], { cwd })).toEqual({ status: 0, remarks: [] });
  expect(await sluis(['init'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('sluis.yaml exists'),
  });

  for (const file of ['sluis.yaml', 'policy.yaml'].map((name) => join(cwd, name))) {
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^# (?=[a-z]+:| )/gm, ''));
  }
  const config = loadConfig(join(cwd, 'sluis.yaml'));
  expect(config.models.fast).toHaveLength(2);
  expect(loadPolicy(config.policy).tools).toHaveProperty(['crm.lookup']);
});

test('doctor names a refused credential, a broken policy and report mode', async () => {
  const provider = await providerFor({ status: 401, raw: '{}' });
  const cwd = tempFolder({ 'sluis.yaml': 'mode: report\npolicy: p.yaml', 'p.yaml': 'name: p\nrulez: []' });
  const { status, remarks } = await doctor(provider.url, [], { cwd, env: { OPENAI_API_KEY: 'old' } });
  expect(status).toBe(1);
  expect(remarks).toEqual([
    expect.stringContaining('Report mode'),
    expect.stringContaining('p.yaml:2:1'),
    expect.stringContaining('refuses the credential in OPENAI_API_KEY'),
  ]);
});

test('doctor finds unmarked passages and guessed tools in recorded traffic', async () => {
  const { ask, provider, data } = await mailAgent();
  const tools = [{ type: 'function', function: { name: 'zorblax' } }];
  for (let i = 0; i < 5; i++)
    await ask({
      tools,
      messages: [
        { role: 'system', content: `Answer from this. Passage ${i}` },
        { role: 'user', content: 'Hi' },
      ],
    });
  const { remarks } = await doctor(provider.url, ['--data', data]);
  expect(remarks).toEqual([
    expect.stringContaining('keeps changing'),
    expect.stringContaining('guessed profile: zorblax'),
  ]);
});

test.each([
  ['prot: 80', 'sluis.yaml:1:1: unknown field "prot". Did you mean "port"?'],
  [
    'models:\n  fast: [{ provider: opnai }]',
    'sluis.yaml:2:22: models.fast[0].provider: there is no provider "opnai". Did you mean "openai"?',
  ],
  ['providers:\n  openai: { api_key_env: sk-abc }', 'not the key itself'],
  ['upstream: localhost:11434', 'starts with http://'],
])('a wrong configuration names its place: %s', (text, message) => {
  expect(() => loadConfig(join(tempFolder({ 'sluis.yaml': text }), 'sluis.yaml'))).toThrow(message);
});
