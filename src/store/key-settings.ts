import { ALL_TENANTS } from '../audit/action.ts';
import type { Caller } from '../conversation/types.ts';

export const KEY_ROLES = ['application', 'viewer', 'approver', 'admin'] as const;
export const BUDGET_PERIODS = ['day', 'month', 'total'] as const;

export type KeySettings = {
  readonly name?: string;
  /** An `application` key calls models and never reviews; the others are for the admin API only. */
  readonly role: (typeof KEY_ROLES)[number];
  /** One or more, or `*` for any. With more than one, each request must name its tenant. */
  readonly tenants: readonly string[];
  readonly application: string;
  readonly environment: string;
  /** A policy's name in the configuration, or a preset; absent means the gateway's own. */
  readonly policy?: string;
  /** Name patterns; absent means all. */
  readonly tools?: readonly string[];
  readonly models?: readonly string[];
  readonly user_trust: Caller['user_trust'];
  /** Requests per minute, over all replicas. */
  readonly rate_limit?: number;
  /** Days and months are UTC. */
  readonly budget?: { readonly usd: number; readonly per: (typeof BUDGET_PERIODS)[number] };
  readonly chat_approval: boolean;
  readonly bundle?: string;
};

export type Key = KeySettings & {
  readonly id: string;
  readonly status: 'active' | 'expired' | 'revoked';
  readonly created_at: string;
  readonly expires_at: string | null;
  readonly revoked_at: string | null;
};

export const KEY_DEFAULTS: KeySettings = {
  role: 'application',
  tenants: ['default'],
  application: 'default',
  environment: 'default',
  user_trust: 'authenticated',
  chat_approval: false,
};

/** The tenant that a key's own rows and records belong to. */
export const ownerOf = ({ tenants: [first, second] }: KeySettings): string =>
  first !== undefined && second === undefined ? first : ALL_TENANTS;

/** What a key may see, in the form that the store's queries take. */
export const scopeOf = ({ tenants }: KeySettings): { readonly tenants?: readonly string[] } =>
  tenants.includes(ALL_TENANTS) ? {} : { tenants };
