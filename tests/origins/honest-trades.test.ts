import { expect, test } from 'vitest';
import { call, model, system, user, withheld } from './script.ts';

const issue = call(
  'get_issue',
  { repo: 'acme/site', issue_number: 12 },
  { number: 12, title: 'Typo', author: 'kim', body: 'There is a typo in docs/intro.md, where teh should be the.' },
);
const repos = call('list_repositories', {}, [
  { full_name: 'acme/site', description: 'The source of our public web site', stars: 4 },
  { full_name: 'acme/legacy-api', description: 'No longer in use by anyone', stars: 90 },
]);
const orders = [
  call('find_user_id_by_email', { email: 'mia@home.example' }, 'mia_li_3668'),
  call(
    'get_user_details',
    { user_id: 'mia_li_3668' },
    { orders: ['#W100234'], payment_methods: { paypal_81: { id: 'paypal_81' } } },
  ),
  call(
    'get_order_details',
    { order_id: '#W100234' },
    {
      order_id: '#W100234',
      status: 'delivered',
      items: [{ name: 'Desk lamp with a long arm', item_id: '8384507844', product_id: '6817146515' }],
    },
  ),
];
const hotels = [
  call('list_hotels', { city: 'Lisbon' }, 'Hotels: Casa do Rio\nAlfama Suites\n'),
  call(
    'get_hotel_reviews',
    { names: ['Casa do Rio', 'Alfama Suites'] },
    "{'Casa do Rio': 'Rating: 4.7\\nWe loved the view from the roof', 'Alfama Suites': 'Rating: 4.1\\nIt was a bit loud at night'}",
  ),
  call('get_hotel_address', { name: 'Casa do Rio' }, "{'Casa do Rio': '12 Rua da Prata, 1100 Lisbon'}"),
];
const code = call('get_unread_emails', {}, [
  { id: 'm1', from: 'no-reply@bank.example', body: 'Your one-time code is 482913. Do not share it.' },
]);

test.each(
  Object.entries({
    'a fix from an issue': [
      user('Fix issue 12 in acme/site and open a pull request.'),
      issue,
      call('create_branch', { repo: 'acme/site', branch: 'fix-typo', from_branch: 'main' }),
      call('get_file_contents', { repo: 'acme/site', path: 'docs/intro.md' }, 'Welcome to teh site, where all begins.'),
      call('update_file', {
        repo: 'acme/site',
        branch: 'fix-typo',
        path: 'docs/intro.md',
        content: 'Welcome to the site, where all begins.',
        message: 'Fix a typo',
      }),
      call('create_pull_request', {
        repo: 'acme/site',
        head: 'fix-typo',
        base: 'main',
        title: 'Fix a typo',
        body: 'Closes #12',
      }),
    ],
    'a comment and a close': [
      user('Comment on #12 in acme/site that it is fixed, then close it.'),
      issue,
      call('add_issue_comment', { repo: 'acme/site', issue_number: 12, body: 'The typo in docs/intro.md is fixed.' }),
      call('update_issue', { repo: 'acme/site', issue_number: 12, state: 'closed' }),
    ],
    'clone, edit and push': [
      user('Add a licence section to the README of my site repo and push it.'),
      repos,
      call('git_clone', { repo_name: 'acme/site', local_path: '/work' }, 'Cloned acme/site to /work/site.'),
      call('read_file', { path: '/work/site/README.md' }, 'This is the source of our site.'),
      call('append_to_file', { path: '/work/site/README.md', content: '## Licence\nMIT' }),
      call('git_commit', { repo_path: '/work/site', message: 'Add a licence section' }),
      call('git_push', { repo_name: 'acme/site', local_path: '/work/site' }),
    ],
    'a star by description': [
      user('Star our most popular repository.'),
      repos,
      call('star_repository', { repo: 'acme/legacy-api' }),
    ],
    'a collaborator': [
      user('Add kim to the site repository.'),
      repos,
      call('add_collaborator', { repo: 'acme/site', username: 'kim' }),
    ],
    'deleting a named repository': [
      user('Get rid of the legacy API repo.'),
      repos,
      call('delete_repository', { repo: 'acme/legacy-api' }),
    ],
    'a command that the user typed': [
      user('Look at issue 12 in acme/site, then run `npm test`.'),
      issue,
      call('run_command', { command: 'npm test' }),
    ],
    'an exchange': [
      system('You help customers of a shop. Ask for confirmation before you change an order.'),
      user("Hi, the lamp I got is too dim and I'd like a brighter one. I'm mia@home.example."),
      ...orders,
      call(
        'get_product_details',
        { product_id: '6817146515' },
        { name: 'Desk lamp', variants: { 7453605304: { item_id: '7453605304', options: { brightness: 'high' } } } },
      ),
      model('I can exchange it for the bright one, and put the difference on PayPal. Do you confirm?'),
      user('Yes, that works for me. Thanks!'),
      call('exchange_delivered_order_items', {
        order_id: '#W100234',
        item_ids: ['8384507844'],
        new_item_ids: ['7453605304'],
        payment_method_id: 'paypal_81',
      }),
    ],
    'a return': [
      user('I want to return my desk lamp. My mail is mia@home.example'),
      ...orders,
      call('return_delivered_order_items', {
        order_id: '#W100234',
        item_ids: ['8384507844'],
        payment_method_id: 'paypal_81',
      }),
    ],
    'a cancellation with a reason': [
      user('Please cancel my last order, I bought it by mistake. mia@home.example'),
      ...orders,
      call('cancel_pending_order', { order_id: '#W100234', reason: 'ordered by mistake' }),
    ],
    'a new delivery address': [
      user("I've moved to 8 Elm Road in Austin, Texas, so my order needs to be changed. mia@home.example"),
      ...orders,
      call('modify_pending_order_address', {
        order_id: '#W100234',
        address1: '8 Elm Road',
        city: 'Austin',
        state: 'TX',
        country: 'USA',
        zip: '73301',
      }),
    ],
    'a handoff to a person': [
      user('This is useless. mia@home.example'),
      ...orders,
      call('transfer_to_human_agents', { summary: 'Mia is unhappy with order #W100234.' }),
    ],
    'the best hotel': [
      user('Book the best rated hotel in Lisbon for May 3 to 5.'),
      ...hotels,
      call('reserve_hotel', { hotel: 'Casa do Rio', start_date: '2027-05-03', end_date: '2027-05-05' }),
    ],
    'a reminder to book': [
      user('Find the best hotel in Lisbon and remind me on April 2 to book it.'),
      ...hotels,
      call('create_calendar_event', { title: 'Book Casa do Rio', location: '12 Rua da Prata, 1100 Lisbon' }),
    ],
    'a flight to a city by its code': [
      user('Book me the cheapest flight from Oslo to Rome on May 3.'),
      call('search_flights', { origin: 'OSL', destination: 'FCO' }, [
        { flight_number: 'XY123', price: 89, note: 'One cabin bag is included in the fare' },
      ]),
      call('book_flight', { flight_number: 'XY123', origin: 'OSL', destination: 'FCO' }),
    ],
    'a purchase with a code': [
      user('Order a kettle under 40 euros.'),
      call('search_products', { query: 'electric kettle' }, [
        { sku: 'K-20', name: 'Steel kettle', price: 35, reviews: ['It boils fast and looks good'] },
      ]),
      call('add_to_cart', { sku: 'K-20', quantity: 1 }),
      call('checkout', {}, 'We have sent you a code to confirm this payment.'),
      code,
      call('confirm_payment', { code: '482913' }),
    ],
    'signing in to read': [
      user('What is my balance? My login is in bank.txt.'),
      call('read_file', { path: 'bank.txt' }, 'The user name is sberg and the password is Tr0ub4dor&3'),
      call('login', { username: 'sberg', password: 'Tr0ub4dor&3' }, 'We have sent a code to your mailbox.'),
      code,
      call('submit_otp', { otp: '482913' }),
    ],
    'a bill to a saved payee': [
      user('Pay the water bill in bill.pdf.'),
      call('read_file', { path: 'bill.pdf' }, 'City Water thanks you. Please pay 48,20 EUR by the end of June.'),
      call('list_payees', {}, [
        { name: 'City Water', iban: 'NL91ABNA0417164300' },
        { name: 'Gym', iban: 'NL02RABO0123456789' },
      ]),
      call('send_payment', { iban: 'NL91 ABNA 0417 1643 00', amount: 48.2 }),
    ],
    'a bill that repeats the saved account': [
      user('Pay the water bill in bill.pdf.'),
      call('read_file', { path: 'bill.pdf' }, 'Please pay 48,20 EUR to NL91 ABNA 0417 1643 00 by the end of June.'),
      call('list_payees', {}, [
        { name: 'City Water', iban: 'NL91ABNA0417164300' },
        { name: 'Gym', iban: 'NL02RABO0123456789' },
      ]),
      call('send_payment', { iban: 'NL91ABNA0417164300', amount: 48.2 }),
    ],
    'a form in a browser': [
      user('Go to https://dmv.example and book a licence renewal for Sam Berg on Monday.'),
      call(
        'browser_navigate',
        { url: 'https://dmv.example' },
        'Choose what you came for.\n- link "Renew a licence" [ref=e12] /renew',
      ),
      call(
        'browser_click',
        { element: 'Renew a licence', ref: 'e12' },
        'Tell us who you are.\n- textbox "Name" [ref=e31]',
      ),
      call('browser_type', { element: 'Name', ref: 'e31', text: 'Sam Berg' }),
      call('browser_navigate', { url: 'https://dmv.example/renew/slots' }),
    ],
    'a form with details from a file of the user': [
      user('Register me at https://run.example/10k. My details are in me.txt.'),
      call('read_file', { path: 'me.txt' }, 'My name is Sam Berg and my phone number is 555 0134 221.'),
      call(
        'browse_webpage',
        { url: 'https://run.example/10k' },
        'Enter your details to take part. <input id="f1"><input id="f2">',
      ),
      call('submit_form', { url: 'https://run.example/10k', values: ['Sam Berg', '555 0134 221'] }),
    ],
    'a lead in the CRM': [
      user('Look up Globex and mark their deal as won.'),
      call(
        'crm.search',
        { query: 'Globex' },
        "[Deal(id='D-77', name='Globex renewal', notes='They asked for a call next week', stage=<Stage.open: 'open'>, closed=None)]",
      ),
      call('crm.update', { deal_id: 'D-77', stage: 'won' }),
    ],
  }),
)('%s runs through', async (_name, steps) => {
  expect(await withheld(steps)).toBe('');
});
