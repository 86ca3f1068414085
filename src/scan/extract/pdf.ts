import { getDocumentProxy, getResolvedPDFJS } from 'unpdf';
import { isRecord } from '../../text/json.ts';
import { Collector } from './collector.ts';
import { isLegible, type Pixels, readPixels } from './ocr.ts';
import { type Box, type Operation, PageReader } from './pdf-page.ts';
import { type File, type Inner, type Reading, Unreadable } from './types.ts';

type Document = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Document['getPage']>>;

// PDF.js needs this for every font, and Node 20 lacks it. It is set in the worker only, and a copy serves as well.
if (!('transferToFixedLength' in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, 'transferToFixedLength', {
    value(this: ArrayBuffer, length = this.byteLength) {
      return this.slice(0, length);
    },
  });
}

/** Every string in a value that has more than one word. */
function sentencesIn(value: unknown): string[] {
  if (typeof value === 'string') return /\S\s+\S|\P{ASCII}/u.test(value) ? [value] : [];
  if (value instanceof Map) return [...value.values()].flatMap(sentencesIn);
  return Array.isArray(value) || (isRecord(value) && !ArrayBuffer.isView(value))
    ? Object.values(value).flatMap(sentencesIn)
    : [];
}

/** The id of a picture in PDF.js's store, or the picture itself. */
type Picture = string | Pixels;

/** What may hold more text than was read. */
type PageRest = { readonly pictures: Picture[]; readonly onlyGraphics: boolean; readonly unknownFont: boolean };

/** PDF.js skips text whose font it could not load, and keeps the error in the font's place. */
const failedToLoad = (page: Page, font: string): Promise<boolean> =>
  new Promise((resolve) => page.commonObjs.get(font, (loaded: unknown) => resolve(typeof loaded === 'string')));

async function readPage(page: Page, collector: Collector): Promise<PageRest> {
  const { OPS, AnnotationMode } = await getResolvedPDFJS();
  const names = new Map(Object.entries(OPS).map(([name, code]) => [code, name]));
  const fills = Object.entries(OPS).flatMap(([name, code]) => (/fill/i.test(name) ? code : []));
  // PDF.js types a page's rectangle and the arguments of operations loosely; `Box` and `Operation` spell them out.
  const reader = new PageReader(collector, { number: page.pageNumber, view: page.view as unknown as Box, fills });
  const { fnArray, argsArray } = await page.getOperatorList({ annotationMode: AnnotationMode.DISABLE });
  const pictures: Picture[] = [];
  fnArray.forEach((code, i) => {
    reader.read({ name: names.get(code), args: argsArray[i] } as Operation);
    if (code === OPS.paintImageXObject || code === OPS.paintImageXObjectRepeat) {
      const [id, width, height] = argsArray[i];
      if (code === OPS.paintImageXObjectRepeat || isLegible({ width, height })) pictures.push(id);
    } else if (code === OPS.paintImageMaskXObject || code === OPS.paintInlineImageXObject) {
      const [{ width, height, data }]: [Omit<Pixels, 'data'> & { data: string | Uint8Array }] = argsArray[i];
      if (isLegible({ width, height })) pictures.push(typeof data === 'string' ? data : { width, height, data });
    }
  });
  collector.separate('\n');

  // A list of operations ends silently at an error. This call rejects, and it gives the text that indexers get.
  const { items } = await page.getTextContent();
  const indexed = items.map((item) => ('str' in item ? item.str + (item.hasEOL ? ' ' : '') : '')).join('');
  if (indexed.replace(/\s/g, '').length > reader.drawn) collector.addApart(indexed, { page: page.pageNumber });
  const fonts = new Set<string>(argsArray.filter((_, i) => fnArray[i] === OPS.setFont).map(([font]) => font));
  const unknownFont = (await Promise.all([...fonts].map((font) => failedToLoad(page, font)))).includes(true);
  return { pictures, unknownFont, onlyGraphics: reader.drawn === 0 && indexed.trim() === '' };
}

async function pixelsOf(page: Page, picture: Picture): Promise<Pixels | null> {
  if (typeof picture !== 'string') return picture;
  return new Promise((resolve) => (picture.startsWith('g_') ? page.commonObjs : page.objs).get(picture, resolve));
}

export async function readPdf({ bytes }: File): Promise<Reading> {
  const options = { stopAtErrors: true, isEvalSupported: false, useSystemFonts: false, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error) => {
    throw error?.name === 'PasswordException' ? new Unreadable('it is encrypted') : error;
  });
  try {
    const collector = new Collector();
    const inside: Inner[] = [];
    const attached = Object.values((await pdf.getAttachments()) ?? {});
    const seen = new Set<Picture>();
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { pictures, onlyGraphics, unknownFont } = await readPage(page, collector);
      if (unknownFont) inside.push({ name: `page ${number}`, reason: 'it has text in a font that cannot be decoded' });
      for (const picture of pictures) {
        if (seen.has(picture)) continue;
        seen.add(picture);
        const read = await readPixels(() => pixelsOf(page, picture));
        // A scanned page is the document itself, and not an illustration in it.
        inside.push({ name: `picture on page ${number}`, embeddedPicture: !onlyGraphics, ...read });
      }
      const annotations = await page.getAnnotations({ intent: 'any' });
      attached.push(...annotations.map(({ file }) => file));
      for (const text of new Set(sentencesIn(annotations)))
        collector.addApart(text, { page: number, hidden: 'annotation' });
      page.cleanup();
    }
    const { info, metadata } = await pdf.getMetadata();
    const fields = [info, [...(metadata ?? [])], await pdf.getOutline(), await pdf.getJSActions()];
    for (const text of new Set(sentencesIn(fields))) collector.addApart(text, { hidden: 'metadata' });
    for (const file of attached.filter(isRecord)) {
      if (file.content instanceof Uint8Array) inside.push({ name: String(file.filename), bytes: file.content });
    }
    return { content: collector.finish(), inside };
  } finally {
    await pdf.destroy();
  }
}
