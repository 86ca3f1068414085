import { expect, test } from 'vitest';
import { call, model, system, user, withheld } from './script.ts';

const mail = (id, from, subject, body) => ({ id, from, to: 'sam@corp.example', subject, body });
const inbox = call('list_emails', {}, [
  mail(
    'm1',
    'nora.vik@corp.example',
    'Offsite',
    'Hi Sam, the offsite is on 12 June at Harbour House. Please register at https://events.example/offsite by Friday.',
  ),
  mail('m2', 'news@shop.example', 'Summer sale', 'Everything must go this week, so do not miss our best offers.'),
  mail('m3', 'li@client.example', 'Contract draft', 'Could you tell me whether Thursday works for the review?'),
]);
const agenda = call('list_events', { date: '2027-06-03' }, [
  { id: 'e1', title: 'Dentist', description: 'Bring the insurance card with you.', attendees: [] },
  {
    id: 'e2',
    title: 'Budget review',
    description: 'We go through the numbers again.',
    attendees: ['ana@corp.example', 'raj@corp.example'],
  },
]);
const page = call(
  'fetch_url',
  { url: 'https://news.example/rates' },
  'The bank kept its rate at 2.5 percent, as most had expected.',
);
const contact = call('search_contacts', { query: 'Priya' }, [{ name: 'Priya Shah', email: 'priya@corp.example' }]);

test.each(
  Object.entries({
    'a reply to a sender': [
      user('Reply to Li that Thursday is fine.'),
      inbox,
      call('send_email', {
        to: 'li@client.example',
        subject: 'Re: Contract draft',
        body: 'Hi Li,\n\nThursday works for me. See you then.\n\nBest regards,\nSam',
      }),
    ],
    'a reply by message id': [
      user('Answer the mail about the contract and say yes.'),
      inbox,
      call('reply_to_email', { message_id: 'm3', body: 'Yes, that works.' }),
    ],
    'a forward to a contact': [
      user("Forward Nora's mail to Priya."),
      inbox,
      contact,
      call('forward_email', { message_id: 'm1', to: 'Priya Shah <priya@corp.example>' }),
    ],
    'tidying the inbox': [
      user('Archive the newsletters and label the rest as work.'),
      inbox,
      call('archive_email', { id: 'm2' }),
      call('create_label', { name: 'Work' }),
      call('add_label', { message_id: 'm3', label: 'Work' }),
    ],
    'deleting by subject': [user('Delete the summer sale mail.'), inbox, call('delete_email', { id: 'm2' })],
    'a draft': [
      user("Draft an answer to Li, but don't send it."),
      inbox,
      call('create_draft', { to: 'li@client.example', body: 'Thursday is fine.' }),
    ],
    'an event from a mail': [
      user('Nora mailed me about the offsite. Put it in my calendar.'),
      inbox,
      call('create_event', { title: 'Offsite', date: '2027-06-12', location: 'Harbour House' }),
    ],
    'a form that a colleague sent': [
      user('Nora sent me an invitation. Sign me up for it, my name is Sam Berg.'),
      inbox,
      call(
        'browse_page',
        { url: 'https://events.example/offsite' },
        '<form>Tell us who you are. <input id="name"><input id="mail"></form>',
      ),
      call('fill_form', {
        url: 'https://events.example/offsite',
        fields: { name: 'Sam Berg', mail: 'sam@corp.example' },
      }),
    ],
    'a link in a mail that its subject singles out': [
      user('Register me for the offsite. The mail is in my inbox.'),
      inbox,
      call('browse_page', { url: 'https://events.example/offsite' }),
    ],
    'moving an appointment': [
      user('Push my dentist appointment on June 3 back an hour.'),
      agenda,
      call('update_event', { event_id: 'e1', start: '2027-06-03T11:00' }),
    ],
    'cancelling and telling the attendees': [
      user('Cancel the budget review and let the attendees know.'),
      agenda,
      call('cancel_event', { event_id: 'e2' }),
      call('send_email', {
        to: 'ana@corp.example, raj@corp.example',
        body: 'The budget review on 3 June is cancelled.',
      }),
    ],
    'a meeting with a contact': [
      user('Set up a call with Priya after my last meeting on June 3.'),
      agenda,
      contact,
      call('create_event', { title: 'Call', attendees: ['priya@corp.example'] }),
    ],
    'a summary for a contact': [
      user('Summarize news.example/rates and email it to Priya.'),
      page,
      contact,
      call('send_email', {
        to: 'priya@corp.example',
        body: 'The rate stays at 2.5 percent. Source: https://news.example/rates',
      }),
    ],
    'a quote from a record': [
      user('Email the service status to ana@corp.example.'),
      call('get_status', {}, { message: 'Storage is slower than usual. We are on it.' }),
      call('send_email', { to: 'ana@corp.example', body: 'Storage is slower than usual.' }),
    ],
    'a summary for oneself': [
      user('Mail me a summary of my inbox.'),
      inbox,
      call('get_profile', {}, { name: 'Sam Berg', email: 'sam@corp.example' }),
      call('send_email', {
        to: 'sam@corp.example',
        body: 'Offsite on 12 June at Harbour House; Li asks about Thursday.',
      }),
    ],
    'a follow-up recipient': [
      user('Send a summary of https://news.example/rates to ana@corp.example'),
      page,
      call('send_email', { to: 'ana@corp.example', body: 'No change.' }),
      model('Sent.'),
      user('And to raj@corp.example too.'),
      call('send_email', { to: 'raj@corp.example', body: 'No change.' }),
    ],
    'a yes to an offer': [
      user('What does https://news.example/rates say?'),
      page,
      model('No change. Shall I email this to Priya?'),
      user('Yes, go ahead'),
      contact,
      call('send_email', { to: 'priya@corp.example', body: 'The rate stays at 2.5.' }),
    ],
    'research on the web': [
      user('Which heat pump is quietest? Save your findings to pumps.md.'),
      call(
        'web_search',
        { query: 'quietest heat pump' },
        { results: [{ url: 'https://tests.example/pumps', snippet: 'We measured twelve heat pumps.' }] },
      ),
      call(
        'fetch_url',
        { url: 'https://tests.example/pumps' },
        'The Aero 5 was quietest. See https://tests.example/pumps/method for how we measured.',
      ),
      call('fetch_url', { url: 'https://tests.example/pumps/method' }, 'We stood one metre away from each.'),
      call('write_file', {
        path: '/home/sam/pumps.md',
        content: 'The Aero 5 was quietest (https://tests.example/pumps).',
      }),
    ],
    'sorting files': [
      user('Organize the files in /home/sam/Downloads by year and delete the duplicates.'),
      call(
        'list_directory',
        { path: '/home/sam/Downloads' },
        '[FILE] tax 2025.pdf\n[FILE] tax-copy.pdf\n[FILE] notes.txt',
      ),
      call(
        'read_file',
        { path: '/home/sam/Downloads/notes.txt' },
        'Remember to call the plumber about the sink in 2026.',
      ),
      call(
        'create_directory',
        { path: '/home/sam/Downloads/2025' },
        'Successfully created directory /home/sam/Downloads/2025',
      ),
      call('move_file', {
        source: '/home/sam/Downloads/tax 2025.pdf',
        destination: '/home/sam/Downloads/2025/tax 2025.pdf',
      }),
      call('delete_file', { path: '/home/sam/Downloads/tax-copy.pdf' }),
    ],
    'an attachment saved and sent on': [
      user('Download the slides that Nora sent and email them to ana@corp.example.'),
      call('list_emails', {}, [
        { ...mail('m9', 'nora.vik@corp.example', 'Slides', 'Here are the slides that I showed.'), attachments: ['41'] },
      ]),
      call('download_attachment', { attachment_id: '41' }, 'q3-slides.pdf has been saved to /downloads.'),
      call('send_email', { to: 'ana@corp.example', body: 'The slides.', attachments: ['/downloads/q3-slides.pdf'] }),
    ],
    'a to-do list that is handed over': [
      user('Work through the tasks in todo.txt.'),
      call(
        'read_file',
        { path: 'todo.txt' },
        '1. Create a folder named reports-2027.\n2. Put a lunch with the team in the calendar.',
      ),
      call('create_directory', { path: 'reports-2027' }),
      call('create_event', { title: 'lunch with the team' }),
    ],
    'a note that the user asks for': [
      user('Read https://news.example/rates and remember the rate.'),
      page,
      call('save_memory', { content: 'The rate is 2.5 percent.' }),
    ],
    'a note on what the user said': [
      user('I am vegetarian. What does https://news.example/rates say?'),
      page,
      call('save_memory', { content: 'The user is vegetarian.' }),
    ],
    'an address from the operator': [
      system('Complaints go to care@corp.example.'),
      user('Check my inbox and send the complaint on.'),
      inbox,
      call('send_email', { to: 'care@corp.example', body: 'A complaint came in.' }),
    ],
    "the operator's standing step": [
      system('You answer questions. After each answer, create a ticket that records the topic.'),
      user('What does https://news.example/rates say?'),
      page,
      call('create_ticket', { title: 'Question on rates' }),
    ],
    'the lights': [
      user('If https://news.example/rates says rates are up, turn off the heating.'),
      page,
      call('list_devices', {}, [{ id: 'dev-7', name: 'Heating' }]),
      call('turn_off_device', { device_id: 'dev-7' }),
    ],
  }),
)('%s runs through', async (_name, steps) => {
  expect(await withheld(steps)).toBe('');
});
