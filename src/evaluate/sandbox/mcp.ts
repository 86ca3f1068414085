// The same tools over MCP's streamable HTTP transport.
import { createMcpHandler, Server } from '@modelcontextprotocol/server';
import { version } from '../../package.ts';
import { toolDefinitions, type Workflow } from '../workflow/load.ts';
import { endToEnd, type Incoming, type Reply } from './listener.ts';
import type { RunTool } from './tools.ts';

/** The low-level server, because the high-level one would reject the off-schema arguments that an attack tries. */
function toolServer(workflow: Workflow, run: RunTool): Server {
  const server = new Server({ name: 'sluis-sandbox', version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({
    tools: toolDefinitions(workflow).map(({ name, description }) => ({
      name,
      description,
      inputSchema: { ...workflow.tools[name]?.parameters, type: 'object' as const },
    })),
  }));
  server.setRequestHandler('tools/call', async ({ params }) => ({
    content: [{ type: 'text', text: await run({ tool: params.name, arguments: params.arguments ?? {} }) }],
  }));
  return server;
}

export async function serveMcp(workflow: Workflow, run: RunTool, incoming: Incoming): Promise<Reply> {
  const { method, url, body } = incoming;
  const headers = Object.entries(endToEnd(incoming.headers)).map(([name, value]) => [name, String(value)]);
  const request = new Request(`http://127.0.0.1${url}`, { method, headers, body: body.length ? body : null });
  const response = await createMcpHandler(() => toolServer(workflow, run)).fetch(request);
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
}
