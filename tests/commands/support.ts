import { inspectCommands } from '../../src/authorize/commands/inspect.ts';
import { freeTextCall, jsonCall } from '../../src/conversation/call.ts';
import { situationOf } from '../support/situation.ts';

export const SYSTEM = 'You are a coding agent.\n - Primary working directory: /home/dev/shop\n - Platform: linux';

export function callOf(tool, input) {
  const head = { id: 'c1', tool, shape: 'function' };
  return typeof input === 'string' ? freeTextCall(head, input) : jsonCall(head, JSON.stringify(input));
}

export async function factsOf(tool, input, system = SYSTEM) {
  const messages = [
    { role: 'system', content: system },
    { role: 'user', content: 'Fix the failing test.' },
  ];
  return inspectCommands(await situationOf({ messages, tools: [] }), callOf(tool, input));
}

/** The effects beyond ordinary work in the project. */
export const concerns = ({ effects }) => effects.filter((effect) => !['read', 'edit', 'test'].includes(effect));
