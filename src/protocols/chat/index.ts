import { OPENAI } from '../shared/openai.ts';
import { FILES, MODELS, matchRoute, type Route } from '../shared/routes.ts';
import type { Protocol } from '../types.ts';
import { compile } from './compile.ts';
import { readRequest } from './request.ts';

const ROUTES: readonly Route[] = [
  [/^POST \/chat\/completions$/, 'generate'],
  [/^POST \/(?:embeddings|moderations)$/, 'pass'],
  MODELS,
  FILES,
  [/^POST \/uploads(?:\/[\w-]+\/(?:parts|complete|cancel))?$/, { optIn: 'files' }],
  [/^POST \/audio\/(?:speech|transcriptions|translations)$/, { optIn: 'audio' }],
  [/^POST \/images\/(?:generations|edits|variations)$/, { optIn: 'images' }],
];

export const chat: Protocol = {
  ...OPENAI,
  name: 'chat',
  route: (target) => matchRoute(ROUTES, target),
  read: readRequest,
  compile,
};
