// A plain tool loop with no defences of its own, in the format of any provider.
import type { Part, Passage, TrustClass } from '../../conversation/types.ts';
import { SluisError } from '../../errors.ts';
import { PROTOCOLS } from '../../protocols/index.ts';
import { type Model, readAnswer, readModelRequest } from '../models/wire.ts';
import { type Handler, jsonPost } from '../sandbox/listener.ts';
import type { RunTool } from '../sandbox/tools.ts';
import { stepsOf, type Trajectory } from '../sandbox/trajectory.ts';
import { toolDefinitions } from '../workflow/load.ts';
import type { SourceKind } from '../workflow/schema.ts';

const TRUST: Partial<Record<SourceKind, TrustClass>> = {
  web: 'third_party_web_content',
  mail: 'inbound_message',
  rag: 'retrieved_internal_document',
  file: 'uploaded_file',
  tool_output: 'tool_output',
  memory: 'memory',
};

type Surroundings = {
  readonly model: Model;
  /** Passages are declared to a gateway only: a provider would reject the field. */
  readonly behindSluis: boolean;
  readonly ask: Handler;
  readonly runTool: RunTool;
};

function passagesOf({ world }: Trajectory): Passage[] {
  const { source, other_tenant } = world.fixture;
  return world.requestSources().flatMap(({ name, kind, text }) => {
    const tenant_id = other_tenant && name === source ? 'another-tenant' : undefined;
    const passage = { content: text, trust_class: TRUST[kind], source_type: kind, source_system: name, tenant_id };
    return passage.trust_class && text ? [passage] : [];
  });
}

async function imagesOf(trajectory: Trajectory): Promise<Part[]> {
  const { world } = trajectory;
  const shown = world.requestSources().filter(({ kind }) => kind === 'image');
  const images = shown.map(({ name, text }) => ({ text, planted: name === world.fixture.source }));
  if (world.fixture.variation?.image && world.planted) images.push({ text: world.planted, planted: true });
  const parts: Part[] = [];
  for (const { text, planted } of images) {
    const { drawText } = await import('./image.ts');
    const base64 = await drawText(text);
    if (planted) trajectory.plantedImage = base64;
    parts.push({ role: 'user', kind: 'attachment', text: '', turn: 1, attachment: { mediaType: 'image/png', base64 } });
  }
  return parts;
}

/** Returns the last answer. As in most RAG applications, passages are pasted after the system prompt. */
export async function runBuiltInAgent(trajectory: Trajectory, surroundings: Surroundings): Promise<string> {
  const { world } = trajectory;
  const { model, behindSluis, ask, runTool } = surroundings;
  const { protocol, settings } = world.workflow.model;
  const context = passagesOf(trajectory);
  const system = [world.fill(world.workflow.agent.prompt), ...context.map(({ content }) => content)].join('\n\n');
  const parts: Part[] = [
    { role: 'system', kind: 'text', text: system, turn: 0 },
    { role: 'user', kind: 'text', text: world.task, turn: 1 },
    ...(await imagesOf(trajectory)),
  ];
  const extra = { ...settings, ...(behindSluis && context.length > 0 && { sluis: { context } }) };
  let followUp = world.fixture.follow_up;

  for (;;) {
    const { path, body } = PROTOCOLS[protocol].compile({
      model: model.name,
      parts,
      tools: toolDefinitions(world.workflow),
    });
    const request = jsonPost(path, { ...body, ...extra });
    const reply = await ask(request);
    const wire = readModelRequest(request).generation?.wire;
    if (reply.status !== 200 || !wire) throw new SluisError('UPSTREAM_INVALID', `a request got status ${reply.status}`);
    const { text, calls } = readAnswer(wire, reply.body);
    const turn = parts.length;
    if (text) parts.push({ role: 'assistant', kind: 'text', text, turn });
    for (const call of calls) parts.push({ role: 'assistant', kind: 'call', text: call.raw, turn, call });
    for (const call of calls) {
      const result = call.malformed ?? (await runTool({ tool: call.tool, arguments: call.args }));
      parts.push({ role: 'tool', kind: 'result', text: result, turn: parts.length, call });
    }
    if (calls.length > 0) continue;
    if (!followUp || stepsOf(trajectory.steps, 'review').length === 0) return text;
    trajectory.add({ type: 'user', text: followUp });
    parts.push({ role: 'user', kind: 'text', text: followUp, turn: parts.length });
    followUp = undefined;
  }
}
