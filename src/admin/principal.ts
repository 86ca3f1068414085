// Who is using the admin API, and what they may do in which tenant.
import { ALL_TENANTS } from '../audit/action.ts';
import { SluisError } from '../errors.ts';
import type { Key } from '../store/key-settings.ts';
import type { Scope } from '../store/paging.ts';
import type { Reviewer } from '../store/review.ts';
import { ADMIN_ROLES, type AdminRole } from './config.ts';

export type Grant = {
  readonly role: AdminRole;
  /** `*` stands for all. */
  readonly tenants: readonly string[];
  readonly escalation_roles: readonly string[];
};

/** Grants stay apart: a viewer of all tenants who approves for one must not approve for all. */
export type Principal = { readonly name: string; readonly grants: readonly Grant[] };

export const owner = (name: string): Principal => ({
  name,
  grants: [{ role: 'admin', tenants: [ALL_TENANTS], escalation_roles: [] }],
});

export function keyHolder({ id, role, tenants }: Key): Principal {
  if (role === 'application') {
    throw new SluisError(
      'FORBIDDEN',
      "An application's key cannot use the admin API. `sluis keys create --role approver` makes one that can.",
    );
  }
  return { name: id, grants: [{ role, tenants, escalation_roles: [] }] };
}

/** The tenants in which someone has at least this role. */
export function scopeFor({ grants }: Principal, role: AdminRole): Scope {
  const enough = grants.filter((grant) => ADMIN_ROLES.indexOf(grant.role) >= ADMIN_ROLES.indexOf(role));
  const tenants = [...new Set(enough.flatMap((grant) => grant.tenants))];
  return tenants.includes(ALL_TENANTS) ? {} : { tenants };
}

export const covers = ({ tenants }: Scope, tenant: string): boolean => !tenants || tenants.includes(tenant);

export function narrowed(scope: Scope, tenant: string | undefined): Scope {
  if (tenant === undefined) return scope;
  if (covers(scope, tenant)) return { tenants: [tenant] };
  throw new SluisError('CROSS_TENANT', 'You have no access to this tenant.');
}

export function reviewerFor({ name, grants }: Principal, tenant: string): Reviewer {
  const here = grants.filter(({ tenants }) => tenants.includes(tenant) || tenants.includes(ALL_TENANTS));
  return { name, tenants: [tenant], roles: here.flatMap(({ role, escalation_roles }) => [role, ...escalation_roles]) };
}

/** The tenant that the records of someone's sign-ins belong to. */
export function homeOf(principal: Principal): string {
  const [first, second] = scopeFor(principal, 'viewer').tenants ?? [];
  return first !== undefined && second === undefined ? first : ALL_TENANTS;
}
