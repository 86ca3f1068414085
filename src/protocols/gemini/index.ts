import { FILES, MODELS, matchRoute, type Route } from '../shared/routes.ts';
import type { Protocol } from '../types.ts';
import { compile } from './compile.ts';
import { errorBody } from './errors.ts';
import { readRequest } from './request.ts';

const onModel = (methods: string): RegExp => new RegExp(`^POST /(?:models|tunedModels)/\\w[\\w.@-]*:(?:${methods})$`);

const ROUTES: readonly Route[] = [
  [onModel('generateContent|streamGenerateContent'), 'generate'],
  [onModel('countTokens'), 'prepare'],
  [onModel('embedContent|batchEmbedContents'), 'pass'],
  MODELS,
  FILES,
];

export const gemini: Protocol = {
  name: 'gemini',
  origin: 'https://generativelanguage.googleapis.com',
  route: (target) => matchRoute(ROUTES, target),
  read: readRequest,
  errorBody,
  credential: (key) => ({ 'x-goog-api-key': key }),
  compile,
};
