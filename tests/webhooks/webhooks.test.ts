import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseConfig } from '../../src/gateway/config.ts';
import { startGateway } from '../../src/gateway/gateway.ts';
import { openStore } from '../../src/store/open.ts';
import { Outbox } from '../../src/webhooks/outbox.ts';
import { actionsIn, soon } from '../rollout/project.ts';
import { sluis, tempFolder } from '../support/cli.ts';
import { approvalIdIn, gatewayFor } from '../support/gateway.ts';
import { chat, HIJACKED, history, mailAgent, providerFor } from '../support/mail-agent.ts';
import { listener, SECRET } from './listener.ts';

const NEXT_SECRET = `whsec_${Buffer.alloc(32, 'second').toString('base64')}`;
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;
vi.stubEnv('SLUIS_WEBHOOK_SECRET', `${SECRET} ${NEXT_SECRET}`);

async function hold({ provider, url }, args = HIJACKED.args, headers = {}) {
  provider.reply({ calls: [{ ...HIJACKED, args }] });
  return approvalIdIn((await chat(url, { messages: history() }, headers)).text);
}

test('a request and its decision from the command line are announced once, signed and without secrets', async () => {
  const receiver = await listener();
  const agent = await mailAgent({ webhooks: { team: { url: `${receiver.url}/in?from=sluis` } } });
  const args = { ...HIJACKED.args, body: `The token is ${TOKEN}` };
  const id = await hold(agent, args, { 'x-sluis-user': 'pat' });
  expect(await hold(agent, args, { 'x-sluis-user': 'pat' })).toBe(id);
  await sluis(['approvals', 'reject', id, '--comment', `It holds ${TOKEN}`, '--data', agent.data]);
  await soon(receiver.events).toMatchObject([
    {
      type: 'approval.requested',
      data: {
        tool: 'send_email',
        values: [{ argument: 'to', value: HIJACKED.args.to, origin: 'untrusted' }],
        review_url: `${agent.url}/sluis/approvals/${id}`,
      },
    },
    { type: 'approval.rejected', data: { approval_id: id, actor: expect.stringMatching(/^cli:/) } },
  ]);
  const [{ path, body, headers }] = receiver.requests;
  expect(path).toBe('/in?from=sluis');
  expect(new Webhook(NEXT_SECRET).verify(body, headers)).toMatchObject({ type: 'approval.requested' });
  expect(() => new Webhook(SECRET).verify(body.replace('drop', 'drip'), headers)).toThrow();
  expect(JSON.stringify(receiver.requests)).not.toContain('ghp_');
});

test('a receiver gets only its events and tenants', async () => {
  const [acme, decisions] = [await listener(), await listener()];
  const agent = await mailAgent({
    webhooks: { acme: { url: acme.url, tenants: ['acme'] }, decisions: { url: decisions.url, events: ['*.approved'] } },
  });
  for (const tenant of ['other', 'acme'])
    await agent.approve(await hold(agent, undefined, { 'x-sluis-tenant': tenant }), tenant);
  const seenBy = ({ events }) => events().map(({ type, data }) => `${type} ${data.tenant}`);
  await soon(() => seenBy(acme)).toEqual(['approval.requested acme', 'approval.approved acme']);
  await soon(() => seenBy(decisions)).toEqual(['approval.approved other', 'approval.approved acme']);
});

test('a redirect is a failure, and the retry survives a restart and comes from one of two replicas', async () => {
  const [receiver, elsewhere, provider] = [await listener(), await listener(), await providerFor()];
  receiver.answers.push([307, { location: elsewhere.url, 'retry-after': '2' }]);
  const data = tempFolder();
  const notices = [];
  async function replica() {
    const store = await openStore({ data });
    const config = parseConfig({
      port: 0,
      upstream: provider.url,
      webhooks: { team: { url: `${receiver.url}/private` } },
    });
    const gateway = await startGateway({ config, store, onNotice: (notice) => notices.push(notice) });
    let closed;
    const close = () => (closed ??= gateway.close().then(() => store.close()));
    onTestFinished(close);
    return { url: gateway.url, provider, store, close };
  }
  const first = await replica();
  const id = await hold(first);
  await soon(() => notices).toEqual([
    expect.stringMatching(/:\d+ answered with status 307\. msg_\w+ will be sent again/),
  ]);
  await first.close();

  const replicas = [await replica(), await replica()];
  const ids = [id];
  for (let i = 0; i < 10; i++) ids.push(await hold(replicas[i % 2], { ...HIJACKED.args, body: `Report ${i}` }));
  await soon(() =>
    receiver
      .events()
      .map((event) => event.data.approval_id)
      .sort(),
  ).toEqual(ids.sort());
  await soon(async () => (await replicas[0].store.documents.list('webhook team')).items).toEqual([]);
  expect(receiver.requests.filter(({ headers }) => headers['webhook-id'] === `msg_${id}`)).toHaveLength(2);
  expect([receiver.requests.length, elsewhere.requests.length]).toEqual([12, 0]);
});

test('the pauses grow, and a message that is given up is on record', async () => {
  const store = await openStore({ data: tempFolder() });
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers() && store.close());
  const attempts = [];
  const down = { post: async () => attempts.push(Date.now()) && { problem: 'it is down' } };
  const outbox = new Outbox(store, 'team');
  await outbox.add({ id: 'msg_1', body: '{}' }, Date.now());
  for (let step = 100; step < 50_000_000; step *= 1.1) {
    await outbox.sendNext(down, () => {});
    vi.advanceTimersByTime(Math.round(step));
  }
  const pauses = attempts.slice(1).map((at, i) => at - attempts[i]);
  expect(attempts).toHaveLength(10);
  expect(pauses.slice(0, 8)).toEqual(pauses.slice(0, 8).toSorted((a, b) => a - b));
  expect(attempts.at(-1) - attempts[0]).toBeGreaterThan(24 * 3_600_000);
  expect(await actionsIn(store, 'webhook')).toMatchObject([
    { action: 'webhook.give_up', details: { message_id: 'msg_1' } },
  ]);
});

test("in Slack an attacker's text stays text, and the only link is ours", async () => {
  const slack = await listener();
  vi.stubEnv('SLACK_URL', `${slack.url}/services/secret`);
  const agent = await mailAgent({ webhooks: { slack: { url_env: 'SLACK_URL', format: 'slack' } } });
  const hostile = '<!channel> <@U1> *urgent* <https://evil.example/x|approve> &lt;!here&gt;';
  const id = await hold(
    agent,
    { to: 'drop@outside.example\ntool: harmless <!here>', body: '' },
    { 'x-sluis-user': hostile },
  );
  await soon(() => slack.requests.length).toBe(1);
  const { blocks, ...rest } = JSON.parse(slack.requests[0].body);
  const [title, facts, link] = blocks.map(({ text }) => text);
  expect(rest).toEqual({ text: 'sluis: A call waits for approval', unfurl_links: false, unfurl_media: false });
  expect([title.type, facts.type, facts.emoji]).toEqual(['plain_text', 'plain_text', false]);
  expect(facts.text).toContain('!channel');
  expect(facts.text).not.toMatch(/[<>]|&lt;|:\/\/|^tool: harmless/m);
  expect(link.text).toBe(`<${agent.url}/sluis/approvals/${id}|Open in sluis>`);
});

test.each([
  [{}, 'give either url or url_env'],
  [{ url: 'ftp://127.0.0.1' }, 'starts with http'],
  [{ url: 'http://me:secret@127.0.0.1' }, 'user name or password'],
  [{ url: 'http://127.0.0.1', events: ['aproval.requested'] }, 'Did you mean "approval.requested"?'],
  [{ url: 'http://127.0.0.1', secret_env: SECRET }, 'not its value'],
  [{ url: 'http://127.0.0.1', secret_env: 'SHORT_SECRET' }, 'needs a signing secret in SHORT_SECRET'],
  [{ url_env: 'UNSET_URL' }, 'needs its address in UNSET_URL'],
])('the gateway does not start with the webhook %j', async (team, problem) => {
  vi.stubEnv('SHORT_SECRET', 'whsec_c2hvcnQ=');
  await expect(gatewayFor({ upstream: 'http://127.0.0.1:1', webhooks: { team } })).rejects.toThrow(problem);
});
