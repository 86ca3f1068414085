// Notices when a bundle denies or holds far more of its latest calls than the replayed traffic had.
import type { DecisionRecord, RecordedCall } from '../audit/types.ts';
import { decide } from '../authorize/policy/decide.ts';
import { percent } from '../evaluate/report/words.ts';
import type { Finding, Watched } from './monitors.ts';
import { judgedIn } from './traffic.ts';

const WINDOW = 100;
const MIN_STOPPED = 10;
const MIN_RISE = 0.1;
const MIN_PEOPLE = 5;

const MONITORS = {
  deny: { monitor: 'denials', fate: 'denied' },
  confirm: { monitor: 'confirmations', fate: 'held for approval' },
} as const;

type Seen = {
  readonly kind: RecordedCall['decision']['kind'];
  /** Who made the call, if the bundle alone is to blame for stopping it. */
  readonly hindered?: string;
};

/** Ten points above the usual share, and three standard deviations more, so that a small window does not cry wolf. */
const isJump = (stopped: number, calls: number, usual: number): boolean =>
  stopped >= MIN_STOPPED && stopped / calls >= usual + MIN_RISE + 3 * Math.sqrt((usual * (1 - usual)) / calls);

/** With an outsider's text in the context, a stricter bundle is doing its job, and must not be rolled back for it. */
const isHonest = ({ facts }: RecordedCall): boolean =>
  facts.exposure === 'none' && facts.scan.result === 'clean' && facts.key.user_trust === 'authenticated';

export class Jumps {
  readonly #latest: Seen[] = [];

  findings(record: DecisionRecord, watched: Watched): Finding[] {
    return judgedIn(record).flatMap((call) => {
      const { kind } = call.decision;
      const isOwn = kind !== 'allow' && isHonest(call) && decide(watched.knownGood, call.facts).kind === 'allow';
      const person = `${record.tenant} ${record.user ?? record.conversation}`;
      if (this.#latest.push({ kind, hindered: isOwn ? person : undefined }) > WINDOW) this.#latest.shift();
      return kind === 'allow' ? [] : this.#jump(kind, watched.release.baseline[kind]);
    });
  }

  #jump(kind: keyof typeof MONITORS, usual: number): Finding[] {
    const { monitor, fate } = MONITORS[kind];
    const calls = this.#latest.length;
    const stopped = this.#latest.filter((seen) => seen.kind === kind);
    if (!isJump(stopped.length, calls, usual)) return [];
    const summary = `${stopped.length} of the latest ${calls} calls were ${fate}, against ${percent(usual)} before.`;
    const hindered = stopped.flatMap((seen) => seen.hindered ?? []);
    if (!isJump(hindered.length, calls, 0) || new Set(hindered).size < MIN_PEOPLE)
      return [{ monitor, cause: 'jump', summary }];
    const blame = `${hindered.length} had no untrusted text, and the known-good policy allows them.`;
    return [{ monitor, cause: 'honest_work', summary: `${summary} ${blame}`, conclusive: true }];
  }
}
