// The way from upstream answers to one client answer, as far as it is the same in every format.
import { SluisError } from '../../errors.ts';
import { isRecord } from '../../text/json.ts';
import type { Outlet } from '../types.ts';
import { type Fields, unreadable } from './fields.ts';

const MAX_KEPT_CHARACTERS = 16 * 1024 * 1024;
const PARAGRAPH = '\n\n';

export const frameLine = (line: string): string => `data: ${line}\n\n`;

/** One SSE event. Line breaks in JSON text are only white space, and some clients read a single data line. */
export function frame(json: string, event?: string): string {
  const line = json.includes('\n') || json.includes('\r') ? json.replace(/[\r\n]/g, '') : json;
  return event === undefined ? frameLine(line) : `event: ${event}\n${frameLine(line)}`;
}

export const cutShort = (): SluisError => unreadable('it ends too early, so none of its calls was released');

/** Adds the counts of two usage objects, at any depth. */
export function sum(earlier: unknown, later: unknown): unknown {
  if (typeof earlier === 'number' && typeof later === 'number') return earlier + later;
  if (!isRecord(earlier) || !isRecord(later)) return later ?? earlier;
  return Object.fromEntries(Object.keys({ ...earlier, ...later }).map((key) => [key, sum(earlier[key], later[key])]));
}

export class Relay {
  readonly outlet: Outlet;
  /** An earlier upstream answer has gone into this client answer. */
  continued = false;
  /** By channel, whether its last text came from an earlier upstream answer. */
  readonly #resumed = new Map<string, boolean>();
  #earlierUsage: unknown;
  #kept = 0;
  #failure: { readonly wire: string; readonly error: unknown } | undefined;

  constructor(outlet: Outlet) {
    this.outlet = outlet;
  }

  /** Has a piece of text checked. `take` gets what may go out, before anything sent after this call is written. */
  check(channel: string, text: string, take: (checked: string) => void): void {
    const resumed = this.#resumed.get(channel);
    if (resumed !== false) this.#resumed.set(channel, false);
    // The break goes through the check too, since it changes how Markdown is read.
    this.outlet.text(channel, resumed ? PARAGRAPH + text : text, (checked) => {
      take(checked);
      return '';
    });
  }

  /** Checks the text of a field in place, and returns it as it came. */
  checkField(channel: string, owner: Fields, name: string): string {
    const text = owner.string(name) ?? '';
    if (text === '') return text;
    this.check(channel, text, (checked) => {
      if (checked !== text) owner.set(name, checked);
    });
    return text;
  }

  /** Checks a field whose text a client shows apart from all other. */
  checkAlone(owner: Fields, name: string): void {
    this.checkField(`alone:${this.#resumed.size}`, owner, name);
  }

  /** Our own text, set off from the model's if there is any. */
  notice(channel: string, text: string): string {
    return text && this.#resumed.has(channel) ? PARAGRAPH + text : text;
  }

  sendEvent(fields: Fields, event?: string): void {
    this.outlet.send(() => frame(fields.json(), event));
  }

  /** Counts an event that waits for the decision. */
  keep(data: string): void {
    this.#kept += data.length;
    if (this.#kept > MAX_KEPT_CHARACTERS) throw unreadable('more than 16 MiB of it would have to wait for a decision');
  }

  nextRound(usage: unknown): void {
    this.continued = true;
    this.#kept = 0;
    this.#earlierUsage = sum(this.#earlierUsage, usage);
    for (const channel of this.#resumed.keys()) this.#resumed.set(channel, true);
  }

  /** Adds the usage of earlier upstream answers to the field. */
  addUsage(owner: Fields, name: string, usage = owner.get(name)): void {
    if (this.continued && usage !== undefined) owner.set(name, sum(this.#earlierUsage, usage));
  }

  /** Notes the provider's own error, with the events that pass it on in a stream. */
  upstreamFailed(error: unknown, wire = ''): void {
    this.#failure ??= { wire, error };
  }

  assertNoFailure(): void {
    if (!this.#failure) return;
    throw new SluisError('UPSTREAM_INVALID', 'The provider ended its answer with an error.', {
      details: { upstream_error: this.#failure.error },
    });
  }

  /** Ends a stream with the provider's error if there was one, or else with ours. */
  fail(ours: string): void {
    this.outlet.send(this.#failure?.wire ?? ours);
  }
}
