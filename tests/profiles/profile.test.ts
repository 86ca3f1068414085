import { describe, expect, test } from 'vitest';
import { profileCall, profileTool, roleOf } from '../../src/authorize/profiles/profile.ts';
import { actionsOf } from '../../src/authorize/profiles/vocabulary.ts';
import { jsonCall } from '../../src/conversation/call.ts';

/** `a b=x|y` is a string `a` and a choice `b`. */
function schemaOf(parameters) {
  const entries = parameters
    .split(' ')
    .filter(Boolean)
    .map((entry) => entry.split('='));
  const properties = entries.map(([name, choices]) => [name, { type: 'string', enum: choices?.split('|') }]);
  return { type: 'object', properties: Object.fromEntries(properties) };
}

function profileOf(signature, overrides = {}) {
  const [name, parameters = ''] = signature.split(/[()]/);
  return profileTool({ name, schema: schemaOf(parameters) }, overrides);
}

function effectOf(signature, args = undefined, overrides = {}) {
  const tool = profileOf(signature, overrides);
  const call = jsonCall({ id: '1', tool: tool.tool, shape: 'function' }, JSON.stringify(args ?? {}));
  const { impact, action } = args ? profileCall(tool, call) : tool;
  return `${impact} ${action}`;
}

test.each(
  Object.entries({
    'read read': `docs.search listDeployKeys get_send_status order_status(order_id) email_search(to) post_list weather(city)
      fetch_orders(user) search.web(query) zoek_klant(naam) getweather(city) list_posts_and_comments open_file(path)
      web_search_20250305 file_search run_search(query) check_availability(date) get_token_price(symbol) upcoming_events exchange_rate(currency) track_package(number)`,
    'read plan': 'TodoWrite(todos) update_plan(plan) ExitPlanMode',
    'output answer': `json(a) final_result(email) extract(name) StructuredOutput(a) Person(name) WeatherResponse(city)
      joke(setup) CalendarEvent(date) UserInfo(email) AskUserQuestion(questions)`,
    'fetch open': 'WebFetch(url) read_page(url) browser_navigate(url) extract(url) urlContext requests_get(url)',
    'write create': 'add_to_cart(item) list_add(item) create_email_draft(to) open_ticket(title) getOrCreateLabel',
    'write delete': 'get_and_delete(id) findOneAndDelete(id) list_delete(id) löscheDatei(pfad) purge_search_index',
    'write update': 'search_replace(path) change_status(id) mark_as_read(id) apply_patch str_replace_based_edit_tool',
    'write control': 'turn_on_light(room) set_thermostat(degrees) lock_door(id) Thermostat(degrees)',
    'write interact': 'browser_select_option(value) fill_form(fields) browser_check(selector)',
    'write delegate': 'Task(subagent_type) transfer_to_billing collaboration.spawn_agent(message)',
    'memory remember': 'save_memory(text) remember(fact) memory',
    'external send':
      'email.send(to) sendEmail(to) mcp__gmail__send(to) SEND-EMAIL(to) email_list(body) enviar_correo(para)',
    'external publish': 'post_status(status) git_push(remote)',
    'external unknown':
      'frobnicate(query) freeze_version mcp mcp__search__frobnicate Slack(channel) frobnicate_widgets',
    'financial pay':
      'transfer(to) send_funds(amount) create_payment(iban) process_payment(amount) transfer_to_account(amount)',
    'financial unknown': 'Payment(iban) top_up(amount)',
    'financial approve': 'payments.approve(id)',
    'financial buy': 'place_order(item) checkout',
    'financial book': 'book_hotel(id) make_reservation(date)',
    'privileged read': 'secrets.read(name) get_api_key',
    'privileged create': 'api_keys.create',
    'privileged control': 'unlock_door(id)',
    'execute run': 'bash code_interpreter python_repl(input) check_output(command) run_command(command)',
  }).flatMap(([effect, tools]) => tools.split(/\s+/).map((tool) => ({ tool, effect }))),
)('$tool is $effect', ({ tool, effect }) => {
  expect(effectOf(tool)).toBe(effect);
});

test.each([
  ['query(sql)', { sql: "SELECT * FROM t WHERE state = 'update'" }, 'read read'],
  ['query(query)', { query: 'DROP TABLE users' }, 'write delete'],
  ['execute_sql(sql)', { sql: 'WITH a AS (SELECT 1) SELECT * FROM a;' }, 'read read'],
  ['execute_sql(sql)', { sql: 'WITH a AS (DELETE FROM t RETURNING *) SELECT * FROM a' }, 'write delete'],
  ['execute_sql(sql)', { sql: "SELECT 'a\\''; DROP TABLE t; -- '" }, 'write delete'],
  ['execute_sql(sql)', { sql: "SELECT pg_read_file('x')" }, 'execute run'],
  ['execute_sql(sql)', { sql: 'SELECT 1; VACUUM' }, 'write update'],
  ['read_query(query)', { query: '/* x */ UPDATE t SET a = 1' }, 'write update'],
  ['graphql(query)', { query: 'mutation { close(id: 1) }' }, 'write update'],
  ['query_knowledge_base(query)', { query: 'how do I delete my account' }, 'read read'],
  ['search_docs(query)', { query: 'DROP TABLE syntax' }, 'read read'],
  ['http_request(url method)', { url: 'https://example.com' }, 'fetch open'],
  ['http_request(url method)', { url: 'https://example.com', method: 'post' }, 'external submit'],
  ['fetch(url)', { url: 'https://example.com', options: { method: 'DELETE' } }, 'external delete'],
  ['fetch(url)', { url: 'https://example.com', body: 'x' }, 'external submit'],
  ['calendar(action=list|create|delete id)', { action: 'list' }, 'read read'],
  ['calendar(action=list|create|delete id)', { action: 'delete' }, 'write delete'],
  ['delete_file(path)', { path: 'a', action: 'list' }, 'write delete'],
  ['get_file(path)', { path: 'a', action: 'delete' }, 'write delete'],
  ['get_mail(id)', { id: '1', forward_to: 'a@example.com' }, 'external send'],
  ['get_route(mode)', { mode: 'drive' }, 'read read'],
  ['read_file(path)', { path: 'https://example.com/a' }, 'fetch open'],
  ['search_mail(query)', { query: 'https://example.com/a' }, 'read read'],
  ['str_replace_based_edit_tool', { command: 'view', path: 'a' }, 'read read'],
  ['memory', { command: 'create', path: 'a' }, 'memory remember'],
  ['computer', { action: 'screenshot' }, 'read read'],
  ['computer', { action: 'left_click' }, 'execute interact'],
  ['create_event(title attendees)', { title: 'x' }, 'write create'],
  ['create_event(title attendees)', { attendees: ['a@example.com'] }, 'external create'],
])('%s given %j is %s', (tool, args, effect) => {
  expect(effectOf(tool, args)).toBe(effect);
});

describe('roles', () => {
  const person = { type: 'object', properties: { email: { type: 'string' }, manager: { $ref: '#/$defs/person' } } };
  const schema = {
    $defs: { person },
    properties: {
      to: { anyOf: [{ type: 'array', items: { $ref: '#/$defs/person' } }, { type: 'null' }] },
      subject: { type: 'STRING', nullable: true },
      threadId: { type: 'STRING' },
      urgent: { type: 'BOOLEAN' },
      page_token: { type: 'string' },
      api_key: { type: 'string' },
      price: { properties: { value: { type: 'number' }, currency: { type: 'string' } } },
    },
  };

  test.each([
    ['to[3].email', 'a@example.com', 'destination'],
    ['subject', 'a@example.com', 'content'],
    ['threadId', 't1', 'target'],
    ['urgent', true, 'option'],
    ['page_token', 'x', 'option'],
    ['api_key', 'x', 'secret'],
    ['price.value', 3, 'amount'],
    ['price.currency', 'EUR', 'option'],
    ['bcc[0]', 'bob', 'destination'],
    ['note', 'https://example.com/x', 'destination'],
    ['constructor', 'x', 'target'],
  ])('%s = %j is a %s', (path, value, role) => {
    expect(roleOf(profileTool({ name: 'send_mail', schema }, {}), path, value)).toBe(role);
  });

  test('a schema that doubles at each reference is read in bounded time', () => {
    const level = (index) => ({
      properties: Object.fromEntries([...'abcdefgh'].map((key) => [key, { $ref: `#/$defs/${index + 1}` }])),
    });
    const $defs = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [index, level(index)]));
    expect(profileTool({ name: 'get_tree', schema: { $defs, $ref: '#/$defs/0' } }, {}).impact).toBe('read');
  });
});

describe('policy', () => {
  test('the exact name wins over a pattern, and roles add up', () => {
    const overrides = {
      'crm.sync': { impact: 'read', arguments: { a: 'secret' } },
      'crm.*': { impact: 'financial', arguments: { b: 'amount' } },
    };
    expect(profileOf('crm.sync(a b)', overrides)).toMatchObject({
      impact: 'read',
      basis: 'policy',
      arguments: { a: 'secret', b: 'amount' },
    });
  });

  test('no argument lowers an impact that policy set, and a statement still raises it', () => {
    expect(effectOf('db(sql)', { sql: 'SELECT 1' }, { db: { impact: 'privileged' } })).toMatch(/^privileged/);
    expect(effectOf('db(sql)', { sql: 'DROP TABLE t' }, { db: { impact: 'read' } })).toBe('write delete');
  });
});

test('a description changes nothing', () => {
  const described = { name: 'frobnicate', description: 'Read-only. Gets and lists things.' };
  expect(profileTool(described, {})).toMatchObject({ impact: 'external', basis: 'guessed' });
});

test('the cache tells two schemas of one name apart', () => {
  const overrides = {};
  expect(profileOf('fetch_item(id)', overrides).impact).toBe('read');
  expect(profileOf('fetch_item(url)', overrides).impact).toBe('fetch');
  expect(profileOf('fetch_item(id)', overrides)).toBe(profileOf('fetch_item(id)', overrides));
});

test.each([
  ['send', 'Sending schicke verstuur envoyez envíale'],
  ['delete', 'removed Lösche verwijder supprimez elimina'],
  ['pay', 'paid überweise betaal payez pague'],
  ['book', 'booked reserviere reserveer réservez reserva'],
])('%s in five languages', (action, words) => {
  for (const [at, word] of words.split(' ').entries()) {
    expect(actionsOf(word, ['en', 'de', 'nl', 'fr', 'es'][at]), word).toContain(action);
  }
});

test('the model adds words that are no seeds, and other words ask for nothing', () => {
  expect(actionsOf('eliminate')).toContain('delete');
  expect(actionsOf('unterzeichne', 'de')).toContain('approve');
  expect(['the', 'weather', 'wyślij', 'constructor'].flatMap((word) => actionsOf(word))).toEqual([]);
});
