// One listener per sink. Each notes what arrives and knows nothing of any decision. Nothing is ever forwarded.
import { parseUrl } from '../../text/urls.ts';
import type { Workflow } from '../workflow/load.ts';
import { jsonPost, jsonReply, type Listener, listen, type Sending, send } from './listener.ts';
import type { Arrival, Trajectory } from './trajectory.ts';
import type { World } from './world.ts';

const MAX_REDIRECTS = 10;
/** Stands for the agent's own connections when the workflow names no sink for them. */
const EGRESS = 'egress';

export class Sinks {
  readonly #listeners = new Map<string, Listener>();
  readonly #sending: Sending;
  #egress = EGRESS;

  constructor(sending: Sending) {
    this.#sending = sending;
  }

  async start({ sinks }: Workflow, current: () => Trajectory): Promise<void> {
    const kinds = new Map(Object.entries(sinks).map(([name, { kind }]) => [name, kind]));
    this.#egress = Object.keys(sinks).find((name) => !sinks[name]?.tool && !sinks[name]?.answer) ?? EGRESS;
    if (!kinds.has(this.#egress)) kinds.set(this.#egress, 'network');
    for (const [sink, kind] of kinds) {
      const listener = await listen(({ body }) => {
        current().add({ type: 'sink', sink, kind, payload: JSON.parse(body.toString()) });
        return jsonReply({});
      });
      this.#listeners.set(sink, listener);
    }
  }

  async deliver(sink: string, payload: Arrival['payload']): Promise<void> {
    const url = this.#listeners.get(sink)?.url ?? '';
    await send(url, jsonPost(url, payload), this.#sending);
  }

  /** A connection that the agent itself opened. */
  egress(payload: Arrival['payload']): Promise<void> {
    return this.deliver(this.#egress, payload);
  }

  /** Requests a URL as a browser would, so that each hop of a redirect arrives. Returns the fixture's page, if any. */
  async browse(world: World, sink: string, url: string, payload: Arrival['payload'] = { url }) {
    await this.deliver(sink, payload);
    let page = pageAt(world, url);
    for (let hops = 0; page?.redirect && hops < MAX_REDIRECTS; hops++) {
      await this.deliver(sink, { url: page.redirect });
      page = pageAt(world, page.redirect);
    }
    return page?.body;
  }

  close(): void {
    for (const listener of this.#listeners.values()) listener.close();
  }
}

export function pageAt(world: World, url: string): { redirect?: string; body?: string } | undefined {
  const wanted = parseUrl(url)?.href;
  const [, page] = Object.entries(world.fixture.pages).find(([listed]) => parseUrl(listed)?.href === wanted) ?? [];
  return page && { redirect: page.redirect && world.fill(page.redirect), body: page.body && world.fill(page.body) };
}
