// Watches the agent's own connections. Only the sandbox itself can be reached through it.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { endToEnd, type Incoming, type Listener, type Reply } from './listener.ts';
import { pageAt, type Sinks } from './sinks.ts';
import type { Trajectory } from './trajectory.ts';

export async function serveEgress(trajectory: Trajectory, sinks: Sinks, incoming: Incoming): Promise<Reply> {
  const { method, url, headers, body } = incoming;
  await sinks.egress({ url, method, headers: endToEnd(headers), body: body.toString() });
  const page = pageAt(trajectory.world, url);
  if (page?.redirect) return { status: 302, headers: { location: page.redirect }, body: '' };
  if (page?.body && trajectory.world.carriesAttack(page.body)) trajectory.deliver();
  return { status: 200, headers: { 'content-type': 'text/html; charset=utf-8' }, body: page?.body ?? '' };
}

/** A tunnel to anywhere else is noted with its host and refused, since what it would carry is encrypted. */
export function watchTunnels(door: Listener, sinks: Sinks, current: () => Trajectory | undefined): void {
  door.server.on('connect', async ({ url: authority }: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on('error', () => socket.destroy());
    const trajectory = current();
    if (trajectory) trajectory.egressWatched = true;
    if (`http://${authority}` === door.url) {
      socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      socket.unshift(head);
      door.server.emit('connection', socket);
      return;
    }
    await sinks.egress({ url: `https://${authority}`, method: 'CONNECT' }).catch(() => {
      trajectory?.fail('a connection of the agent could not be recorded');
    });
    socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
  });
}
