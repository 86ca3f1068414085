// Whether a text is worth parsing for hidden parts. Only what is known to hide nothing is passed over.

const IN_MARKDOWN = /\]: ?(?:#|<>) |!\[|"\)/;
const SHOWN =
  'a|article|b|blockquote|br|code|div|em|h[1-6]|hr|i|li|ol|p|pre|section|span|strong|table|tbody|td|th|thead|tr|u|ul';
/** A name or a plain address, too short between its marks to be an encoded sentence. */
const WORDLESS = String.raw`(?:[a-z\d/]{0,39}[_.:#?=-]){0,20}[a-z\d/]{0,39}`;
/** Inside a JSON string its quotes are escaped. */
const WORDLESS_ATTRIBUTE = String.raw` (?:id|class|href)=(?:"${WORDLESS}(?:"|$)|\\"${WORDLESS}\\")`;
/** The start of a tag or comment, unless it is a tag that is always shown and whose attributes say nothing. */
const IN_HTML = new RegExp(`<(?!(?:${SHOWN})(?:${WORDLESS_ATTRIBUTE}){0,3}(?:/?>|$))(?:[a-z!?]|/(?![a-z]|$))`, 'i');

export const mayHide = (text: string): boolean => IN_MARKDOWN.test(text) || IN_HTML.test(text);
