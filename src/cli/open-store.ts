import { userInfo } from 'node:os';
import type { Store, StoreOptions } from '../store/open.ts';

/** The store that `--data`, `SLUIS_DATABASE_URL` and `SLUIS_MASTER_KEY` name. */
export const storeOptions = (data: string): StoreOptions => ({
  data,
  url: process.env.SLUIS_DATABASE_URL,
  masterKey: process.env.SLUIS_MASTER_KEY,
});

type Wanted = {
  readonly data: string;
  /** Only a command that adds something may create a store. */
  readonly create?: boolean;
};

export async function openCommandStore({ data, create = false }: Wanted): Promise<Store> {
  const { openStore } = await import('../store/open.ts');
  return openStore({ ...storeOptions(data), create });
}

export async function withStore<T>(wanted: Wanted, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openCommandStore(wanted);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** Who runs this command, as the records name them. */
export function commandActor(): string {
  try {
    return `cli:${userInfo().username}`;
  } catch {
    // A container often runs under a user id that has no name.
    return `cli:${process.getuid?.()}`;
  }
}
