import type { Piscina } from 'piscina';
import { packageFile } from './package.ts';

type PoolOptions = ConstructorParameters<typeof Piscina>[0];

/** Threads for a module that ships in the package. A failed task rejects, and a failed worker is replaced. */
export async function startPool(path: string, options: PoolOptions): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  // A worker that fails between two tasks is reported by an event, which would end the process if nobody listened.
  return new Piscina({ ...options, filename: packageFile(path).href }).on('error', () => {});
}
