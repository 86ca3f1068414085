import { isRecord } from '../../text/json.ts';
import { hostedName, hostedTool } from '../shared/calls.ts';
import { type Declared, toolList } from '../shared/declared.ts';
import { type Fields, snakeCase } from '../shared/fields.ts';
import type { RequestReader } from '../shared/reader.ts';

/** What `computerUse` offers without naming it. */
const COMPUTER_USE = `open_web_browser wait_5_seconds go_back go_forward search navigate click_at hover_at
  type_text_at key_combination scroll_document scroll_at drag_and_drop`.split(/\s+/);

export function readTools(reader: RequestReader, body: Fields): void {
  const entries = body.list('tools').map((entry) => {
    const keys = Object.keys(entry.value).filter((key) => entry.value[key] !== null);
    return { path: entry.path, members: keys.map((key) => readTool(reader, entry, key)) };
  });
  reader.declared.push(toolList(body, 'tools', entries, ['toolConfig']));
}

function readTool(reader: RequestReader, entry: Fields, key: string): Declared {
  const kind = snakeCase(key);
  const path = [...entry.path, key];
  if (kind === 'function_declarations') {
    return { path, members: entry.list('functionDeclarations').map((declared) => readFunction(reader, declared)) };
  }
  if (kind === 'computer_use') return reader.offerFamily(COMPUTER_USE, path);
  if (kind === 'mcp_servers') {
    const members = entry
      .list('mcpServers')
      .map((server) => reader.offer(hostedTool(`mcp.${server.string('name')}`, server.value), server.path));
    return { path, members };
  }
  const settings = entry.value[key];
  return reader.offer(hostedTool(hostedName(kind), isRecord(settings) ? settings : {}), path);
}

function readFunction(reader: RequestReader, declared: Fields): Declared {
  const schema = declared.get('parametersJsonSchema') ?? declared.get('parameters');
  return reader.offer(
    { name: declared.requiredString('name'), description: declared.string('description'), schema },
    declared.path,
  );
}
