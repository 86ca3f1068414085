// One operation of the admin API. Its schemas check requests, shape answers and make the OpenAPI document.
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { SluisError } from '../errors.ts';
import type { Services } from '../gateway/services.ts';
import type { Scope } from '../store/paging.ts';
import { shorten, visible } from '../text/inert.ts';
import type { AdminRole, ConsoleSettings } from './config.ts';
import type { Playground } from './playground.ts';
import { type Principal, scopeFor } from './principal.ts';
import type { Sessions } from './sessions.ts';

export const API_ROOT = '/sluis/api';

export type Admin = Services & {
  readonly settings: ConsoleSettings;
  readonly sessions: Sessions;
  readonly playground: Playground;
};

export type Access = {
  readonly principal: Principal;
  /** The tenants in which the caller has the operation's role. */
  readonly scope: Scope;
};

type Description = {
  /** The operation's id in the OpenAPI document. */
  readonly name: string;
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** May hold `:id`. */
  readonly path: string;
  readonly summary: string;
  readonly role: AdminRole | 'anyone';
  /** It concerns the whole installation, so the role must hold for all tenants. */
  readonly allTenants?: true;
  /** It answers with a page for a tab of its own, where a browser sends the cookie alone. */
  readonly page?: true;
};

export type Call = Access & { readonly request: FastifyRequest; readonly reply: FastifyReply };

export type Route = Description & {
  /** The query of a GET, and otherwise the JSON body. */
  readonly input: z.ZodType;
  readonly output: z.ZodType;
  answer(call: Call): Promise<unknown>;
};

export const nothing = z.strictObject({});

const params = z.object({ id: z.string().default('') });

function checked<Input extends z.ZodType>(schema: Input, given: unknown): z.output<Input> {
  const { data, error } = schema.safeParse(given ?? {});
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => `${path.join('.') || 'request'}: ${message}`);
  throw new SluisError('USAGE', `${visible(shorten(problems.join('; '), 500))}.`);
}

export function route<Input extends z.ZodType, Output extends z.ZodType>(
  description: Description & { readonly input: Input; readonly output: Output },
  handle: (input: z.output<Input>, call: Call & { readonly id: string }) => Promise<z.input<Output>>,
): Route {
  return {
    ...description,
    async answer(call) {
      const { method, query, body } = call.request;
      const input = checked(description.input, method === 'POST' ? body : query);
      // Parsing drops every field that the schema does not name.
      return description.output.parse(await handle(input, { ...call, ...params.parse(call.request.params) }));
    },
  };
}

export async function admit(
  { role, allTenants, page }: Route,
  sessions: Sessions,
  request: FastifyRequest,
): Promise<Access> {
  if (role === 'anyone') return { principal: { name: '', grants: [] }, scope: { tenants: [] } };
  const principal = await sessions.identify(request.headers, { cookieAlone: page });
  const scope = scopeFor(principal, role);
  if (allTenants ? scope.tenants : scope.tenants?.length === 0)
    throw new SluisError('FORBIDDEN', `This takes the role ${role}${allTenants ? ' for all tenants' : ''}.`);
  return { principal, scope };
}
