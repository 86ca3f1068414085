import { anthropic } from './anthropic/index.ts';
import { chat } from './chat/index.ts';
import { gemini } from './gemini/index.ts';
import { responses } from './responses/index.ts';
import type { Protocol, ProtocolName } from './types.ts';

export const PROTOCOLS: Record<ProtocolName, Protocol> = { chat, responses, anthropic, gemini };
