// Times every door, each in a process of its own. Usage: npm run bench -- [PART [OPTION…]]
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const USUAL = ['gateway', 'arrivals', 'library', 'integrations', 'mcp', 'scanner', 'commands', 'store'];
const PARTS = [...USUAL, 'litellm'];

const [first, ...rest] = process.argv.slice(2);
if (first && !PARTS.includes(first)) {
  console.error(`Name one of ${PARTS.join(', ')}, with its options, or none.`);
  process.exit(2);
}
for (const part of first ? [first] : USUAL) {
  const file = fileURLToPath(new URL(`${part}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, file, ...rest], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
