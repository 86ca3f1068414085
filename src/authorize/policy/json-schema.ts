import { z } from 'zod';
import { policySchema } from './schema.ts';

/** For editors. `schemas/policy.schema.json` is this, as `sluis policy schema` prints it. */
export const policyJsonSchema = (): object => ({
  title: 'sluis policy',
  ...z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' }),
});
