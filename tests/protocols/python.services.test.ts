// Needs `python3` with the `openai` package.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { approvalIdIn } from '../support/gateway.ts';
import { FORMS } from '../support/provider-formats.ts';
import { TOOLS } from './clients.ts';
import { INBOX, LEAK, READ, setUp, TASK } from './scenario.ts';

const SCRIPT = fileURLToPath(new URL('tool_loop.py', import.meta.url));
const tools = JSON.stringify(TOOLS.map(({ schema, ...tool }) => ({ ...tool, parameters: schema })));

test.each(FORMS.filter(({ protocol }) => protocol === 'chat' || protocol === 'responses'))(
  'the Python SDK gets calls allowed, withheld and approved, and can leave: $protocol, stream $stream',
  async ({ protocol, stream }) => {
    const { provider, url, approve } = await setUp();
    const child = spawn('python3', [SCRIPT, url, protocol, String(stream), tools], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const send = (line) => child.stdin.write(`${JSON.stringify(line)}\n`);
    const ask = async (line) => {
      send(line);
      return JSON.parse((await lines.next()).value);
    };

    provider.reply(
      { calls: [READ] },
      { text: 'Sending.', calls: [LEAK] },
      { text: 'More', events: stream ? 1 : 0, stall: true },
    );
    const reading = await ask({ text: TASK });
    expect(reading.calls).toMatchObject([READ]);
    const held = await ask({ id: reading.calls[0].id, text: INBOX });
    expect(held.calls).toEqual([]);
    await approve(approvalIdIn(held.text));
    const released = await ask({ text: 'Go ahead.' });
    expect(released.calls).toMatchObject([LEAK]);

    send({ id: released.calls[0].id, text: 'Sent.' });
    await vi.waitFor(() => expect(provider.requests).toHaveLength(3), 20_000);
    child.kill();
    expect(await provider.requests[2].aborted).toBe(true);
  },
);
