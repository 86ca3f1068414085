// Runs in a worker: reads a file and all the files inside it. Each parser is loaded when its format is first met.
import { Allowance, gzipEntries, tarEntries, zipEntries } from './archive.ts';
import { formatOf } from './format.ts';
import { decodeText, readJson, readPlain } from './plain.ts';
import { type Extracted, type File, type Inner, type Reading, Unreadable } from './types.ts';

const MAX_DEPTH = 5;

async function readZip(file: File, allowance: Allowance): Promise<Reading> {
  const { isOfficeIndex, readOffice } = await import('./office.ts');
  const entries: Inner[] = [];
  try {
    for await (const entry of zipEntries(file, allowance)) entries.push(entry);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    entries.push({ name: 'further files', reason: error.message });
  }
  return entries.some(isOfficeIndex) ? readOffice(entries) : { inside: entries };
}

async function read(file: File, allowance: Allowance): Promise<Reading> {
  switch (formatOf(file)) {
    case 'text':
      return { content: readPlain(decodeText(file.bytes)) };
    case 'json':
      return { content: readJson(decodeText(file.bytes)) };
    case 'html':
      return { content: (await import('./html.ts')).readHtml(decodeText(file.bytes)) };
    case 'image':
      return { content: await (await import('./ocr.ts')).readImage(file.bytes) };
    case 'pdf':
      return (await import('./pdf.ts')).readPdf(file);
    case 'mail':
      return (await import('./mail.ts')).readMail(file);
    case 'zip':
      return readZip(file, allowance);
    case 'tar':
      return { inside: tarEntries(file, allowance) };
    case 'gzip':
      return { inside: gzipEntries(file, allowance) };
    case 'legacy office':
      throw new Unreadable('it is an encrypted Office file, or one in the format of before 2007');
  }
}

async function* extract(
  file: File,
  allowance: Allowance,
  depth: number,
  inDocument: boolean,
): AsyncGenerator<Extracted> {
  const { name } = file;
  try {
    if (depth > MAX_DEPTH) throw new Unreadable(`it is nested more than ${MAX_DEPTH} files deep`);
    const { content, inside = [] } = await read(file, allowance);
    if (content) yield { name, content };
    for await (const inner of inside) {
      const named = { ...inner, name: `${name} > ${inner.name}` };
      if ('bytes' in named) yield* extract(named, allowance, depth + 1, content !== undefined);
      else yield named;
    }
  } catch (error) {
    // A parser's own message can quote the file.
    const reason = error instanceof Unreadable ? error.message : 'it is damaged';
    yield { name, reason, embeddedPicture: inDocument && formatOf(file) === 'image' };
  }
}

export async function extractAll(file: File): Promise<Extracted[]> {
  const found: Extracted[] = [];
  for await (const extracted of extract(file, new Allowance(), 0, false)) found.push(extracted);
  return found;
}

export const hiddenMarkup = async (text: string) => (await import('./markup.ts')).findHiddenMarkup(text);
