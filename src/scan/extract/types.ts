import type { Span } from '../../conversation/types.ts';

/** What is known of a piece of text besides its words. */
export type Whereabouts = {
  /** How it is kept from a reader, such as `comment` or `tiny text`. */
  readonly hidden?: string;
  readonly page?: number;
  /** The line of the file on which it starts. */
  readonly line?: number;
  /** Its line breaks are those of the file. */
  readonly verbatim?: true;
  /** Where it stands in the markup. */
  readonly source?: Span;
};

/** All the text of one file: first what a reader sees, then what is hidden. */
export type FileText = { readonly text: string; readonly pieces: readonly (Span & Whereabouts)[] };

export type File = {
  /** A file inside another is `outer.zip > inner.pdf`. */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly mediaType?: string;
};

export type Extracted = { readonly name: string } & (
  | { readonly content: FileText }
  | { readonly reason: string /** It is a picture inside another file. */; readonly embeddedPicture?: boolean }
);

/** What a reader makes of a file. The files in it are read in their turn. */
export type Reading = { readonly content?: FileText; readonly inside?: Iterable<Inner> | AsyncIterable<Inner> };
export type Inner = File | Extracted;

export const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 64 * MIB;

/** A file cannot be read, for the reason in the message, which completes "not scanned:". */
export class Unreadable extends Error {}
