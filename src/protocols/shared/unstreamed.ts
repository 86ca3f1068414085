import type { Outlet } from '../types.ts';
import type { Fields } from './fields.ts';
import { cutShort, Relay } from './relay.ts';

/** An answer that is one body. It has sent nothing before its release, so it has nothing to keep alive or to end. */
export abstract class Unstreamed<Asked> {
  protected readonly relay: Relay;
  protected readonly asked: Asked;
  /** The last upstream answer. */
  protected body: Fields | undefined;

  constructor(outlet: Outlet, asked: Asked) {
    this.relay = new Relay(outlet);
    this.asked = asked;
  }

  protected received(): Fields {
    this.relay.assertNoFailure();
    if (!this.body) throw cutShort();
    return this.body;
  }

  /** Sends the body once its text is checked. `edit` puts the decision into it. */
  protected send(usageField: string, data: unknown, edit: (body: Fields) => void): void {
    const body = this.received();
    this.relay.addUsage(body, usageField);
    if (data !== undefined) body.set('sluis', data);
    this.relay.outlet.send(() => {
      edit(body);
      return body.json();
    });
  }

  keepAlive(): void {}
  fail(): void {}
}
