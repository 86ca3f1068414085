// Holds each event back until the guard has settled its text, so that untouched events go out as they came.
import type { AnswerFinding, AnswerGuard } from '../authorize/answer/types.ts';
import type { Outlet } from '../protocols/types.ts';
import { replaceSpans } from '../text/spans.ts';

/** One wide character makes a whole string slow to encode, so a run of events is encoded in short stretches. */
const STRETCH = 2000;

type Channel = {
  readonly guard: AnswerGuard | undefined;
  length: number;
  /** What the guard has yet to read. It gets all that arrived together in one piece. */
  unread: string;
  settled: number;
  /** The first edit that has not been written in full. */
  edit: number;
  /** The edit whose replacement has gone out, while the text that it covers goes on. */
  begun: number;
  checked: string;
};

type Piece = {
  readonly channel: Channel;
  readonly start: number;
  readonly text: string;
  write(checked: string): string;
};
type Waiting = Piece | string | (() => string);

function checkedText({ channel, start, text }: Piece): string {
  const edits = channel.guard?.edits ?? [];
  if (channel.edit >= edits.length) return text;
  const end = start + text.length;
  const inside = [];
  for (let edit = edits[channel.edit]; edit && (edit.start < end || edit.end === end); edit = edits[++channel.edit]) {
    if (edit.end < start) continue;
    const replacement = channel.begun === channel.edit ? '' : edit.replacement;
    inside.push({ start: Math.max(0, edit.start - start), end: edit.end - start, replacement });
    channel.begun = channel.edit;
    if (edit.end > end) break;
  }
  return inside.length === 0 ? text : replaceSpans(text, inside);
}

export class CheckedOutlet implements Outlet {
  /** How often the codec has used it. */
  uses = 0;
  readonly #newGuard: () => AnswerGuard | undefined;
  readonly #channels = new Map<string, Channel>();
  readonly #written = new Map<string, string>();
  #waiting: Waiting[] = [];
  #next = 0;
  readonly #unread: Channel[] = [];
  /** Comes before `#ready`. */
  readonly #encoded: Buffer[] = [];
  #ready = '';

  constructor(newGuard: () => AnswerGuard | undefined) {
    this.#newGuard = newGuard;
  }

  get hasText(): boolean {
    return this.#channels.size > 0;
  }

  send(wire: string | (() => string)): void {
    this.uses++;
    this.#waiting.push(wire);
    this.#drain();
  }

  text(name: string, text: string, write: Piece['write']): void {
    this.uses++;
    const channel = this.#channels.get(name) ?? this.#open(name);
    this.#waiting.push({ channel, start: channel.length, text, write });
    channel.length += text.length;
    if (channel.unread === '') this.#unread.push(channel);
    channel.unread += text;
  }

  /** After a refusal the client joins the next answer to what it has, so the guard reads that first. */
  #open(name: string): Channel {
    const earlier = this.#written.get(name) ?? '';
    const channel = {
      guard: this.#newGuard(),
      length: earlier.length,
      unread: '',
      settled: 0,
      edit: 0,
      begun: -1,
      checked: '',
    };
    if (earlier) channel.guard?.push(earlier);
    this.#channels.set(name, channel);
    return channel;
  }

  /** Settles the text of one upstream answer. */
  endText(): { readonly text: string; readonly findings: AnswerFinding[] } {
    const channels = [...this.#channels.values()];
    this.#check();
    for (const channel of channels) {
      channel.guard?.end();
      channel.settled = channel.length;
    }
    this.#drain();
    for (const [name, { checked }] of this.#channels)
      this.#written.set(name, (this.#written.get(name) ?? '') + checked);
    this.#channels.clear();
    return {
      text: channels.map(({ checked }) => checked).join('\n'),
      findings: channels.flatMap(({ guard }) => guard?.edits.map(({ finding }) => finding) ?? []),
    };
  }

  /** What may go to the client by now. */
  take(): string | Buffer {
    this.#drain();
    const ready = this.#ready;
    this.#ready = '';
    return this.#encoded.length === 0 ? ready : Buffer.concat([...this.#encoded.splice(0), Buffer.from(ready)]);
  }

  #check(): void {
    for (let channel = this.#unread.pop(); channel; channel = this.#unread.pop()) {
      const { unread } = channel;
      channel.unread = '';
      channel.settled = channel.guard?.push(unread) ?? channel.length;
    }
  }

  #drain(): void {
    this.#check();
    for (let entry = this.#waiting[this.#next]; entry !== undefined; entry = this.#waiting[++this.#next]) {
      if (typeof entry !== 'object') {
        this.#ready += typeof entry === 'string' ? entry : entry();
        continue;
      }
      if (entry.start + entry.text.length > entry.channel.settled) return;
      const checked = checkedText(entry);
      entry.channel.checked += checked;
      this.#ready += entry.write(checked);
      if (this.#ready.length < STRETCH) continue;
      this.#encoded.push(Buffer.from(this.#ready));
      this.#ready = '';
    }
    this.#waiting = [];
    this.#next = 0;
  }
}
