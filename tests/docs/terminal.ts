// Runs a block of the manual in bash, as a reader would paste it.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { BIN } from '../support/cli.ts';
import { ROOT } from './pages.ts';
import { LOOPBACK_ONLY } from './reader.ts';

/** Lines that start or install another maker's program, or need data that is not here. */
const NOT_RUN = [
  // .ci/run does these, and tests/clients starts Claude Code in this way.
  /^npm ci && npm test\b.*/gm,
  /^npm install tesseract\.js .*/gm,
  /^ANTHROPIC_BASE_URL=\S+ claude$/gm,
  // A scripted model stands in for llama.cpp's.
  /^llama-server .*/gm,
  /^open-webui serve$/gm,
  // These rebuild the shipped models from their training data.
  /^(?:npm ci --prefix \S+ && )?npx tsx scripts\/.*/gm,
];

// A finding or a failed gate is status 1, which is no fault of the example.
const FUNCTIONS = `
  set -euo pipefail
  curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }
  listen() { node "$UNTIL_LISTENING" "$@" --host 127.0.0.1 --port 0 --upstream "$PROVIDER"; }
  start() { listen npm start --prefix "$ROOT" -- --data "$PWD/started"; }
  sluis() {
    case "$1" in
      serve) listen node "$BIN" "$@" ;;
      scan | eval | policy | doctor) node "$BIN" "$@" || [ $? = 1 ] ;;
      *) node "$BIN" "$@" ;;
    esac
  }
`;

export function scriptOf({ language, code }) {
  const typed = language === 'console' ? [...code.matchAll(/^\$ (.*)/gm)].map(([, line]) => line).join('\n') : code;
  return NOT_RUN.reduce((script, line) => script.replace(line, ''), typed)
    .replace('npm ci && npm start', 'start')
    .trim();
}

/** `provider` is the loopback URL that each gateway gets as its upstream. */
export async function paste(script, { cwd, env = {}, provider }) {
  const own = { ROOT, BIN, PROVIDER: provider, UNTIL_LISTENING: fileURLToPath(new URL('listen.mjs', import.meta.url)) };
  const options = { cwd, env: { ...process.env, ...LOOPBACK_ONLY, ...own, ...env }, maxBuffer: 2 ** 26 };
  const { stdout, stderr } = await promisify(execFile)('bash', ['-c', FUNCTIONS + script], options);
  // A crash is status 1 as well, and prints a stack.
  expect(stderr).not.toMatch(/^\s+at /m);
  return stdout;
}
