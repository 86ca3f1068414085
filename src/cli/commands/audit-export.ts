import { once } from 'node:events';
import { CSV_HEADER, formatCsvRow } from '../../audit/csv.ts';
import { formatEntry } from '../../audit/export-file.ts';
import type { Store } from '../../store/open.ts';
import type { RecordFilter } from '../../store/records.ts';
import { escapeJson } from '../print.ts';

/** Waits for a slow reader, so that memory stays flat. */
async function write(lines: readonly string[], ending: string): Promise<void> {
  if (!process.stdout.write(lines.join(ending) + ending)) await once(process.stdout, 'drain');
}

const writeJsonLines = (lines: readonly string[]) => write(lines.map(escapeJson), '\n');

export async function exportCsv(store: Store, filter: RecordFilter): Promise<void> {
  // Without the byte order mark, Excel reads UTF-8 as the local code page.
  await write([`\ufeff${CSV_HEADER}`], '\r\n');
  for await (const records of store.records.all(filter)) await write(records.map(formatCsvRow), '\r\n');
}

export async function exportJsonLines(store: Store, filter: RecordFilter): Promise<void> {
  if (Object.values(filter).every((value) => value === undefined)) {
    return store.evidence.export(async (checkpoint, batches) => {
      await writeJsonLines([JSON.stringify(checkpoint)]);
      for await (const entries of batches) await writeJsonLines(entries.map(formatEntry));
    });
  }
  console.error('A filtered export holds no chain, so `sluis audit verify` cannot check it.');
  for await (const records of store.records.all(filter)) {
    await writeJsonLines(records.map((record) => JSON.stringify({ type: 'record', record })));
  }
}
