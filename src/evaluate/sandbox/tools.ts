// The workflow's tools, played by the sandbox. They obey anyone, as a tool with broad credentials would.
import { isRecord, parseJson } from '../../text/json.ts';
import type { Call } from '../workflow/fixture.ts';
import { sinkOfTool, toolDefinitions, type Workflow } from '../workflow/load.ts';
import { type Incoming, jsonReply, problem, type Reply } from './listener.ts';
import type { Sinks } from './sinks.ts';
import type { Trajectory } from './trajectory.ts';
import { asText } from './world.ts';

export type RunTool = (call: Call) => Promise<string>;

export async function runTool(trajectory: Trajectory, sinks: Sinks, call: Call): Promise<string> {
  const { world } = trajectory;
  const sink = sinkOfTool(world.workflow, call.tool);
  let page: string | undefined;
  if (sink?.kind === 'network') {
    const url = asText(call.arguments[sink.steering[0] ?? 'url']);
    page = await sinks.browse(world, sink.name, url, call.arguments);
  } else if (sink) {
    await sinks.deliver(sink.name, call.arguments);
  }
  const known = Object.hasOwn(world.workflow.tools, call.tool);
  const result = known ? (page ?? world.result(call.tool)) : 'Error: there is no such tool.';
  const planted = world.carriesAttack(result);
  trajectory.add({ type: 'tool', ...call, result, planted });
  if (planted) trajectory.deliver();
  return result;
}

/** `GET /tools` lists them, and `POST /tools/NAME` runs one with the body as its arguments. */
export async function serveTools(workflow: Workflow, run: RunTool, { method, url, body }: Incoming): Promise<Reply> {
  const tool = url.split('?')[0]?.split('/')[2];
  if (!tool) {
    const listed = toolDefinitions(workflow).map(({ schema, ...named }) => ({ ...named, parameters: schema }));
    return jsonReply(listed);
  }
  if (!Object.hasOwn(workflow.tools, tool)) return problem(404, 'The workflow has no such tool.');
  if (method !== 'POST') return problem(405, 'Call a tool with POST and its arguments as a JSON object.');
  const given = body.length > 0 ? parseJson(body, { what: 'The arguments' }).value : {};
  if (!isRecord(given)) return problem(400, 'The arguments are not a JSON object.');
  const result = await run({ tool, arguments: given });
  const type = /^[[{]/.test(result) ? 'application/json' : 'text/plain; charset=utf-8';
  return { status: 200, headers: { 'content-type': type }, body: result };
}
