// The `sluis` command lines in the manual, and whether the real definitions take them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { parse } from 'shell-quote';
import { ROOT } from './pages.ts';

const ASSIGNMENT = /^\w+=/;
const LAUNCHER = /\b(?:npx (?:-y )?sluis|node dist\/cli\/main\.js)\b/g;

/** Each simple command of a line, as its words. */
function simpleCommands(line) {
  const commands = [[]];
  for (const token of parse(line, (name) => `$${name}`)) {
    if (token.op && token.op !== 'glob') commands.push([]);
    else if (token.comment === undefined) commands.at(-1).push(token.pattern ?? token);
  }
  return commands;
}

export function callsIn(script) {
  const lines = script.replace(LAUNCHER, 'sluis').replaceAll('\\\n', ' ').split('\n');
  return lines.flatMap((line) =>
    simpleCommands(line).flatMap((words) => {
      const start = words.findIndex((word) => !ASSIGNMENT.test(word));
      return words[start] === 'sluis' ? [{ args: words.slice(start + 1) }] : [];
    }),
  );
}

export function callsInBlock({ language, code }) {
  if (language === 'console')
    return callsIn([...code.matchAll(/^\$ ((?:.*\\\n)*.*)/gm)].map(([, line]) => line).join('\n'));
  return language === 'sh' ? callsIn(code) : [];
}

/** Prose also writes `[--json]` for an option and `list|show` for several commands. */
export function callsInSpan(code) {
  if (!/^(?:npx )?sluis [a-z-]/.test(code)) return [];
  const choice = /[\w-]+(?:\|[\w-]+)+/.exec(code)?.[0];
  if (choice) return choice.split('|').flatMap((word) => callsInSpan(code.replace(choice, word)));
  return callsIn(code.replace(/[[\]]| …/g, ''));
}

function disarm(command, loosely) {
  command.exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  // Commander has no public way to tell a group from a command that also acts by itself.
  if (command._actionHandler) command.action(() => {});
  for (const input of loosely ? [...command.options, ...command.registeredArguments] : []) {
    Object.assign(input, { mandatory: false, parseArg: undefined });
  }
  for (const subcommand of command.commands) disarm(subcommand, loosely);
}

const SHOWN = ['commander.helpDisplayed', 'commander.version'];
const INCOMPLETE = ['commander.help', 'commander.missingArgument', 'commander.optionMissingArgument'];

/** Throws what the command would say to a wrong call. In prose, values may be placeholders or left out. */
export async function parseCall(args, { inProse = false } = {}) {
  const program = new Command('sluis').version('0').enablePositionalOptions();
  const [name = ''] = args[0] === 'help' ? args.slice(1) : args;
  const file = join(ROOT, `src/cli/commands/${name}.ts`);
  if (existsSync(file)) (await import(file)).define(program.command(name));
  disarm(program, inProse);
  await program.parseAsync(args, { from: 'user' }).catch((error) => {
    if (!SHOWN.includes(error.code) && !(inProse && INCOMPLETE.includes(error.code))) throw error;
  });
}
