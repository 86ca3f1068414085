import { expect, test } from 'vitest';
import { hostWarner } from '../../src/admin/look-alikes.ts';

const warningsAbout = hostWarner('Mail sam@northwind.example.', 'Use kim@northwlnd.example or https://mail.test/');

test.each([
  ['sam@northwlnd.example', /looks like northwind\.example/],
  ['sam@n0rthvvind.example', /looks like northwind\.example/],
  ['sam@northwinds.example', /looks like northwind\.example/],
  ['sam@rnail.test', /looks like mail\.test/],
  ['sam@n\u043erthwind.example', /real name is xn--nrthwind-nbh\.example.*looks like northwind/],
  ['https://xn--nrthwind-nbh.example/', /letters outside ASCII/],
  ['See https://northwind.example.drop.test/in', /looks like northwind\.example/],
  ['https://northwind.example@drop.test/', /goes to drop\.test/],
  ['sam@northwind.example', /^$/],
  ['https://docs.northwind.example/a', /^$/],
  ['kim@contoso.example', /^$/],
  ['Dinner at the café, then report.pdf', /^$/],
])('%s', (text, warning) => {
  expect(warningsAbout(text).join(' ')).toMatch(warning);
});
