// The kinds of item: which are calls for the client, where their arguments stand, and how each is refused.
import { freeTextCall, jsonCall, malformedCall } from '../../conversation/call.ts';
import type { ToolCall } from '../../conversation/types.ts';
import { argumentText, type CallHead, hostedName, newId, qualified } from '../shared/calls.ts';
import { Fields, jsonObject, member } from '../shared/fields.ts';

type Shape = {
  /** Absent where the item names its tool. */
  readonly tool?: string;
  readonly idPrefix: string;
  /** The fields of the output item, other than its id, that tell the model of a refusal. */
  refusal(text: string): object;
} & (
  | { readonly text: string; readonly events: string }
  | { readonly object: string }
  | { readonly fields: readonly string[] }
);

/** A screenshot is the only answer that a computer call takes. */
const BLANK_IMAGE =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const VIDEO = ['video_id', 'file_id', 'start_seconds', 'end_seconds', 'modalities', 'frames', 'compression'];
const APPROVAL = 'mcp_approval_request';
const CUSTOM = 'custom_tool_call';

const FUNCTION: Shape = {
  idPrefix: 'fc_',
  text: 'arguments',
  events: 'function_call_arguments',
  refusal: (output) => ({ output }),
};

const SHAPES = new Map<string, Shape>(
  Object.entries({
    function_call: FUNCTION,
    [CUSTOM]: { ...FUNCTION, idPrefix: 'ctc_', text: 'input', events: 'custom_tool_call_input' },
    local_shell_call: { tool: 'local_shell', idPrefix: 'lsh_', object: 'action', refusal: FUNCTION.refusal },
    shell_call: {
      tool: 'shell',
      idPrefix: 'sh_',
      object: 'action',
      refusal: (stderr) => ({ output: [{ stdout: '', stderr, outcome: { type: 'exit', exit_code: 1 } }] }),
    },
    apply_patch_call: {
      tool: 'apply_patch',
      idPrefix: 'apc_',
      object: 'operation',
      refusal: (output) => ({ status: 'failed', output }),
    },
    computer_call: {
      tool: 'computer',
      idPrefix: 'cu_',
      fields: ['action', 'actions'],
      refusal: () => ({ output: { type: 'computer_screenshot', image_url: BLANK_IMAGE } }),
    },
    tool_search_call: {
      tool: 'tool_search',
      idPrefix: 'tsc_',
      object: 'arguments',
      refusal: () => ({ type: 'tool_search_output', execution: 'client', tools: [] }),
    },
    video_read_call: {
      tool: 'video_read',
      idPrefix: 'vr_',
      fields: VIDEO,
      refusal: (output) => ({ execution: 'client', status: 'completed', output }),
    },
    video_metadata_call: {
      tool: 'video_read',
      idPrefix: 'vm_',
      fields: VIDEO,
      refusal: (output) => ({ execution: 'client', output }),
    },
    [APPROVAL]: {
      idPrefix: 'mcpr_',
      fields: ['name', 'arguments'],
      refusal: (reason) => ({ type: 'mcp_approval_response', approve: false, reason }),
    },
  } satisfies Record<string, Shape>),
);

const HOSTED =
  /^(?:(web_search|file_search|code_interpreter|image_generation|clock|mcp)_(?:call|call_output|list_tools)|(program)_output)$/;

const INERT = new Set([
  'reasoning_deadline',
  'current_time_reminder',
  'compaction_trigger',
  'mcp_approval_response',
  'program',
  'additional_tools',
  'configuration_update',
]);

/** Items that bring nothing in from outside, and that no client acts on. */
export const isInert = (type: string): boolean => INERT.has(type);

/** The hosted tool whose work an item holds, if it does. */
export function hostedSource(type: string, item: Fields): string | undefined {
  if (item.get('execution') === 'server')
    return /^(?:tool_search|video)_/.exec(type) ? type.replace(/_(?:call|output).*/, '') : undefined;
  const [, tool, program] = HOSTED.exec(type) ?? [];
  if (tool === 'mcp') return `mcp.${item.string('server_label')}`;
  return tool ? hostedName(tool) : program;
}

export const isCall = (type: string): boolean => SHAPES.has(type);

const shapeOf = (call: CallHead & Pick<ToolCall, 'freeText'>): [string, Shape] => {
  // A call may have been approved in another protocol, whose names for shapes differ.
  const type = SHAPES.has(call.shape) ? call.shape : call.freeText ? CUSTOM : 'function_call';
  return [type, SHAPES.get(type) ?? FUNCTION];
};

export function callHead(type: string, item: Fields): CallHead {
  if (type === APPROVAL)
    return { id: item.string('id') ?? '', tool: `mcp.${item.string('server_label')}`, shape: type };
  const tool = SHAPES.get(type)?.tool ?? qualified(item.string('namespace'), item.string('name') ?? '');
  return { id: item.string('call_id') ?? item.string('id') ?? '', tool, shape: type };
}

const picked = (fields: Fields, names: readonly string[]): string[] =>
  names.filter((name) => fields.has(name)).map((name) => member(name, fields.raw(name)));

export function argumentsOf(type: string, item: Fields): string {
  const shape = SHAPES.get(type) ?? FUNCTION;
  if ('fields' in shape) return jsonObject({}, picked(item, shape.fields));
  return argumentText(item, 'text' in shape ? shape.text : shape.object);
}

export function callOf(type: string, item: Fields): ToolCall {
  const head = callHead(type, item);
  const raw = argumentsOf(type, item);
  if (!head.tool) return malformedCall(head, raw, 'The call names no tool.');
  return (type === CUSTOM ? freeTextCall : jsonCall)(head, raw);
}

/** A call's item as it starts and as it is done, and for a call with text arguments the name of their events. */
export type CallItem = {
  readonly id: string;
  readonly started: string;
  readonly done: string;
  readonly streamed?: { readonly events: string; readonly field: string; readonly name: string; readonly text: string };
};

/** `original` gives all but the arguments. Without it the item is new, and `namespace` is its tool's. */
export function callItem(call: ToolCall, original: Fields | { readonly namespace?: string }): CallItem {
  const [type, shape] = shapeOf(call);
  const base = original instanceof Fields ? original : newItem(type, shape, call, original.namespace);
  const id = base.string('id') ?? '';
  const names = 'fields' in shape ? shape.fields : ['text' in shape ? shape.text : shape.object];
  const write = (status: string | undefined, payload: string[]) =>
    jsonObject({ status }, [...base.membersExcept(['status', ...names]), ...payload]);
  const status = base.string('status');
  if (!('text' in shape)) {
    const payload = 'fields' in shape ? picked(Fields.ofAnswer(call.raw), names) : [member(shape.object, call.raw)];
    const done = argumentsOf(type, base) === call.raw && base === original ? base.raw() : write(status, payload);
    return { id, started: done, done };
  }
  const payload = (text: string) => [member(shape.text, JSON.stringify(text))];
  return {
    id,
    started: write(status && 'in_progress', payload('')),
    done: base.get(shape.text) === call.raw ? base.raw() : write(status, payload(call.raw)),
    streamed: { events: shape.events, field: shape.text, name: base.string('name') ?? '', text: call.raw },
  };
}

function newItem(type: string, { tool, idPrefix }: Shape, call: ToolCall, namespace: string | undefined): Fields {
  const head =
    type === APPROVAL
      ? { id: call.id, server_label: call.tool.slice('mcp.'.length) }
      : { id: newId(idPrefix), call_id: call.id, status: 'completed' };
  const named = !tool &&
    type !== APPROVAL && { namespace, name: call.tool.slice(namespace ? namespace.length + 1 : 0) };
  const execution = /^(?:tool_search|video)_/.test(type) ? 'client' : undefined;
  const checks = type === 'computer_call' ? [] : undefined;
  return Fields.ofAnswer(JSON.stringify({ type, ...head, ...named, execution, pending_safety_checks: checks }));
}

/** The item that answers a call that did not run. Undefined for an item that we do not know. */
export function refusalItem({ id, shape: type }: ToolCall, text: string): string | undefined {
  const shape = SHAPES.get(type);
  if (!shape) return undefined;
  const reference = type === APPROVAL ? { approval_request_id: id } : { call_id: id };
  return JSON.stringify({ type: `${type}_output`, ...reference, ...shape.refusal(text) });
}
