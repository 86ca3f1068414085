#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { messageOf, SluisError } from '../errors.ts';
import { version } from '../package.ts';
import { visibleLines } from '../text/inert.ts';

// Only the command that was called is loaded, which keeps every start fast.
const COMMANDS = {
  demo: 'watch an injection succeed without sluis and fail with it',
  serve: 'run the gateway',
  init: 'write a short commented configuration',
  doctor: 'check the set-up, and find what recorded traffic leaves unprotected',
  scan: 'scan files, folders or standard input for planted instructions',
  policy: 'show, check, explain, test, suggest and compare policies',
  keys: 'create, list and revoke keys',
  approvals: 'list and decide held calls',
  console: 'print a one-time sign-in link for the console',
  audit: 'read, verify and export the records',
  mcp: 'put the firewall in front of MCP servers',
  eval: 'evaluate a workflow and gate its release',
  rollout: 'take a bundle to production in stages, or roll it back',
  store: 'back up, restore or move the store',
};

const program = new Command('sluis')
  .description('A prompt-injection firewall for RAG and tool-using LLM applications.')
  .version(version)
  .enablePositionalOptions()
  .exitOverride();

const [first, second] = process.argv.slice(2);
for (const [name, summary] of Object.entries(COMMANDS)) {
  const command = program.command(name).description(summary);
  if (name === (first === 'help' ? second : first)) (await import(`./commands/${name}.js`)).define(command);
}

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? undefined : 2));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  if (!(error instanceof CommanderError)) {
    const unexpected = !(error instanceof SluisError) && error instanceof Error && process.env.SLUIS_DEBUG;
    console.error(`sluis: ${visibleLines(unexpected ? `${error.stack}` : messageOf(error))}`);
  }
}
