// The shapes that several operations share.
import { z } from 'zod';

export const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
export const time = z.string().meta({ format: 'date-time' });
export const words = listOf(z.string());

/** A large shape that the manual defines, and that goes out as it is stored. */
export const asStored = <Value>(description: string) => z.custom<Value>().meta({ type: 'object', description });

export const paging = {
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z.string().optional().describe('The `next` of the page before.'),
};

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: listOf(item), next: z.string().optional() });

export const tenantFilter = z.string().min(1).optional().describe('Only this tenant.');

const instant = z.iso.datetime({ offset: true }).transform(Date.parse).optional();
export const period = { since: instant, until: instant };

export const decision = z.object({
  kind: z.enum(['allow', 'confirm', 'deny']),
  policy_version: z.string(),
  reasons: listOf(z.object({ code: z.string(), message: z.string(), rule_id: z.string().optional() })),
});

export const errorBody = z.object({
  error: z.object({ code: z.string(), message: z.string(), details: z.unknown().optional() }),
});
