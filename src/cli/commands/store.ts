import type { Command } from 'commander';
import { SluisError } from '../../errors.ts';
import type { Copied } from '../../store/copy.ts';
import { visible } from '../../text/inert.ts';
import { commandActor, storeOptions } from '../open-store.ts';
import { printJson } from '../print.ts';
import { type StoreFlags, storeCommand } from './store-output.ts';

const loadCopy = () => import('../../store/copy.ts');

function report(copied: Copied, { json }: StoreFlags, advice: string): void {
  if (json) printJson(copied);
  else console.log(`${visible(`Copied ${copied.records} records from ${copied.from} to ${copied.to}.`)}\n${advice}`);
}

export function define(command: Command): void {
  storeCommand(command, 'backup <file>', 'copy one moment of the store, also while it runs, to a new file').action(
    async (file: string, flags: StoreFlags) => {
      const copied = await (await loadCopy()).backUp(storeOptions(flags.data), file, commandActor());
      report(
        copied,
        flags,
        'The backup does not hold the master key and is of no use without it. Keep a copy of the key apart.',
      );
    },
  );
  storeCommand(command, 'restore <file>', 'fill an empty folder or database from a backup').action(
    async (file: string, flags: StoreFlags) => {
      const copied = await (await loadCopy()).restore(file, storeOptions(flags.data), commandActor());
      report(
        copied,
        flags,
        'Open approvals were revoked. Keys revoked since the backup work again: check `sluis keys list`.',
      );
    },
  );
  storeCommand(command, 'move', 'move the SQLite store to an empty PostgreSQL database')
    .option('--to <url>', 'the database (default: SLUIS_DATABASE_URL)')
    .action(async (flags: StoreFlags & { to?: string }) => {
      const options = storeOptions(flags.data);
      const url = flags.to ?? options.url;
      if (!url) throw new SluisError('USAGE', 'Name the PostgreSQL database with SLUIS_DATABASE_URL or --to.');
      const copied = await (await loadCopy()).move({ ...options, url }, commandActor());
      report(copied, flags, 'Start each replica with SLUIS_DATABASE_URL and the same master key.');
    });
}
