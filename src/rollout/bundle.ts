// A policy, a model route and tool schemas under one content hash.
import { ALL_TENANTS } from '../audit/action.ts';
import { parsePolicy } from '../authorize/policy/load.ts';
import type { Policy } from '../authorize/policy/types.ts';
import type { ToolDefinition } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { pinOf, toolPins } from '../evaluate/release/record.ts';
import type { ModelRoutes } from '../gateway/config.ts';
import type { Store } from '../store/open.ts';

export type Bundle = {
  readonly id: string;
  readonly policy: Policy;
  /** Empty means the gateway's own routes. */
  readonly models: ModelRoutes;
  readonly tools: readonly ToolDefinition[];
};

type StoredBundle = Omit<Bundle, 'policy'> & { readonly policy: string };

const addressOf = (id: string) => ({ tenant: ALL_TENANTS, kind: 'bundle', id });

/** The order of the routes counts, since the first pattern that fits is taken. That of the tools does not. */
export const bundleOf = ({ policy, models, tools }: Omit<Bundle, 'id'>): Bundle => ({
  id: `bdl_${pinOf({ policy: policy.version, models: Object.entries(models), tools: toolPins(tools) })}`,
  policy,
  models,
  tools,
});

export async function saveBundle(store: Store, bundle: Bundle): Promise<void> {
  const stored: StoredBundle = { ...bundle, policy: bundle.policy.source };
  await store.documents.put(addressOf(bundle.id), stored, { version: 0 });
}

export async function loadBundle(store: Store, id: string): Promise<Bundle> {
  const stored = await store.documents.get<StoredBundle>(addressOf(id));
  if (!stored) throw new SluisError('NOT_FOUND', `The bundle ${id} is not in ${store.place}.`);
  return { ...stored.value, policy: parsePolicy(stored.value.policy, `the policy of ${id}`) };
}
