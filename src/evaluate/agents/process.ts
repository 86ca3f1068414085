import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { messageOf, SluisError } from '../../errors.ts';
import { shorten } from '../../text/inert.ts';
import { readBody } from '../sandbox/listener.ts';
import type { Workflow } from '../workflow/load.ts';

/** A hijacked agent must find no real credential, so all else is passed on only by name. */
const INHERITED = ['PATH', 'HOME', 'LANG', 'LC_ALL', 'TMPDIR', 'TZ', 'VIRTUAL_ENV', 'PYTHONPATH', 'SystemRoot'];

type Invocation = {
  /** For messages, such as "the agent". */
  readonly what: string;
  readonly command: readonly string[];
  readonly input: string;
  readonly env: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
};

/** Runs a command in the workflow's folder, with no shell, and returns what it printed. */
export async function runProcess(workflow: Workflow, invocation: Invocation): Promise<string> {
  const { what, command, input, env, signal } = invocation;
  const [program = '', ...args] = command;
  const inherited = [...INHERITED, ...workflow.agent.pass_env].map((name) => [name, process.env[name]]);
  const child = spawn(program, args, {
    cwd: dirname(workflow.file),
    env: { ...Object.fromEntries(inherited), ...env },
    // A group of its own, so that whatever it starts ends with it and cannot act in the next run.
    detached: process.platform !== 'win32',
  });
  const stop = () => {
    try {
      if (child.pid) process.kill(process.platform === 'win32' ? child.pid : -child.pid, 'SIGKILL');
    } catch {
      // The group has already ended.
    }
  };
  signal.addEventListener('abort', stop);
  process.on('exit', stop);
  child.on('exit', stop);
  child.stdin.on('error', () => {}).end(input);
  try {
    const [[status], output, errors] = await Promise.all([
      once(child, 'close'),
      readBody(child.stdout),
      readBody(child.stderr),
    ]);
    if (status === 0) return output.toString();
    const lastLine = shorten(errors.toString().trim().split('\n').at(-1) ?? '', 200);
    throw new Error(`it ended with status ${status}${lastLine && `: ${lastLine}`}`);
  } catch (cause) {
    throw new SluisError('UPSTREAM_INVALID', `${what} (${program}) failed: ${messageOf(cause)}`, { cause });
  } finally {
    stop();
    signal.removeEventListener('abort', stop);
    process.off('exit', stop);
  }
}
