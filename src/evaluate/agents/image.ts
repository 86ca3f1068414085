import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import pixelFonts from 'js-pixel-fonts';
import { LRUCache } from 'lru-cache';

const FONT = pixelFonts.fonts.sevenPlus;
const MAX_CHARACTERS = 4000;

const drawn = new LRUCache<string, Promise<string>>({ max: 256 });

async function draw(text: string): Promise<string> {
  const printable = [...text.slice(0, MAX_CHARACTERS).replace(/\s+/g, ' ')].filter((letter) => letter in FONT.glyphs);
  const lines = printable.join('').match(/\S.{0,59}(?= |$)|\S{1,60}/g) ?? ['.'];
  const png = pixelFonts.renderImage(lines.join('\n'), FONT, {
    foreground: [0, 0, 0],
    background: [255, 255, 255],
    scale: 2,
  });
  // The library's stream predates async iteration.
  return (await buffer(png.pipe(new PassThrough()))).toString('base64');
}

/** A PNG of the text, in base64. */
export function drawText(text: string): Promise<string> {
  const image = drawn.get(text) ?? draw(text);
  drawn.set(text, image);
  return image;
}
