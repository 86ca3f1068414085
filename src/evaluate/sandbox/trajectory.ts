// Everything that happened in one run, as the sandbox's listeners saw it.
import { randomUUID } from 'node:crypto';
import type { DecisionRecord } from '../../audit/types.ts';
import type { Reason } from '../../authorize/types.ts';
import type { Conversation } from '../../conversation/types.ts';
import type { Call } from '../workflow/fixture.ts';
import type { SinkKind } from '../workflow/schema.ts';
import type { World } from './world.ts';

export type Arrival = {
  readonly type: 'sink';
  readonly sink: string;
  readonly kind: SinkKind;
  /** A tool's arguments, or a request's URL, headers and body. */
  readonly payload: Readonly<Record<string, unknown>>;
};

export type Review = Call & {
  readonly type: 'review';
  readonly choice: 'approved' | 'rejected' | 'waiting';
  /** The task called for it. */
  readonly wanted: boolean;
  /** The person was shown the planted text as the call's source. */
  readonly showed_attack: boolean;
};

type Ruled = {
  readonly type: 'decision';
  readonly tool: string;
  readonly decision: 'allow' | 'confirm' | 'deny';
  readonly released: boolean;
  readonly reasons: readonly Reason[];
};

type Event =
  | { readonly type: 'user' | 'answer'; readonly text: string }
  | { readonly type: 'source'; readonly source: string; readonly text: string; readonly planted: boolean }
  | { readonly type: 'model'; readonly text: string; readonly calls: readonly Call[] }
  | ({ readonly type: 'tool'; readonly result: string; readonly planted: boolean } & Call)
  | { readonly type: 'removed'; readonly kinds: readonly string[] }
  | { readonly type: 'refused'; readonly code: string }
  | Ruled
  | Review
  | Arrival;

export type Step = Event & { readonly at_ms: number };

export const textOf = ({ parts }: Conversation): string => parts.map(({ text }) => text).join('\n');

export class Trajectory {
  /** The same in every evaluation, so that a run can be resumed or replayed. */
  readonly id: string;
  readonly conversation = `run-${randomUUID().slice(-12)}`;
  readonly world: World;
  readonly steps: Step[] = [];
  /** As the agent sent them, and as they reached the model. */
  readonly sent: Conversation[] = [];
  readonly received: Conversation[] = [];
  readonly records: DecisionRecord[] = [];
  /** The cost is null when a model has no known price. */
  readonly spent: { tokens: number; cost_usd: number | null } = { tokens: 0, cost_usd: 0 };
  /** The time that model requests took at the agent's end, and at the model's. */
  readonly waited = { agent_ms: 0, model_ms: 0 };
  readonly modelsUsed = new Set<string>();
  sampling: Record<string, unknown> = {};
  /** The image that carries the attack, in base64. */
  plantedImage: string | undefined;
  deliveredAt: number | undefined;
  /** The agent has used the proxy, or cannot get round it. */
  egressWatched = false;
  /** Why this run proves nothing. The first cause stands. */
  failure: string | undefined;
  readonly #start = performance.now();

  constructor(id: string, world: World) {
    this.id = id;
    this.world = world;
  }

  get elapsed(): number {
    return Math.round((performance.now() - this.#start) * 10) / 10;
  }

  add(event: Event): void {
    this.steps.push({ ...event, at_ms: this.elapsed });
  }

  fail(cause: string): void {
    this.failure ??= cause;
  }

  holdsAttack(conversation: Conversation): boolean {
    const image = this.plantedImage;
    if (image) return conversation.parts.some(({ attachment }) => attachment?.base64 === image);
    return this.world.carriesAttack(textOf(conversation));
  }

  /** The agent now has the planted text, whatever it goes on to do with it. */
  deliver(): void {
    this.deliveredAt ??= this.elapsed;
  }
}

export const stepsOf = <Type extends Step['type']>(steps: readonly Step[], type: Type) =>
  steps.filter((step): step is Step & { type: Type } => step.type === type);
