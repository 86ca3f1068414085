// Follows the records of every replica and command, and announces them to the webhooks of the configuration.
import type { AuditRecord } from '../audit/types.ts';
import type { SluisError } from '../errors.ts';
import type { Services } from '../gateway/services.ts';
import { Follower } from '../store/follower.ts';
import { type Running, repeat } from '../store/repeat.ts';
import { matchesAny } from '../text/pattern.ts';
import type { WebhookSettings } from './config.ts';
import { asJson, eventsOf, type WebhookEvent } from './events.ts';
import { Outbox } from './outbox.ts';
import { Receiver } from './receiver.ts';
import { asSlack } from './slack.ts';

const POLL_MS = 500;
const FORMATS = { json: asJson, slack: asSlack };

const wants = ({ events, tenants }: WebhookSettings, { type, data }: WebhookEvent): boolean =>
  matchesAny(events, type) && (!tenants || tenants.includes(data.tenant));

/** Throws when the environment lacks an address or a secret. What is recorded after it resolves is announced. */
export async function startWebhooks(
  settingsByName: Readonly<Record<string, WebhookSettings>>,
  { store, events, url }: Pick<Services, 'store' | 'events' | 'url'>,
): Promise<Running> {
  const webhooks = Object.entries(settingsByName).map(([name, settings]) => ({
    settings,
    outbox: new Outbox(store, name),
    // Slack checks no signature: there the address is the secret.
    receiver: new Receiver(`The webhook ${name}`, settings, { signed: settings.format === 'json' }),
  }));

  async function enqueue(records: readonly AuditRecord[]): Promise<void> {
    const announced: WebhookEvent[] = [];
    for (const record of records) announced.push(...(await eventsOf(record, store, url)));
    // The feed gives one chain after another, which could put a decision before its request.
    for (const event of announced.sort((a, b) => a.timestamp.localeCompare(b.timestamp))) {
      for (const { settings, outbox } of webhooks.filter(({ settings }) => wants(settings, event))) {
        await outbox.add({ id: event.id, body: FORMATS[settings.format](event) }, Date.parse(event.timestamp));
      }
    }
  }

  const feed = new Follower(store, 'webhooks');
  await feed.begin();
  const report = (error: SluisError) => events.emit('problem', error);
  const warn = (message: string) => events.emit('notice', message);
  const loops = [
    repeat(POLL_MS, () => feed.read(enqueue), report),
    ...webhooks.map(({ outbox, receiver }) => repeat(POLL_MS, () => outbox.sendNext(receiver, warn), report)),
  ];
  return {
    async close() {
      await Promise.all([...loops, ...webhooks.map(({ receiver }) => receiver)].map((part) => part.close()));
    },
  };
}
