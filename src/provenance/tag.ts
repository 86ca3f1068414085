import type { Provenance } from '../conversation/types.ts';
import { isRecord } from '../text/json.ts';
import { sha256 } from '../text/sha256.ts';
import type { Region } from './regions.ts';
import { readSource } from './source.ts';

const OPEN = /<sluis_passage id="([0-9a-f]{32})" source="([\w-]*)">/g;
const close = (id: string) => `</sluis_passage id="${id}">`;

/**
 * Marks text as a passage, for a prompt template. sluis takes the marks out, keeps the record and gives the
 * text to the model as data. The marks hold the content's own hash, so the content cannot close them.
 */
export function tag(content: string, source: Partial<Provenance> = {}): string {
  const id = sha256(content).slice(0, 32);
  const record = Buffer.from(JSON.stringify(readSource(source, 'The source'))).toString('base64url');
  return `<sluis_passage id="${id}" source="${record}">${content}${close(id)}`;
}

/** Marks inside a passage are its text. A passage that lost its closing mark runs to the end. */
export function taggedRegions(text: string): Region[] {
  const regions: Region[] = [];
  OPEN.lastIndex = 0;
  for (let open = OPEN.exec(text); open; open = OPEN.exec(text)) {
    const [, id = '', record = ''] = open;
    const start = OPEN.lastIndex;
    const end = text.indexOf(close(id), start);
    const outer = { start: open.index, end: end < 0 ? text.length : end + close(id).length };
    regions.push({ start, end: end < 0 ? text.length : end, outer, source: decode(record) });
    OPEN.lastIndex = outer.end;
  }
  return regions;
}

function decode(record: string): Partial<Provenance> {
  try {
    const fields: unknown = JSON.parse(Buffer.from(record, 'base64url').toString());
    return isRecord(fields) ? readSource(fields, 'tag') : {};
  } catch {
    // Anyone can type a mark. A broken one still lowers trust, and must not lock the conversation.
    return {};
  }
}
