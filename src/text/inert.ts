// Quoting text that an attacker may have written, so that it stays text wherever it is shown.

const UNSEEN = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Co}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/** Writes out control, direction and invisible characters, which could drive a terminal or hide text. */
export const visible = (text: string): string =>
  text.replace(UNSEEN, (character) => (character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`));

/** As `visible`, keeping line breaks and tabs. */
export const visibleLines = (text: string): string => text.replace(/[^\n\t]+/g, visible);

export const shorten = (text: string, limit: number): string =>
  text.length > limit ? `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

const BRACKETS: Record<string, string> = { '[': '(', ']': ')', '<': '‹', '>': '›', '`': "'" };
/** A scheme, or a host that a chat client would link or preview. Mail addresses and plain file names stay readable. */
const LINKABLE = /:\/\/[^\s/]*|(?<![@\p{L}\p{N}.-])[\p{L}\p{N}-]+(?:[.。][\p{L}\p{N}-]+)+(?![\p{L}\p{N}.-]*@)[/?#:]?/gu;

const defang = (link: string): string =>
  /^[^.。:]+\.[^.。/?#:]+$|^\d+(?:\.\d+){1,2}$/.test(link) ? link : link.replace(/^:|[.。]/g, '[$&]');

/** One short line for a code span, in which no renderer finds a link, an image, a tag or the span's end. */
export const inert = (text: string, limit = 120): string =>
  visible(shorten(text, limit))
    .replace(/[[\]<>`]/g, (character) => BRACKETS[character] ?? '')
    .replace(LINKABLE, defang);
