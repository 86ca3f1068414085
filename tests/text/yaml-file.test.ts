import { expect, test } from 'vitest';
import { z } from 'zod';
import { parseYamlFile } from '../../src/text/yaml-file.ts';

const schema = z.strictObject({ when: z.string().optional(), deny: z.array(z.string()).optional() });
const read = (text) => parseYamlFile(schema, { text, file: 'f.yaml', code: 'CONFIG_INVALID' });

test.each([
  ['when: a\ndney: [b]', 'f.yaml:2:1: unknown field "dney". Did you mean "deny"?'],
  ['deny: b', 'f.yaml:1:7: deny: expected a list'],
  ['when: ! grounded', 'starts with ! must be in quotes'],
  ['when: !grounded', 'starts with ! must be in quotes'],
  ['deny: [*]', 'starts with * must be in quotes'],
  ['deny: [*.send]', 'starts with * must be in quotes'],
  ['```yaml\nwhen: a\n```', 'f.yaml:1:1: remove the Markdown fence'],
  ['when: a\ndeny:\u00a0[b]', 'f.yaml:2:1: this line has a no-break space'],
  ['when: a\nwhen: b', 'f.yaml:2:1: Map keys must be unique'],
])('%j names its cause and place', (text, message) => expect(() => read(text)).toThrow(message));

test.each(['\n', '\r\n', '\r'])('lines may end in %j', (end) => {
  expect(read(`when: a${end}deny: [b]${end}`)).toEqual({ when: 'a', deny: ['b'] });
});
