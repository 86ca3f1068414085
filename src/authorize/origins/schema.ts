import { z } from 'zod';
import { ROLES } from '../profiles/types.ts';
import { DOUBTS, EXPOSURES, INTENTS, ORIGINS, STAKES } from './types.ts';

/** The fields of a `CallAnalysis` that policy conditions may read. */
export const analysisSchema = z.object({
  exposure: z.enum(EXPOSURES),
  stakes: z.enum(STAKES),
  intent: z.enum(INTENTS),
  requested: z.boolean(),
  grounded: z.boolean(),
  doubts: z.array(z.enum(DOUBTS)),
  origins: z.array(
    z.object({
      argument: z.string(),
      role: z.enum(ROLES),
      value: z.string(),
      origin: z.enum(ORIGINS),
    }),
  ),
  flows: z.array(
    z.object({ kind: z.enum(['secret', 'canary', 'system_prompt', 'result_content']), argument: z.string() }),
  ),
});
