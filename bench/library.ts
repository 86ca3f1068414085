// inspect() and authorize() of a consequential call, on a new conversation and on one that was seen a step before.
import { createFirewall } from '#dist/index.js';
import { conversation, KB, SEND, step, text, tools } from './support/inputs.ts';
import { medianMs, memoryMb, printTable } from './support/measure.ts';

const firewall = createFirewall();
const offered = tools();

async function decide(messages) {
  const inspection = await firewall.inspect({ messages, tools: offered });
  const { kind, notice } = await firewall.authorize(inspection, { name: SEND.tool, arguments: SEND.args });
  if (kind !== 'allow') throw new Error(notice);
}

const rows = [['conversation', 'new, ms', 'one more step, ms', 'peak MB']];
for (const [size, runs] of [
  [2, 2000],
  [64, 400],
  [640, 40],
  [4000, 8],
]) {
  const seen = conversation(size * KB);
  const cold = await medianMs(runs, () => conversation(size * KB), decide);
  const warm = await medianMs(runs, () => [...seen, ...step(text(2 * KB))], decide);
  rows.push([`${size} KB`, cold, warm, memoryMb(process.pid)]);
}
printTable('Library: a whole decision', rows);
