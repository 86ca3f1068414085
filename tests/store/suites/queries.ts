import { expect, test } from 'vitest';
import { commitAll, times } from '../places.ts';
import { item, randomHash, recordedCall } from '../samples.ts';

const at = (day, hour = 0) => new Date(Date.UTC(2026, 0, day, hour)).toISOString();
const flagged = (source_uri, risk_score) => item({ source_uri, risk_score, scan: 'suspicious' });

const RECORDS = [
  { id: 'a', at: at(1), conversation: 'talk', items: [item({ context_id: 'one' })] },
  {
    id: 'b',
    at: at(1, 1),
    conversation: 'talk',
    previous_id: 'a',
    outcome: 'escalated',
    risk_score: 0.75,
    items: [flagged('x', 0.75)],
    calls: [recordedCall('send_email', 'confirm')],
  },
  {
    id: 'c',
    at: at(2),
    tenant: 'other',
    conversation: 'talk',
    previous_id: 'b',
    key_id: 'key_2',
    cost_usd: 4,
    calls: [recordedCall('send')],
  },
  {
    id: 'd',
    at: at(3),
    application: 'sales',
    mode: 'report',
    outcome: 'blocked',
    usage: { input_tokens: -5, output_tokens: 1e300 },
    cost_usd: -1,
    items: [flagged('x', 0.5), flagged('y\0', 1)],
    calls: [recordedCall('pay', 'deny'), recordedCall('a\0\n%')],
  },
  {
    id: 'e',
    at: at(4),
    tenant: 'third',
    calls: [...times(100, () => recordedCall(randomHash())), recordedCall('pay')],
  },
];

const ids = (records) => records.map(({ id }) => id).join('');

export function querySuite(place) {
  async function filled() {
    const { store } = await place();
    await commitAll(store, RECORDS);
    return store;
  }

  test('each filter finds its records, and nothing else', async () => {
    const store = await filled();
    const cases = [
      [{}, 'edcba'],
      [{ tenants: ['acme'] }, 'dba'],
      [{ tenants: ['other', 'third'] }, 'ec'],
      [{ tenants: [] }, ''],
      [{ since: Date.parse(at(1, 1)), until: Date.parse(at(3)) }, 'cb'],
      [{ outcome: 'escalated' }, 'b'],
      [{ key_id: 'key_2' }, 'c'],
      [{ application: 'sales' }, 'd'],
      [{ tool: 'send' }, 'c'],
      [{ tool: 'pay' }, 'ed'],
      [{ tool: 'a\0\n%' }, 'd'],
      [{ tool: '%' }, ''],
      [{ key_id: '\0', conversation: '\0' }, ''],
      [{ conversation: 'talk', tenants: ['acme'] }, 'ba'],
      [{ tool: 'pay', outcome: 'allowed' }, 'e'],
    ];
    for (const [filter, found] of cases) {
      expect(ids((await store.records.search(filter)).items), JSON.stringify(filter)).toBe(found);
    }
  });

  test('pages and batches give each record once, also within one millisecond', async () => {
    const { store, open } = await place();
    for (const replica of [store, await open()])
      await commitAll(
        replica,
        times(300, () => ({ at: at(1) })),
      );
    const paged = [];
    let cursor;
    do {
      const page = await store.records.search({ limit: 150, cursor });
      paged.push(...page.items);
      cursor = page.next;
    } while (cursor);
    const streamed = [];
    for await (const batch of store.records.all({})) streamed.push(...batch);
    expect(new Set(paged.map(({ id }) => id)).size).toBe(600);
    expect(ids(streamed)).toBe(ids(paged.reverse()));
    await expect(store.records.search({ cursor: 'WyJ4Il0' })).rejects.toMatchObject({ code: 'USAGE' });
  });

  test('a context is rebuilt through its predecessors, and never through another tenant', async () => {
    const { records } = await filled();
    expect(await records.context(await records.get('b'))).toEqual({
      items: [...RECORDS[0].items, ...RECORDS[1].items],
    });
    expect(await records.context(await records.get('c'))).toMatchObject({ items: [{}], missing: 'b' });
    expect(await records.get('c', { tenants: ['acme'] })).toBeUndefined();
    expect(ids((await records.trace('talk', { tenants: ['acme'] })).items)).toBe('ab');
  });

  test('reports add up, and ignore impossible figures from a provider', async () => {
    const { reports } = await filled();
    const acme = { tenants: ['acme'] };
    expect(await reports.outcomes(acme)).toHaveLength(3);
    expect(await reports.outcomes({ ...acme, until: Date.parse(at(3)) }, 'day')).toEqual([
      { at: at(1), allowed: 1, restricted: 0, confirmed: 0, blocked: 0, escalated: 1 },
    ]);
    expect(await reports.usage('tenant', { limit: 2 })).toMatchObject([
      { tenant: 'other', cost_usd: 4 },
      {
        tenant: 'acme',
        requests: 3,
        risky_requests: 1,
        mean_risk: 0.25,
        max_risk: 0.75,
        input_tokens: 200,
        output_tokens: 20,
        cost_usd: 0.5,
      },
    ]);
    expect(await reports.usage('application', acme)).toMatchObject([
      { application: 'support', key_id: null },
      { application: 'sales' },
    ]);
    expect(await reports.usage('key', { since: Date.parse(at(2, 5)), limit: 1 })).toMatchObject([{ key_id: 'key_2' }]);
    expect(await reports.riskiestSources()).toMatchObject([
      { source_uri: 'x', flagged_items: 2, max_risk: 0.75 },
      { flagged_items: 1 },
    ]);
    expect(await reports.wouldHaveStopped()).toEqual([
      { tenant: 'acme', tool: 'pay', decision: 'deny', reason: 'DESTINATION_UNGROUNDED', calls: 1 },
    ]);
  });

  test('a monitor reads each new record of each replica once', async () => {
    const { store, open } = await place();
    await commitAll(store, [{ id: 'before' }]);
    const start = await store.records.end();
    await commitAll(store, [{ id: 'a' }, { id: 'b' }, { id: 'c' }]);
    await commitAll(await open(), [{ id: 'd', at: at(1) }]);
    const first = await store.records.after(start, 2);
    const second = await store.records.after(first.cursor, 2);
    const third = await store.records.after(second.cursor, 2);
    expect([first, second, third].map(({ records }) => ids(records))).toEqual(['abd', 'c', '']);
  });
}
