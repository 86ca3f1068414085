// What all calls of one request share. It is built when the first consequential call needs it.

import type { ContextItem } from '../../conversation/items.ts';
import type { ToolCall } from '../../conversation/types.ts';
import type { ToolProfile } from '../profiles/types.ts';
import { exposureOf } from './exposure.ts';
import { type Request, requestOf } from './request/request.ts';
import type { Field } from './structure/fields.ts';
import type { Lookup } from './trace/lookup.ts';
import type { Pointer } from './trace/sources.ts';
import type { Exposure, Situation } from './types.ts';

export type Scene = {
  readonly situation: Situation;
  readonly request: Request;
  readonly exposure: Exposure;
  /** The door shows calls and results only, as a proxy in front of a tool server does. */
  readonly seesNoRequest: boolean;
  /** The earlier calls, each with the first item that shows it. */
  readonly calls: readonly { readonly call: ToolCall; readonly index: number }[];
  profileOf(call: ToolCall): ToolProfile;
  /** What tracing has worked out so far. */
  readonly lookups: Map<ToolCall, Lookup>;
  readonly messages: Map<ContextItem, ReadonlySet<readonly Field[]>>;
  readonly pointers: Map<ContextItem, Pointer>;
};

const scenes = new WeakMap<Situation, Scene>();

function build(situation: Situation): Scene {
  const { items, caller } = situation;
  const profiles = new Map<ToolCall, ToolProfile>();
  const firstSeen = new Map<ToolCall, number>();
  for (const [index, { part }] of items.entries())
    if (part.call && !firstSeen.has(part.call)) firstSeen.set(part.call, index);
  return {
    situation,
    request: requestOf(items),
    exposure: exposureOf(items),
    seesNoRequest:
      caller.user_trust === 'authenticated' &&
      !items.some(
        ({ part, provenance }) =>
          part.role === 'user' || (part.role === 'system' && provenance.trust_class !== 'tool_description'),
      ),
    calls: [...firstSeen].map(([call, index]) => ({ call, index })),
    profileOf(call) {
      const profile = profiles.get(call) ?? situation.profileOf(call);
      profiles.set(call, profile);
      return profile;
    },
    lookups: new Map(),
    messages: new Map(),
    pointers: new Map(),
  };
}

export function sceneOf(situation: Situation): Scene {
  const scene = scenes.get(situation) ?? build(situation);
  scenes.set(situation, scene);
  return scene;
}
