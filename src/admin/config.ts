// The `console` section of the configuration.
import { z } from 'zod';

export const ADMIN_ROLES = ['viewer', 'approver', 'admin'] as const;
export type AdminRole = (typeof ADMIN_ROLES)[number];

const name = z.string().min(1);

const grant = z
  .strictObject({
    /** It holds when this claim is, or lists, `value`. */
    claim: name.default('groups'),
    value: z.union([name, z.number(), z.boolean()]),
    role: z.enum(ADMIN_ROLES),
    tenants: z.array(name).min(1).optional(),
    tenants_claim: name.optional(),
    /** Further roles, to which a held call can be escalated. */
    escalation_roles: z.array(name).default([]),
  })
  .refine(
    ({ tenants, tenants_claim }) => !tenants !== !tenants_claim,
    'give either tenants, such as [acme] or ["*"], or tenants_claim.',
  )
  .refine(
    ({ role, escalation_roles }) => role !== 'viewer' || escalation_roles.length === 0,
    'a viewer decides nothing, so escalation_roles needs the role approver.',
  )
  .refine(
    ({ escalation_roles }) => !ADMIN_ROLES.some((role) => escalation_roles.includes(role)),
    'escalation_roles takes names of your own, such as security. Set a built-in role under role.',
  );

const oidc = z.strictObject({
  issuer: z
    .url()
    .regex(
      /^https:|^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?(?:\/|$)/,
      'expected a URL that starts with https://, or one on loopback.',
    ),
  client_id: name,
  client_secret_env: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, 'expected the name of an environment variable, not the secret itself.')
    .optional(),
  scopes: z.array(name).default(['email', 'profile']),
  /** How the records name a person. */
  name_claim: name.default('email'),
  grants: z.array(grant).min(1),
});

export const consoleSection = z
  .strictObject({
    /** Whether the admin token and one-time links sign in. */
    token: z.boolean().default(true),
    session_hours: z.number().positive().max(720).default(12),
    /** Host names under which the gateway is reached, beside that of `public_url`. */
    hosts: z.array(name.toLowerCase()).default([]),
    oidc: oidc.optional(),
  })
  .prefault({});

export type ConsoleSettings = z.output<typeof consoleSection>;
export type OidcSettings = z.output<typeof oidc>;
