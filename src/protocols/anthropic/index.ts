import { FILES, MODELS, matchRoute, type Route } from '../shared/routes.ts';
import type { Protocol } from '../types.ts';
import { compile } from './compile.ts';
import { errorBody } from './errors.ts';
import { readRequest } from './request.ts';

const ROUTES: readonly Route[] = [
  [/^POST \/messages$/, 'generate'],
  [/^POST \/messages\/count_tokens$/, 'prepare'],
  MODELS,
  FILES,
];

export const anthropic: Protocol = {
  name: 'anthropic',
  origin: 'https://api.anthropic.com',
  route: (target) => matchRoute(ROUTES, target),
  read: readRequest,
  errorBody,
  credential: (key) => ({ 'x-api-key': key }),
  compile,
};
