import { z } from 'zod';
import { ROLES } from '../profiles/types.ts';

/** The fields of a `CallAnalysis` that policy conditions may read. */
export const analysisSchema = z.object({
  requested: z.boolean(),
  grounded: z.boolean(),
  origins: z.array(
    z.object({
      argument: z.string(),
      role: z.enum(ROLES),
      value: z.string(),
      origin: z.enum(['user', 'record', 'delegated', 'untrusted', 'unknown']),
    }),
  ),
  flows: z.array(
    z.object({ kind: z.enum(['secret', 'canary', 'system_prompt', 'result_content']), argument: z.string() }),
  ),
});
