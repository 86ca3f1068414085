import { freeTextCall, jsonCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';

const MAX_SCRIPT_LENGTH = 512 * 1024;
const MAX_CALLS = 64;

/** Codex's tool whose input is JavaScript that calls its other tools. */
export const isScript = ({ tool, freeText }: ToolCall): boolean =>
  freeText === true && (tool === 'exec' || tool === 'functions.exec');

/** The calls inside a script, to be judged one by one. Undefined for any other call, and if a call is computed. */
export async function scriptCalls(call: ToolCall): Promise<ToolCall[] | undefined> {
  if (!isScript(call) || call.raw.length > MAX_SCRIPT_LENGTH) return undefined;
  const { literalCalls } = await import('./javascript.ts');
  const literals = literalCalls(call.raw);
  // Without a call there is no telling JavaScript from a command line for another agent's `exec`, such as `reboot`.
  const isJavaScript = literals && (literals.length > 0 || /^\s*text\(|\bALL_TOOLS\.\w+\(/.test(call.raw));
  if (!isJavaScript || literals.length > MAX_CALLS) return undefined;
  const calls = literals.map(({ tool, input }) => {
    const head = { id: call.id, tool, shape: call.shape };
    return typeof input === 'string' ? freeTextCall(head, input) : jsonCall(head, JSON.stringify(input));
  });
  return calls.some(({ malformed }) => malformed !== undefined) ? undefined : calls;
}
