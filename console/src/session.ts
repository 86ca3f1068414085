import { createContext, useContext } from 'react';
import type { Session } from '#dist/admin/api-types.js';

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('This view needs a session.');
  return session;
}

export const isAdmin = ({ grants }: Session): boolean => grants.some(({ role }) => role === 'admin');

export const seesAllTenants = ({ grants }: Session): boolean => grants.some(({ tenants }) => tenants.includes('*'));

export const ownsAll = ({ grants }: Session): boolean =>
  grants.some(({ role, tenants }) => role === 'admin' && tenants.includes('*'));
