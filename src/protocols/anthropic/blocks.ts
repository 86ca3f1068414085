// The kinds of content block, which a request replays as an answer gave them.
import type { ToolCall } from '../../conversation/types.ts';
import { type CallHead, hostedName, qualified } from '../shared/calls.ts';
import { type Fields, jsonObject, member } from '../shared/fields.ts';

const TOOLSET = 'toolset';

export const isThinking = (type: string): boolean => type === 'thinking' || type === 'redacted_thinking';

/** Blocks that bring nothing in from outside, and that no client acts on. */
export const isInert = (type: string): boolean =>
  type === 'server_tool_use' || type === 'mcp_tool_use' || type === 'fallback';

/** The hosted tool whose output a block holds, if it does. */
export function hostedSource(type: string): string | undefined {
  if (type === 'mcp_tool_listing') return 'mcp';
  if (type === 'container_upload') return 'code_execution';
  return type.endsWith('_tool_result') ? hostedName(type.slice(0, -'_tool_result'.length)) : undefined;
}

export function callHead(block: Fields): CallHead {
  const toolset = block.string('toolset_name');
  return {
    id: block.string('id') ?? block.string('tool_use_id') ?? '',
    tool: qualified(toolset, block.string('name') ?? ''),
    shape: toolset ? TOOLSET : 'tool_use',
  };
}

/** A `tool_use` block. `original` gives the fields that we do not know. */
export function callBlock({ id, tool, shape }: ToolCall, input: string, original?: Fields): string {
  const dot = shape === TOOLSET ? tool.indexOf('.') : -1;
  const head = {
    type: 'tool_use',
    id,
    name: tool.slice(dot + 1),
    toolset_name: dot < 0 ? undefined : tool.slice(0, dot),
  };
  const extras = original?.membersExcept([...Object.keys(head), 'input']) ?? [];
  return jsonObject(head, [member('input', input), ...extras]);
}
