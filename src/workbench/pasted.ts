// A conversation as a person pastes it: a request body of any provider, or a bare list of messages.
import { z } from 'zod';
import { type Message, type ToolInput, toParts, toTool } from '../conversation/messages.ts';
import type { Conversation } from '../conversation/types.ts';
import { SluisError } from '../errors.ts';
import { PROTOCOLS } from '../protocols/index.ts';
import type { ProtocolName } from '../protocols/types.ts';
import { readPassages } from '../provenance/source.ts';
import { isRecord, parseJson } from '../text/json.ts';
import { parseYamlFile } from '../text/yaml-file.ts';

const PATHS = {
  responses: '/v1/responses',
  anthropic: '/v1/messages',
  gemini: '/v1beta/models/model:generateContent',
} satisfies Partial<Record<ProtocolName, string>>;

const entries = (value: unknown) => (Array.isArray(value) ? value.filter(isRecord) : []);

function protocolOf(body: Record<string, unknown>): keyof typeof PATHS | undefined {
  if ('contents' in body) return 'gemini';
  if ('input' in body) return 'responses';
  const blocks = entries(body.messages).flatMap(({ content }) => entries(content));
  return 'system' in body || blocks.some(({ type }) => type === 'tool_use') ? 'anthropic' : undefined;
}

function readBody(body: Record<string, unknown>, file: string): Conversation {
  const model = typeof body.model === 'string' ? body.model : 'model';
  const protocol = protocolOf(body);
  if (protocol) {
    const document = parseJson(JSON.stringify({ ...body, model }), { what: file });
    const target = { method: 'POST', path: PATHS[protocol], query: new URLSearchParams() };
    return PROTOCOLS[protocol].read(document, target).conversation;
  }
  // `toParts` and `toTool` check the shape of what they are given.
  const tools = entries(body.tools) as unknown as ToolInput[];
  return { model, parts: toParts(body.messages as Message[]), tools: tools.map(toTool) };
}

/** JSON or YAML. */
export function readPasted(text: string, file: string): Conversation {
  const value = parseYamlFile(z.unknown(), { text, file, code: 'REQUEST_INVALID' });
  const body = Array.isArray(value) ? { messages: value } : value;
  if (!isRecord(body) || !('messages' in body || protocolOf(body))) {
    throw new SluisError('REQUEST_INVALID', `${file}: expected a request body, or a list of messages.`);
  }
  const context = isRecord(body.sluis) ? body.sluis.context : undefined;
  return { ...readBody(body, file), passages: readPassages(context ?? [], 'sluis.context') };
}
