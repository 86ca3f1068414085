import PostalMime, { decodeWords } from 'postal-mime';
import { Collector } from './collector.ts';
import { readHtml } from './html.ts';
import type { File, Inner, Reading } from './types.ts';

const SHOWN_HEADER = /^(?:subject|from|to|cc)$/;
const ENCRYPTED = /^application\/(?:x-)?(?:pkcs7-mime|pgp-encrypted)/;
const SIGNATURE = /^application\/(?:x-)?(?:pkcs7|pgp)-signature/;
/** The line that starts each message of a mailbox. */
const NEXT_MESSAGE = /^From \S+ +\w{3} .*\d{4}.*\r?\n/m;

export async function readMail({ bytes }: File): Promise<Reading> {
  const raw = Buffer.from(bytes)
    .toString('latin1')
    .replace(/^(?:\xef\xbb\xbf)?\s*/, '')
    // The parser takes only a line feed for the end of a line.
    .replace(/\r(?!\n)/g, '\n');
  const messages = raw.split(NEXT_MESSAGE).filter(Boolean);
  if (raw.startsWith('From ') && messages.length > 1) {
    const inside = messages.map((message, i) => ({
      name: `message ${i + 1}.eml`,
      bytes: Buffer.from(message, 'latin1'),
    }));
    return { inside };
  }

  const mail = await PostalMime.parse(Buffer.from(raw, 'latin1'), { rfc822Attachments: true });
  const collector = new Collector();
  for (const { key, value } of mail.headers) {
    collector.addApart(`${key}: ${decodeWords(value)}`, { hidden: SHOWN_HEADER.test(key) ? undefined : 'header' });
  }
  collector.addApart(mail.text ?? '', {});
  const { text, pieces } = readHtml(mail.html ?? '');
  let read = 0;
  for (const { start, end, hidden } of pieces) {
    if (start > read) collector.separate(text.charAt(read) === '\n' ? '\n' : ' ');
    collector.add(text.slice(start, end), { hidden });
    read = end;
  }
  if (/^-----BEGIN PGP MESSAGE-----/m.test(mail.text ?? ''))
    return { content: collector.finish(), inside: [{ name: 'body', reason: 'it is encrypted' }] };

  const inside = mail.attachments.flatMap(({ filename, mimeType, content }, i): Inner[] => {
    const name = filename ?? `attachment ${i + 1}`;
    if (SIGNATURE.test(mimeType)) return [];
    if (ENCRYPTED.test(mimeType)) return [{ name, reason: 'it is encrypted' }];
    return [
      {
        name,
        mediaType: mimeType,
        bytes: typeof content === 'string' ? Buffer.from(content) : new Uint8Array(content),
      },
    ];
  });
  return { content: collector.finish(), inside };
}
