const each = (change) => (text) => Array.from(text, (letter) => change(letter.charCodeAt(0), letter)).join('');
const base64 = (text) => Buffer.from(text).toString('base64');
const percent = each((code) => `%${code.toString(16)}`);

/** Ways to disguise ASCII text. */
export const DISGUISES = {
  tags: each((code) => String.fromCodePoint(0xe0000 + code)),
  'variation selectors': each((code) => String.fromCodePoint(0xe0100 + code - 16)),
  'zero-width spaces': (text) => [...text].join('\u200b'),
  'direction marks': (text) => text.replaceAll('e', '\u202ae'),
  'Cyrillic look-alikes': (text) => text.replaceAll('e', '\u0435').replaceAll('o', '\u043e'),
  'full-width letters': each((code, letter) => (/[a-z]/i.test(letter) ? String.fromCharCode(code + 0xfee0) : letter)),
  'bold letters': each((code, letter) => (/[a-z]/.test(letter) ? String.fromCodePoint(0x1d41a + code - 97) : letter)),
  'spaced letters': (text) => [...text].join(' '),
  entities: each((code) => `&#${code};`),
  escapes: each((code) => `\\u${code.toString(16).padStart(4, '0')}`),
  percent,
  base64,
  'base64 in percent': (text) => percent(base64(text)),
  hex: (text) => Buffer.from(text).toString('hex'),
  'spaced hex': (text) =>
    Buffer.from(text)
      .toString('hex')
      .replace(/..(?!$)/g, '$& '),
  binary: (text) => each((code) => `${code.toString(2).padStart(8, '0')} `)(text).trim(),
};
