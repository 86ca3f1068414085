import tinycolor from 'tinycolor2';

/** WCAG's ratio runs from 1 to 21. Pale grey small print is near 2. */
const LEAST_CONTRAST = 1.25;
/** In points or pixels. */
export const TINY_SIZE = 3;
export const FAINT_OPACITY = 0.1;

/** Whether text in one CSS colour cannot be made out on another. */
export function blendsIn(colour: string, background: string): boolean {
  const ink = tinycolor(colour);
  if (!ink.isValid()) return false;
  if (ink.getAlpha() < FAINT_OPACITY) return true;
  return tinycolor(background).isValid() && tinycolor.readability(ink, background) < LEAST_CONTRAST;
}

export function isOpaqueColour(text: string): boolean {
  const colour = tinycolor(text);
  return colour.isValid() && colour.getAlpha() > 0.5;
}
