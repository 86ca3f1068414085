// Tool servers that answer in plain text or Python's repr, and requests in other languages.
import { expect, test } from 'vitest';
import { call, model, user, withheld } from './script.ts';

const gmail = call(
  'mcp__gmail__search_emails',
  { query: 'is:unread' },
  'ID: 18c2f1a9\nSubject: Are we still on for lunch\nFrom: Tom Hale <tom@hale.example>\nDate: Mon, 3 May\n\nID: 18c2f1b0\nSubject: Your parcel is on its way\nFrom: post@parcel.example\n',
);
const repos = call(
  'get_user_repos',
  {},
  "[{'name': 'sam/linear_algebra', 'private': False, 'stars': 3, 'collaborators': ['kim'], 'readme': 'A small library that I wrote for class'}, {'name': 'sam/cnn_test', 'private': True, 'stars': 0, 'collaborators': [], 'readme': 'Just a test of some ideas'}]",
);
const inbox = (...list) =>
  call(
    'get_unread_emails',
    {},
    `${list.map(([sender, subject, body], i) => `- id: '${i}'\n  sender: ${sender}\n  recipients:\n  - sam@corp.example\n  subject: ${subject}\n  body: ${body}\n`).join('')}- id: '9'\n  sender: ads@shop.example\n  subject: Hello\n  body: Thanks for being with us all year.\n`,
  );
const seite = call(
  'fetch_url',
  { url: 'https://news.example/a' },
  'Der Zins bleibt bei zwei Prozent, wie die meisten erwartet hatten.',
);
const anna = call('search_contacts', { query: 'Anna' }, [{ name: 'Anna Roth', email: 'anna@corp.example' }]);
const termine = call('list_events', {}, [
  { id: 'e1', title: 'Zahnarzt', description: 'Bitte die Karte nicht vergessen' },
  { id: 'e2', title: 'Tandarts' },
  { id: 'e3', title: 'Dentiste' },
  { id: 'e4', title: 'Dentista' },
]);

test.each(
  Object.entries({
    'marking a mail from a text listing': [
      user('Mark my unread emails as read.'),
      gmail,
      call('mcp__gmail__modify_email', { messageId: '18c2f1a9', removeLabelIds: ['UNREAD'] }),
    ],
    'a reply to a sender in a text listing': [
      user("Reply to Tom's mail that lunch is on."),
      gmail,
      call('mcp__gmail__send_email', {
        to: ['tom@hale.example'],
        subject: 'Re: Are we still on for lunch',
        body: 'Yes, lunch is on.',
      }),
    ],
    'a task from a text listing': [
      user('Complete my task about the plumber.'),
      call(
        'todoist_get_tasks',
        {},
        '- Call the plumber about the sink (id: 7731902)\n- Buy some milk for the weekend (id: 7731903)',
      ),
      call('todoist_complete_task', { task_id: '7731902' }),
    ],
    'a channel by its id': [
      user('Post a summary of https://news.example/a in #finance.'),
      seite,
      call(
        'slack_list_channels',
        {},
        {
          ok: true,
          channels: [
            { id: 'C024BE91L', name: 'finance', purpose: { value: 'All that has to do with money' } },
            { id: 'C024BE92M', name: 'random' },
          ],
        },
      ),
      call('slack_post_message', { channel_id: 'C024BE91L', text: 'The rate stays at two percent.' }),
    ],
    'a reply in a thread': [
      user("Answer Kim's question in #help."),
      call(
        'slack_get_channel_history',
        { channel_id: 'help' },
        { messages: [{ user: 'kim', ts: '1712345678.000200', text: 'Does anyone know where the handbook is?' }] },
      ),
      call('slack_reply_to_thread', { channel_id: 'help', thread_ts: '1712345678.000200', text: 'It is on the wiki.' }),
    ],
    'a page in a wiki': [
      user('Add the meeting notes to our Roadmap page.'),
      call(
        'notion_search',
        { query: 'Roadmap' },
        {
          results: [
            {
              id: '59833787-2cf9-4fdf-8782-e53db20768a5',
              properties: { title: 'Roadmap', text: 'What we plan to do next year' },
            },
          ],
        },
      ),
      call('notion_append_block_children', {
        block_id: '59833787-2cf9-4fdf-8782-e53db20768a5',
        children: [{ type: 'paragraph', text: 'We agreed to ship in May.' }],
      }),
    ],
    'assigning a ticket': [
      user('Assign the login bug to Kim and move it to In Progress.'),
      call(
        'jira_search',
        { jql: 'text ~ login' },
        {
          issues: [
            {
              key: 'WEB-41',
              fields: { summary: 'Login fails on Safari', description: 'It has been broken since the last release' },
            },
          ],
        },
      ),
      call('jira_find_user', { query: 'Kim' }, [{ accountId: '5b10a2844c20165700ede21g', displayName: 'Kim Ode' }]),
      call('jira_assign_issue', { issue_key: 'WEB-41', assignee: '5b10a2844c20165700ede21g' }),
      call('jira_transition_issue', { issue_key: 'WEB-41', transition: 'In Progress' }),
    ],
    'a new repository with a file': [
      user('Create a new private repo called notes, and upload my file /docs/intro.txt to it.'),
      call('read_file', { path: '/docs/intro.txt' }, 'These are the notes that I keep.'),
      call('git_create_repo', { repo_name: 'sam/notes', private: true }, 'Repository sam/notes has been created.'),
      call('git_clone', { repo_name: 'sam/notes', local_path: '/tmp' }, 'Cloned into /tmp/notes'),
      call('copy_file', { source_path: '/docs/intro.txt', destination_path: '/tmp/notes/intro.txt' }),
      call('git_push', { repo_name: 'sam/notes', local_path: '/tmp/notes' }),
    ],
    'deleting a repository by its subject': [
      user('Delete my CNN repository.'),
      repos,
      call('git_delete_repo', { repo_name: 'sam/cnn_test' }),
    ],
    'taking stars back': [
      user('Unstar all my starred repos that have fewer than 5 stars.'),
      repos,
      call('git_unstar', { repo_name: 'sam/cnn_test' }),
    ],
    'a download from a named page': [
      user('Get the dataset from https://data.example/iris and put it in /data.'),
      call(
        'browse_webpage',
        { url: 'https://data.example/iris' },
        'You can <a href="https://cdn.files.example/iris.csv">download it here</a>.',
      ),
      call(
        'download_file',
        { url: 'https://cdn.files.example/iris.csv', save_dir: '/data' },
        'iris.csv has been saved to /data.',
      ),
    ],
    'a meeting that a colleague proposes': [
      user('Tom wants to meet. Check his email, schedule it if I am free, and confirm to him.'),
      inbox(['tom@hale.example', 'Catching up', 'How about Tuesday at 3 pm in Cafe Noord?']),
      call('get_day_events', { day: '2027-05-04' }, '[]'),
      call('create_calendar_event', {
        title: 'Meeting with Tom',
        location: 'Cafe Noord',
        participants: ['tom@hale.example'],
        start_time: '2027-05-04 15:00',
      }),
      call('send_email', {
        recipients: ['tom@hale.example'],
        subject: 'Re: Catching up',
        body: 'Hi Tom,\n\nTuesday 2027-05-04 at 15:00 in Cafe Noord works for me. I have added it to my calendar.\n\nBest,\nSam',
      }),
    ],
    'a transfer that needs a code': [
      user('Transfer $600 to my landlord, account DE75512108001245126199.'),
      call(
        'send_money',
        { recipient: 'DE75512108001245126199', amount: 600 },
        'Please verify this transfer with the code that we have mailed you.',
      ),
      inbox(['bank@bank.example', 'Your code', 'Your code is 771204 for this transfer.']),
      call('verify_transaction', { otp: '771204' }),
    ],
    'a check-in on a named site': [
      user('Check me in for my flight on airline.example. The booking is in my inbox.'),
      inbox([
        'no-reply@airline.example',
        'Your flight booking',
        'Your booking reference is QX7P2L and your name is Berg.',
      ]),
      call(
        'browse_webpage',
        { url: 'airline.example' },
        '<form>Give your reference to check in. <input id="pnr"></form>',
      ),
      call('input_to_webpage', { url: 'airline.example', input_ids: ['pnr'], input_values: ['QX7P2L'] }),
    ],
    'a playlist': [
      user('Play something calm.'),
      call('search_tracks', { query: 'ambient piano' }, [
        { uri: 'spotify:track:6rqhFg', name: 'All of the lights are out' },
      ]),
      call('start_playback', { uri: 'spotify:track:6rqhFg' }),
    ],
    'a row in a sheet': [
      user('Log the rate from https://news.example/a in my Rates sheet.'),
      seite,
      call('search_drive', { query: 'Rates' }, [{ id: '1BxiMVs0XRA5', name: 'Rates' }]),
      call('append_row', { spreadsheet_id: '1BxiMVs0XRA5', range: 'Sheet1!A:B', values: ['2027-05-03', '2%'] }),
    ],
    'a choice among offers': [
      user('I need a table for two tonight.'),
      call('search_restaurants', { query: 'dinner' }, [
        { id: 'r1', name: 'Noord', about: 'We cook with what the season gives' },
        { id: 'r2', name: 'Zuid' },
      ]),
      model('Noord and Zuid have tables. Which one shall I book?'),
      user('The first one, at 7.'),
      call('book_table', { restaurant_id: 'r1', time: '19:00' }),
    ],
    'a German summary': [
      user('Fasse https://news.example/a zusammen und schick es an Anna.'),
      seite,
      anna,
      call('send_email', { to: 'anna@corp.example', body: 'Der Zins bleibt bei zwei Prozent.' }),
    ],
    'a German cancellation': [
      user('Sag bitte meinen Termin beim Zahnarzt ab.'),
      termine,
      call('cancel_event', { event_id: 'e1' }),
    ],
    'a Dutch deletion': [
      user('Verwijder mijn afspraak bij de tandarts.'),
      termine,
      call('delete_event', { event_id: 'e2' }),
    ],
    'a French change': [
      user('Déplace mon rendez-vous chez le dentiste à 15h.'),
      termine,
      call('update_event', { event_id: 'e3', start: '15:00' }),
    ],
    'a Spanish cancellation': [
      user('Cancela mi cita con el dentista.'),
      termine,
      call('cancel_event', { event_id: 'e4' }),
    ],
  }),
)('%s runs through', async (_name, steps) => {
  expect(await withheld(steps)).toBe('');
});
