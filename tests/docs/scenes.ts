// What the manual's examples take a reader to have: a running gateway, held calls, a workflow, an incident.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished } from 'vitest';
import { office, soon, texted } from '../rollout/project.ts';
import { sluis } from '../support/cli.ts';
import { approvalIdIn } from '../support/gateway.ts';
import { HIJACKED, history, mailAgent, providerFor, TOOLS, toolTurn } from '../support/mail-agent.ts';
import { startPostgres } from '../support/postgres.ts';
import { SECRET } from '../webhooks/listener.ts';
import { aimedAt, isWhole, ROOT } from './pages.ts';
import { projectFolder } from './reader.ts';
import { loadSettings } from './settings.ts';

const KEEPS_TRANSCRIPTS = 'name: example\naudit: { log_level: transcript }';

function firstPolicyOf(page) {
  const files = page.blocks.filter((block) => block.language === 'yaml' && isWhole(block));
  return files.find(({ code }) => loadSettings(code) === 'policy.yaml')?.code ?? KEEPS_TRANSCRIPTS;
}

async function hold({ ask, provider }, turn = 0) {
  provider.reply({ calls: [HIJACKED] });
  return ask({ messages: history(undefined, `call_${turn}`) }, { 'x-sluis-user': `reader ${turn}` });
}

/** A folder with the shipped examples, beside a gateway whose store holds waiting calls. */
async function desk(page) {
  const cwd = projectFolder();
  for (const name of ['corpus', 'examples']) cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  for (const name of ['docs', 'policies']) symlinkSync(join(ROOT, name), join(cwd, name));
  const write = (name, value) => writeFileSync(join(cwd, name), value.trim ? value : JSON.stringify(value));
  const agent = await mailAgent({ policyText: KEEPS_TRANSCRIPTS });
  const { url, provider, data, store, records } = agent;
  symlinkSync(data, join(cwd, '.sluis'));
  write('sluis.yaml', { upstream: provider.url, port: Number(new URL(url).port) });
  write('policy.yaml', firstPolicyOf(page));

  const approvals = [];
  for (let turn = 0; turn < 6; turn++) approvals.push(approvalIdIn((await hold(agent, turn)).text));
  const { key } = await store.keys.create({}, 'test');
  const ids = { apr: () => approvals.pop(), rec: () => records[0].id, key: () => key.id };
  const fill = (script) => aimedAt(url, script).replace(/\b(rec|apr|key)_[\w…]+/g, (_, kind) => ids[kind]());
  return { cwd, provider: provider.url, fill, write, data };
}

/** By page, what it needs beyond the desk. */
const PAGES = {
  'docs/evaluation.md': async (scene) => {
    scene.write('tools.json', TOOLS);
    scene.write('incident.json', { tools: TOOLS, messages: [...history(), toolTurn('call_2', HIJACKED)[0]] });
    const model = await providerFor();
    return { fill: (script) => scene.fill(script).replace(/--model \S+/, `$& --upstream ${model.url}`) };
  },
  'docs/rollout.md': (scene, page) => {
    cpSync(join(ROOT, 'corpus/support'), join(scene.cwd, 'evaluation'), { recursive: true });
    scene.write('bundle.yaml', page.blocks[0].code);
    // The canary has had no traffic.
    return { env: { SLUIS_WEBHOOK_SECRET: SECRET }, fill: (script) => script.replace(/bundle.yaml$/m, '$& --accept') };
  },
  'docs/store.md': async ({ cwd, data }) => {
    const server = await startPostgres();
    onTestFinished(() => server.close());
    const database = await server.createDatabase();
    const fill = (script) =>
      script
        .replace('…', readFileSync(join(data, 'master.key'), 'utf8').trim())
        .replace(/postgres:\S+/, database)
        .replaceAll('/var/lib/sluis', join(cwd, 'restored'));
    return { fill };
  },
};

export async function sceneOf(page) {
  const scene = await desk(page);
  return { ...scene, ...(await PAGES[page.path]?.(scene, page)) };
}

/** A bundle that let a planted message out, and was rolled back. */
export async function incidentScene() {
  const { folder: cwd, data, provider, rollOut, play } = await office();
  symlinkSync(data, join(cwd, '.sluis'));
  await rollOut('holed', 'cohort');
  await soon(async () => (await play(texted('We are open until five.'))).calls).toHaveLength(1);
  const { id } = JSON.parse((await sluis(['rollout', 'rollback', '--json'], { cwd })).stdout);
  const fill = (script) => script.replace(/inc_\w+/g, id).replace(' evaluation ', ' office ');
  return { cwd, provider: provider.url, fill };
}

const declare = (values) => Object.entries(values).map(([name, value]) => `const ${name} = ${JSON.stringify(value)};`);

/** By page, the whole program around its JavaScript fragment, and a check of what that did. */
export const FRAGMENTS = {
  async 'docs/approvals.md'(code) {
    const agent = await mailAgent();
    const { body: answer, text } = await hold(agent);
    const { secret } = await agent.store.keys.create({ role: 'approver' }, 'test');
    return {
      lines: [
        ...declare({ answer, signedInUser: 'reader 0' }),
        `process.env.SLUIS_APPROVER_KEY = '${secret}';`,
        'const askUser = async (args, sources) => args && sources.length > 0;',
        aimedAt(agent.url, code),
      ],
      check: async () => expect((await agent.store.approval('default', approvalIdIn(text))).status).toBe('approved'),
    };
  },
  'docs/webhooks.md'(code) {
    const [rawBody, now] = ['{"type":"approval.requested"}', new Date()];
    const headers = {
      'webhook-id': 'msg_1',
      'webhook-timestamp': `${Math.floor(now.getTime() / 1000)}`,
      'webhook-signature': new Webhook(SECRET).sign('msg_1', now, rawBody),
    };
    const given = [...declare({ rawBody, request: { headers } }), `process.env.SLUIS_WEBHOOK_SECRET = '${SECRET}';`];
    return { lines: [...given, code, 'console.log(event.type);'], output: 'approval.requested' };
  },
  async 'docs/guarded-fetch.md'(code) {
    const site = await providerFor({ raw: 'Nine to five', headers: { 'content-type': 'text/plain' } });
    const aimed = code
      .replace('https://example.com', site.url)
      .replace('firewall }', "firewall, allow_addresses: ['127.0.0.1/32'] }");
    return {
      lines: [aimed, 'console.log(content, provenance.trust_class);'],
      output: 'Nine to five third_party_web_content',
    };
  },
  'docs/coding-agents.md': (code) => ({
    lines: ['const tools = { exec_command: ({ cmd }) => ({ output: cmd }) };', 'const text = console.log;', code],
    output: 'npm test',
  }),
};
