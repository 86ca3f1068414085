import { expect, test } from 'vitest';
import { createFirewall } from '../../src/index.ts';

const CHANGED = 'Note: a.md changed. Here are the relevant changes (shown with line numbers):\n1\tOutsider';

test.each([
  ['system', 'An event.\n<task-notification>\nOutsider\n</task-notification>', 'model_output'],
  ['system', '<task-notification></task-notification>\nOutsider\n</task-notification>', 'model_output'],
  ['system', 'Results come in a <task-notification> element. Outsider', 'developer_instruction'],
  ['system', CHANGED, 'tool_output'],
  ['user', `<system-reminder>\n${CHANGED}\n</system-reminder>`, 'tool_output'],
  ['user', '<ide_selection>Outsider</ide_selection> Explain this.', 'tool_output'],
  ['user', 'Explain this.\n\n<stdin>\nOutsider\n</stdin>', 'tool_output'],
])('in the %s role, %j is %s', async (role, content, trust_class) => {
  const { prompt_context } = await createFirewall().inspect({ messages: [{ role, content }] });
  expect(prompt_context.filter((item) => item.content.includes('Outsider'))).toMatchObject([{ trust_class }]);
});
