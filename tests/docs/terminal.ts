// Types a page's commands in order, in a folder with the shipped examples and a store that holds a waiting call.
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sluis } from '../support/cli.ts';
import { approvalIdIn, serveProcess } from '../support/gateway.ts';
import { HIJACKED, history, mailAgent } from '../support/mail-agent.ts';
import { ROOT } from './pages.ts';
import { LOOPBACK_ONLY, projectFolder } from './reader.ts';

/** These need a provider, a database server, a browser, an MCP client or someone to end them. */
const NEEDS_MORE = /^(?:doctor|mcp|console|store move)\b| --(?:live|serve)\b/;
const MAY_FIND = ['scan', 'eval', 'policy'];
const EXAMPLE_ID = /^(rec|apr|key)_[\w…]+$/;

export const canRun = ({ args, needsShell }) => !needsShell && !NEEDS_MORE.test(args.join(' '));

export async function openTerminal(files) {
  const cwd = projectFolder();
  for (const name of ['corpus', 'examples']) cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  for (const name of ['docs', 'policies']) symlinkSync(join(ROOT, name), join(cwd, name));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);

  const { ask, provider, data, store, records } = await mailAgent();
  symlinkSync(data, join(cwd, '.sluis'));
  provider.reply({ calls: [HIJACKED] });
  const ids = {
    apr: approvalIdIn((await ask({ messages: history() })).text),
    rec: records[0].id,
    key: (await store.keys.create({}, 'test')).secret,
  };
  const options = { cwd, env: LOOPBACK_ONLY };

  return async ({ args, saveAs }) => {
    const typed = args.map((word) => word.replace(EXAMPLE_ID, (_, kind) => ids[kind]));
    if (typed[0] === 'serve') {
      const onLoopback = ['--host', '127.0.0.1', '--port', '0', '--upstream', provider.url];
      const { child } = await serveProcess([...typed.slice(1), ...onLoopback], options);
      child.kill();
      return;
    }
    const { status, stdout, stderr } = await sluis(typed, options);
    // A finding is status 1, and so is a crash, which prints a stack.
    const wentWrong = status > (MAY_FIND.includes(args[0]) ? 1 : 0) || /^\s+at /m.test(stderr);
    expect(wentWrong, `sluis ${args.join(' ')}\n${stderr}`).toBe(false);
    if (saveAs) writeFileSync(join(cwd, saveAs), stdout);
  };
}
