import { hostedName, hostedTool, qualified } from '../shared/calls.ts';
import { type Declared, toolList } from '../shared/declared.ts';
import type { Fields } from '../shared/fields.ts';
import type { RequestReader } from '../shared/reader.ts';

/** By type, the built-in tools that the client runs. */
const BUILT_IN = new Map([
  ['computer', 'computer'],
  ['computer_use_preview', 'computer'],
  ['local_shell', 'local_shell'],
  ['apply_patch', 'apply_patch'],
]);

export class ToolReader {
  /** By a tool's full name, its namespace. */
  readonly namespaces = new Map<string, string>();
  readonly #reader: RequestReader;

  constructor(reader: RequestReader) {
    this.#reader = reader;
  }

  readBody(body: Fields): void {
    const tools = this.#readList(body, 'tools');
    this.#reader.declared.push(toolList(body, 'tools', tools, ['tool_choice', 'parallel_tool_calls']));
    const agents = body.object('multi_agent');
    if (agents && agents.get('enabled') !== false) {
      this.#reader.tools.push(hostedTool('multi_agent', agents.value));
    }
  }

  /** The tools that an input item declares. Its list may be left empty, so they are removed one by one. */
  readItem(item: Fields): void {
    const update = item.ifObject('tools');
    const lists = update
      ? [this.#readList(update, 'add'), this.#readList(update, 'replace')]
      : [this.#readList(item, 'tools')];
    for (const declared of lists.flat()) this.#reader.declared.push(declared);
  }

  #readList(owner: Fields, name: string, namespace?: string): Declared[] {
    return owner.list(name).map((tool) => this.#read(tool, namespace));
  }

  #read(tool: Fields, namespace: string | undefined): Declared {
    const type = tool.string('type') ?? 'function';
    const { path } = tool;
    if (type === 'namespace') {
      return { path, members: this.#readList(tool, 'tools', qualified(namespace, tool.requiredString('name'))) };
    }
    const described = { description: tool.string('description'), schema: tool.get('parameters') };
    if (type === 'function' || type === 'custom') {
      const name = qualified(namespace, tool.requiredString('name'));
      if (namespace) this.namespaces.set(name, namespace);
      return this.#reader.offer({ name, ...described }, path);
    }
    if (runsOnClient(type, tool)) return this.#reader.offer({ name: BUILT_IN.get(type) ?? type, ...described }, path);
    const name = type === 'mcp' ? `mcp.${tool.string('server_label')}` : hostedName(type);
    return this.#reader.offer(hostedTool(name, tool.value), path);
  }
}

function runsOnClient(type: string, tool: Fields): boolean {
  if (type === 'shell') return (tool.object('environment')?.get('type') ?? 'local') === 'local';
  if (type === 'tool_search' || type === 'video_read') return tool.get('execution') === 'client';
  return BUILT_IN.has(type);
}
