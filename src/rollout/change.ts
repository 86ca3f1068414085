import type { Action } from '../audit/action.ts';
import type { DocumentAddress } from '../store/documents.ts';
import type { Store } from '../store/open.ts';

/** The action is recorded if, and only if, the value is stored. */
export type Change<Value> = { readonly value: Value; readonly action?: Omit<Action, 'tenant'> };

/** Runs `change` again whenever another writer came first. Resolves to what it stored; undefined stores nothing. */
export async function changeDocument<Value>(
  store: Store,
  address: DocumentAddress,
  change: (current: Value | undefined) => Change<Value> | undefined,
): Promise<Value | undefined> {
  for (;;) {
    const stored = await store.documents.get<Value>(address);
    const next = change(stored?.value);
    if (!next) return undefined;
    const action = next.action && { ...next.action, tenant: address.tenant };
    if (await store.documents.put(address, next.value, { version: stored?.version ?? 0, action })) return next.value;
  }
}
