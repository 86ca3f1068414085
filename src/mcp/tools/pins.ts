// What each server's definitions were when they were first seen or last reviewed.
import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { SluisError } from '../../errors.ts';
import type { Store } from '../../store/open.ts';

const KIND = 'mcp_pins';

type Definition = { readonly hash: string; readonly definition: unknown };

export type Pin = Definition & {
  /** It is offered under its server's name, since another tool has its own. */
  readonly renamed?: boolean;
};

/** All but `added` keep a tool from the client. A tool that was added later counts as untrusted text. */
export type Review = Definition & {
  readonly reason: 'changed' | 'shadows' | 'flagged' | 'added';
  readonly detail: string;
  readonly renamed?: boolean;
};

export type ServerPins = { readonly pins: Map<string, Pin>; readonly reviews: Map<string, Review> };
type Stored = { readonly pins: [string, Pin][]; readonly reviews: [string, Review][] };

export type OpenReview = Review & {
  readonly id: string;
  readonly tenant: string;
  readonly server: string;
  readonly tool: string;
  readonly pinned: unknown;
};

/** Of the whole definition, whatever the order of its keys. */
export const pinOf = (definition: unknown): Definition => ({
  hash: hash('sha256', canonicalize(definition) ?? ''),
  definition,
});

/** It names one exact definition, so a server cannot swap it between a look and the acceptance. */
export const reviewId = (tenant: string, server: string, { hash: content }: Definition): string =>
  `pin_${hash('sha256', JSON.stringify([tenant, server, content])).slice(0, 24)}`;

export async function readPins(
  store: Store,
  tenant: string,
  server: string,
): Promise<ServerPins & { version: number }> {
  const found = await store.documents.get<Stored>({ tenant, kind: KIND, id: server });
  return { pins: new Map(found?.value.pins), reviews: new Map(found?.value.reviews), version: found?.version ?? 0 };
}

type Deed = { readonly actor: string; readonly action: string; readonly details: Record<string, string | number> };

/** False when another process wrote first. */
export async function writePins(
  store: Store,
  { tenant, server }: { tenant: string; server: string },
  { pins, reviews, version }: ServerPins & { version: number },
  deed: Deed,
): Promise<boolean> {
  const value: Stored = { pins: [...pins], reviews: [...reviews] };
  const action = { tenant, subject: server, ...deed };
  return (await store.documents.put({ tenant, kind: KIND, id: server }, value, { version, action })) !== undefined;
}

export async function openReviews(store: Store): Promise<OpenReview[]> {
  const found: OpenReview[] = [];
  let cursor: string | undefined;
  do {
    const page = await store.documents.list<Stored>(KIND, { cursor });
    for (const { tenant, id: server, value } of page.items) {
      const pins = new Map(value.pins);
      for (const [tool, review] of value.reviews) {
        const pinned = pins.get(tool)?.definition ?? null;
        found.push({ id: reviewId(tenant, server, review), tenant, server, tool, pinned, ...review });
      }
    }
    cursor = page.next ?? undefined;
  } while (cursor);
  return found;
}

export async function findReview(store: Store, id: string): Promise<OpenReview> {
  const review = (await openReviews(store)).find((other) => other.id === id);
  if (review) return review;
  throw new SluisError(
    'NOT_FOUND',
    'No definition with this id waits for review. `sluis mcp pins` lists those that do.',
  );
}

export async function acceptReview(store: Store, id: string, actor: string): Promise<OpenReview> {
  const review = await findReview(store, id);
  const { tenant, server, tool, hash: content, definition, renamed } = review;
  const state = await readPins(store, tenant, server);
  state.pins.set(tool, { hash: content, definition, renamed });
  state.reviews.delete(tool);
  const deed = { actor, action: 'mcp.accept', details: { tool, hash: content, reason: review.reason } };
  return (await writePins(store, review, state, deed)) ? review : acceptReview(store, id, actor);
}
