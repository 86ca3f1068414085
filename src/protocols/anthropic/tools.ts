import { hostedName, hostedTool } from '../shared/calls.ts';
import { type Declared, toolList } from '../shared/declared.ts';
import type { Fields } from '../shared/fields.ts';
import type { RequestReader } from '../shared/reader.ts';

const RUN_BY_CLIENT = /^(?:custom$|(?:bash|text_editor|computer|memory|wait)_\d{8}$)/;

const POINTER_AND_KEYS = `double_click hold_key key left_click left_click_drag left_mouse_down left_mouse_up
  middle_click mouse_move right_click screenshot scroll triple_click type wait zoom`;
const BROWSER = `close_tab file_upload find form_input get_page_text hover javascript_exec list_tabs navigate
  new_tab read_console read_network read_page scroll_to switch_tab`;

/** A toolset's entry names none of its tools. */
const TOOLSETS = new Map([
  ['computer', `${POINTER_AND_KEYS} cursor_position`.split(/\s+/)],
  ['browser', `${POINTER_AND_KEYS} ${BROWSER}`.split(/\s+/)],
]);

export function readTools(reader: RequestReader, body: Fields): void {
  const tools = body.list('tools').map((tool) => readTool(reader, tool));
  const servers = body
    .list('mcp_servers')
    .map((server) => reader.offer(hostedTool(`mcp.${server.string('name')}`, server.value), server.path));
  reader.declared.push(toolList(body, 'tools', tools, ['tool_choice']), toolList(body, 'mcp_servers', servers));
}

/** A tool that a message adds. It stays in place when a key may not use it, and its calls are withheld. */
export function readAddition(reader: RequestReader, change: Fields): void {
  const definition = change.object('tool')?.object('definition');
  if (definition) readTool(reader, definition);
}

function readTool(reader: RequestReader, tool: Fields): Declared {
  const type = tool.string('type') ?? 'custom';
  if (RUN_BY_CLIENT.test(type)) {
    const name = tool.requiredString('name');
    return reader.offer({ name, description: tool.string('description'), schema: tool.get('input_schema') }, tool.path);
  }
  const toolset = /^(\w+)_toolset_\d{8}$/.exec(type)?.[1] ?? '';
  const members = TOOLSETS.get(toolset);
  if (members) {
    const configs = tool.object('configs');
    const enabled = members.filter((name) => configs?.object(name)?.get('enabled') !== false);
    return reader.offerFamily(
      enabled.map((name) => `${toolset}.${name}`),
      tool.path,
    );
  }
  const name = type === 'mcp_toolset' ? `mcp.${tool.string('mcp_server_name')}` : hostedName(type);
  return reader.offer(hostedTool(name, tool.value), tool.path);
}
