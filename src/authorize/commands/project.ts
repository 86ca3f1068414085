import { type ContextItem, memoized } from '../../conversation/items.ts';
import { resolvePath } from './paths.ts';

/** As Claude Code and Codex state it. */
const STATED =
  /^[ -]{0,4}(?:Primary w|W)orking directory: (.{1,500})$|<environment_context>\s{0,9}<cwd>([^<]{1,500})</m;
const TOO_WIDE = /^\/(?:(?:home|users)(?:\/[^/]+)?|root)?$/;

function statedFolder(text: string): string | undefined {
  const match = STATED.exec(text);
  const folder = match?.[1] ?? match?.[2];
  return folder === undefined ? undefined : resolvePath('/', folder.trim());
}

/** The folder that the agent says it works in. The first statement counts, and a tool's result never does. */
export function projectRoot(items: readonly ContextItem[]): string | undefined {
  for (const role of ['system', 'user']) {
    for (const item of items) {
      const folder = item.part.role === role && item.part.kind === 'text' ? memoized(item, statedFolder) : undefined;
      if (folder !== undefined) return TOO_WIDE.test(folder) ? undefined : folder;
    }
  }
  return undefined;
}
