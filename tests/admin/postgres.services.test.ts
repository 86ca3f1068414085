import { expect, onTestFinished, test } from 'vitest';
import { history } from '../support/mail-agent.ts';
import { startPostgres } from '../support/postgres.ts';
import { office } from './office.ts';

test('on PostgreSQL, a call is held, approved and released, and every page has its data', async () => {
  const server = await startPostgres();
  onTestFinished(() => server.close());
  const sluis = await office({ database: await server.createDatabase() });
  const { get, post } = await sluis.as('admin');
  const id = await sluis.hold();
  expect((await get('approvals?status=pending')).body.items).toMatchObject([{ id }]);
  expect((await get(`approvals/${id}`)).body.call.request.text).toBe('When are we open?');
  await post(`approvals/${id}/approve`);
  expect((await sluis.ask({ messages: history() }, { 'x-sluis-approval': id })).calls).toHaveLength(1);

  const { items } = (await get('records?tool=send_email')).body;
  expect(items).toMatchObject([{ outcome: 'confirmed' }, { outcome: 'escalated' }]);
  expect((await get(`conversations/${items[0].conversation}`)).body.items).toHaveLength(2);
  expect((await get('overview?by=tenant')).body.usage).toMatchObject([{ tenant: 'default', requests: 2 }]);
  expect((await get('policy')).body.tools).toHaveLength(2);
  for (const path of ['keys', 'evaluations', `records/${items[0].id}`]) expect((await get(path)).status).toBe(200);
});
