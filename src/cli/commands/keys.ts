import { type Command, InvalidArgumentError, Option } from 'commander';
import { USER_TRUST } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { BUDGET_PERIODS, KEY_DEFAULTS, KEY_ROLES, type Key, type KeySettings } from '../../store/key-settings.ts';
import type { NewKey } from '../../store/keys.ts';
import { commandActor, withStore } from '../open-store.ts';
import { configOption, wholeNumber } from '../options.ts';
import { formatTable, printJson } from '../print.ts';
import { formatFields, indent, type StoreFlags, storeCommand } from './store-output.ts';
import { formatTime, futureTime } from './store-time.ts';

type CreateFlags = StoreFlags &
  Pick<NewKey, 'name' | 'role' | 'application' | 'environment' | 'policy' | 'models' | 'budget' | 'bundle'> & {
    tenant?: string[];
    tools?: string[] | false;
    userTrust?: KeySettings['user_trust'];
    rateLimit?: number;
    chatApproval?: boolean;
    expires?: number | 'never';
    config?: string;
  };

function names(text: string, earlier: unknown): string[] {
  const listed = text.split(',').map((name) => name.trim());
  if (listed.includes('')) throw new InvalidArgumentError('Give one or more names, separated by commas.');
  return [...new Set([...(Array.isArray(earlier) ? earlier : []), ...listed])];
}

function budget(text: string): KeySettings['budget'] {
  const [, dollars, period = 'month'] = /^\$?(\d+(?:\.\d+)?)(?:\/(\w+))?$/.exec(text.trim()) ?? [];
  const per = BUDGET_PERIODS.find((known) => known === period);
  if (per && Number(dollars) > 0) return { usd: Number(dollars), per };
  throw new InvalidArgumentError('Give dollars and a period, such as 5/day, 12.50/month or 100/total.');
}

const expiry = (text: string) => (text === 'never' ? text : futureTime(text));

function settingsOf({
  data,
  json,
  config,
  tenant,
  tools,
  userTrust,
  rateLimit,
  chatApproval,
  expires,
  ...same
}: CreateFlags): NewKey {
  return {
    ...same,
    tenants: tenant,
    tools: tools === false ? [] : tools,
    user_trust: userTrust,
    rate_limit: rateLimit,
    chat_approval: chatApproval,
    expires_at: expires === 'never' ? null : expires === undefined ? undefined : new Date(expires).toISOString(),
  };
}

const formatExpiry = ({ expires_at }: Key): string => (expires_at ? formatTime(expires_at) : 'never');
const formatBudget = ({ budget }: Key): string | undefined => budget && `$${budget.usd}/${budget.per}`;

function describe(key: Key): string {
  const forModels = key.role === 'application' && {
    Application: `${key.application} (${key.environment})`,
    Policy: key.policy ?? "the gateway's",
    Tools: key.tools?.length === 0 ? 'none' : (key.tools?.join(', ') ?? 'all'),
    Models: key.models?.join(', ') ?? 'all',
    Users: key.user_trust,
    'Rate limit': key.rate_limit && `${key.rate_limit} a minute`,
    Budget: formatBudget(key),
    'Chat approval': key.chat_approval && 'on',
    Bundle: key.bundle,
  };
  const tenants = key.tenants.join(', ');
  return formatFields({ Name: key.name, Role: key.role, Tenants: tenants, ...forModels, Expires: formatExpiry(key) });
}

async function create(flags: CreateFlags): Promise<void> {
  const { checkNewKey } = await import('../../store/key-check.ts');
  // Checked before the store is opened, so that a wrong call creates nothing.
  const settings = checkNewKey(settingsOf(flags));
  if (flags.policy !== undefined) (await import('./keys-policy.ts')).checkPolicyName(flags.policy, flags.config);
  const { key, secret } = await withStore({ data: flags.data, create: true }, (store) =>
    store.keys.create(settings, commandActor()),
  );
  if (flags.json) printJson({ ...key, secret });
  else console.log(`Created ${key.id}\n${indent(describe(key))}\n\nIts secret is shown only now:\n${secret}`);
}

async function list({ data, json, tenant }: StoreFlags & { tenant?: string }): Promise<void> {
  const keys = await withStore({ data }, async (store) => {
    const all = await store.keys.list();
    const wanted = all.filter(
      ({ tenants }) => tenant === undefined || tenants.includes(tenant) || tenants.includes('*'),
    );
    const withSpend: (Key & { spent_usd: number })[] = [];
    for (const key of wanted) withSpend.push({ ...key, spent_usd: await store.keys.spent(key) });
    return withSpend;
  });
  const header = ['ID', 'NAME', 'STATUS', 'ROLE', 'TENANTS', 'APPLICATION', 'SPENT', 'BUDGET', 'EXPIRES'];
  const rows = keys.map((key) => [
    key.id,
    key.name ?? '-',
    key.status,
    key.role,
    key.tenants.join(','),
    key.role === 'application' ? `${key.application} (${key.environment})` : '-',
    `$${key.spent_usd.toFixed(2)}`,
    formatBudget(key) ?? '-',
    formatExpiry(key),
  ]);
  if (json) printJson(keys);
  else console.log(keys.length === 0 ? 'There are no keys.' : formatTable([header, ...rows]));
}

async function revoke(given: string, { data, json }: StoreFlags): Promise<void> {
  const { key, changed } = await withStore({ data }, async ({ keys }) => {
    const id = (await keys.find(given.trim()))?.id ?? given.trim();
    return { changed: await keys.revoke(id, commandActor()), key: await keys.get(id) };
  });
  if (!key)
    throw new SluisError('NOT_FOUND', 'No key has this id, and no active key this secret. See `sluis keys list`.');
  if (json) printJson(key);
  else console.log(changed ? `Revoked ${key.id}.` : `${key.id} was revoked before.`);
}

export function define(command: Command): void {
  const { application, environment, tenants } = KEY_DEFAULTS;
  storeCommand(command, 'create', 'create a key and show its secret, once')
    .option('--name <name>', 'what the key is for')
    .addOption(
      new Option('--role <role>', 'application (the default) calls models; the others use the admin API').choices(
        KEY_ROLES,
      ),
    )
    .option('--tenant <names>', `one or more tenants, or '*' for any (default: ${tenants})`, names)
    .option('--application <name>', `(default: ${application})`)
    .option('--environment <name>', `(default: ${environment})`)
    .option('--policy <name>', "a policy of the configuration, or a preset (default: the gateway's)")
    .option('--tools <patterns>', 'the only tools that it may use, with * for any text (default: all)', names)
    .option('--no-tools', 'it may use no tool')
    .option('--models <patterns>', 'the only models that it may use (default: all)', names)
    .addOption(
      new Option('--user-trust <trust>', 'who writes the user messages (default: authenticated)').choices(USER_TRUST),
    )
    .option('--rate-limit <n>', 'requests a minute', wholeNumber(1))
    .option('--budget <dollars/period>', 'such as 5/day, 50/month or 100/total', budget)
    .option('--chat-approval', "let the user's reply in the chat approve a held call")
    .option('--bundle <hash>', 'the rollout bundle whose rollback revokes it')
    .option('--expires <when>', 'a span such as 30d, a date, or never (default: 90d)', expiry)
    .addOption(configOption())
    .action(create);
  storeCommand(command, 'list', 'list keys, without their secrets')
    .option('--tenant <name>', 'only keys that can act for this tenant')
    .action(list);
  storeCommand(command, 'revoke <id>', 'revoke a key by its id or its secret, at once').action(revoke);
}
