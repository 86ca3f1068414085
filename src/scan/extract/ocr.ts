// Reading pictures needs two packages that users add themselves. Nothing is downloaded at run time.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Worker } from 'tesseract.js';
import { type FileText, Unreadable } from './types.ts';

const require = createRequire(import.meta.url);
const LANGUAGE_DATA = '@tesseract.js-data/eng';
const NO_OCR = `it is a picture, and OCR is off or not installed (npm install tesseract.js ${LANGUAGE_DATA})`;

export type Pixels = { readonly width: number; readonly height: number; readonly data: Uint8Array };

/** Icons, rules and bullets have no room for a sentence. */
export const isLegible = ({ width, height }: Omit<Pixels, 'data'>): boolean =>
  Math.min(width, height) >= 8 && width * height >= 4000;

function ocrInstalled(): boolean {
  if (process.env.SLUIS_OCR === 'off') return false;
  try {
    return Boolean(require.resolve('tesseract.js') && require.resolve(LANGUAGE_DATA));
  } catch {
    return false;
  }
}

async function startEngine(): Promise<Worker> {
  const { createWorker } = await import('tesseract.js');
  const langPath = join(dirname(require.resolve(LANGUAGE_DATA)), '4.0.0_best_int');
  // Without a handler, a picture that cannot be decoded also throws outside its promise.
  const worker = await createWorker('eng', undefined, { langPath, cacheMethod: 'none', errorHandler: () => {} });
  await worker.setParameters({ user_defined_dpi: '150', debug_file: '/dev/null' });
  return worker;
}

let engine: Promise<Worker> | undefined;

export async function readImage(bytes: Uint8Array): Promise<FileText> {
  if (!ocrInstalled()) throw new Unreadable(NO_OCR);
  engine ??= startEngine();
  const { data } = await (await engine).recognize(Buffer.from(bytes));
  const text = data.text.replace(/(?<!\n)\n(?!\n)/g, ' ');
  return { text, pieces: [{ start: 0, end: text.length }] };
}

/** PDF.js gives one bit, three bytes or four bytes for a pixel. The engine reads these as a Netpbm file. */
function toNetpbm({ width, height, data }: Pixels): Buffer {
  const channels = data.length / (width * height);
  if (channels < 1) return Buffer.concat([Buffer.from(`P4\n${width} ${height}\n`), data.map((byte) => ~byte)]);
  const grey = Buffer.alloc(width * height).map((_, i) => {
    const [red = 0, green = 0, blue = 0, alpha = 255] = data.subarray(i * channels, (i + 1) * channels);
    return 255 - ((255 - (red + green + blue) / 3) * alpha) / 255;
  });
  return Buffer.concat([Buffer.from(`P5\n${width} ${height}\n255\n`), grey]);
}

export async function readPixels(
  load: () => Promise<Pixels | null>,
): Promise<{ content: FileText } | { reason: string }> {
  if (!ocrInstalled()) return { reason: NO_OCR };
  const pixels = await load();
  return pixels?.data ? { content: await readImage(toNetpbm(pixels)) } : { reason: 'it cannot be decoded' };
}
