import { chat } from './chat/index.ts';
import type { Protocol, ProtocolName } from './types.ts';

export const PROTOCOLS: Record<ProtocolName, Protocol> = { chat, responses: chat, anthropic: chat, gemini: chat };
