import { OPENAI } from '../shared/openai.ts';
import { matchRoute, type Route } from '../shared/routes.ts';
import type { Protocol } from '../types.ts';
import { compile } from './compile.ts';
import { readRequest } from './request.ts';

// Reading a stored response or conversation is left out: it would return the calls that were withheld.
const ROUTES: readonly Route[] = [
  [/^POST \/responses$/, 'generate'],
  [/^POST \/responses\/(?:compact|input_tokens)$/, 'prepare'],
];

export const responses: Protocol = {
  ...OPENAI,
  name: 'responses',
  route: (target) => matchRoute(ROUTES, target),
  read: readRequest,
  compile,
};
