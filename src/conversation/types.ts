// The neutral view of a request and its answer. Nothing here knows a wire format.
import type { ScanOutcome } from './items.ts';

export type JsonPath = readonly (string | number)[];

/** UTF-16 offsets; `end` is excluded. */
export type Span = { readonly start: number; readonly end: number };

export const TRUST_CLASSES = [
  'developer_instruction',
  'authenticated_user_input',
  'anonymous_user_input',
  'retrieved_internal_document',
  'third_party_web_content',
  'inbound_message',
  'uploaded_file',
  'tool_output',
  'memory',
  'model_output',
  'tool_description',
] as const;
export type TrustClass = (typeof TRUST_CLASSES)[number];

export type Provenance = {
  readonly context_id: string;
  readonly source_type: string;
  readonly source_system: string;
  readonly source_uri: string | null;
  readonly owner_team: string | null;
  readonly tenant_id: string;
  readonly retrieval_query: string | null;
  readonly retrieval_score: number | null;
  /** ISO 8601. */
  readonly retrieved_at: string | null;
  readonly trust_class: TrustClass;
  readonly review_status: string;
  /** Supplied as `sha256:HEX` of the content; in a finished record, a hash keyed per tenant. */
  readonly content_hash: string;
};

export type ToolDefinition = {
  /** With its namespace or toolset, as `namespace.name`. */
  readonly name: string;
  readonly description?: string;
  /** JSON Schema in any dialect. Absent for a tool that takes free text or has a built-in shape. */
  readonly schema?: unknown;
  /** The provider runs it, so it is authorized in the request. `settings` is its declaration. */
  readonly hosted?: { readonly settings: Readonly<Record<string, unknown>> };
};

export type ToolCall = {
  /** Empty where the wire format has none. */
  readonly id: string;
  readonly tool: string;
  /** The arguments exactly as they would be released: JSON text, or the free text of a custom tool. */
  readonly raw: string;
  /** `raw` parsed. Free text is `{ input: raw }`; a malformed call has `{}`. */
  readonly args: Readonly<Record<string, unknown>>;
  /** The wire's own name for this kind of call, for the adapter that writes it again. */
  readonly shape: string;
  readonly freeText?: true;
  /** Why it can never be released: cut off, not JSON, duplicate keys, an unknown kind of item. */
  readonly malformed?: string;
};

export type Attachment = {
  readonly mediaType?: string;
  readonly name?: string;
  readonly base64?: string;
  /** A URL that the provider fetches, which is also a way out for data. */
  readonly url?: string;
};

/** One string, call or opaque block of a request, in the order in which the model reads them. */
export type Part = {
  readonly role: 'system' | 'user' | 'assistant' | 'tool';
  /**
   * - `text`: what the role said. `call`: a call of an earlier turn. `result`: a tool's answer.
   * - `document`: text in a native document or search-result block. `attachment`: bytes or a URL.
   * - `stored`: an id (in `text`) for context that the provider keeps, such as a previous response.
   * - `unknown`: a block that the adapter does not know (its JSON in `text`).
   */
  readonly kind: 'text' | 'call' | 'result' | 'document' | 'attachment' | 'stored' | 'unknown';
  readonly text: string;
  /** Index of the message; parts of one message share it. */
  readonly turn: number;
  /** Where `text` stands in the body. Absent when it must not be rewritten. */
  readonly path?: JsonPath;
  /** The call itself, or the one that this part answers. Absent when the id is missing or repeated. */
  readonly call?: ToolCall;
  /** Of a result whose call stands in stored context. */
  readonly callId?: string;
  readonly attachment?: Attachment;
  /** What the wire format or the application says of the source. */
  readonly source?: Partial<Provenance>;
  /** On a door's stand-in for content that it no longer keeps: what the scan of that content gave. */
  readonly scan?: ScanOutcome;
};

export type TextEdit = { readonly part: Part } & (
  | { readonly before: string; readonly after: string }
  | { readonly text: string }
);

/** Text that the application pasted into a message and declares as a passage. */
export type Passage = { readonly content: string } & Partial<Provenance>;

export type Conversation = {
  readonly model: string;
  readonly parts: readonly Part[];
  readonly tools: readonly ToolDefinition[];
  readonly passages?: readonly Passage[];
};

export type Usage = {
  /** All input, cached tokens included. */
  readonly input_tokens: number;
  readonly output_tokens: number;
  readonly cache_read_tokens?: number;
  readonly cache_write_tokens?: number;
  /** The provider reported none, so it is reckoned from the length of the text. */
  readonly estimated?: true;
};

export const USER_TRUST = ['authenticated', 'anonymous', 'unattended'] as const;

/** Who is asking. A door derives it from the key and the request's headers. */
export type Caller = {
  readonly tenant: string;
  readonly application: string;
  readonly environment: string;
  /** A sluis key's id, or a keyed hash of the client's own credential. */
  readonly key_id: string;
  readonly user: string | null;
  readonly conversation_id: string | null;
  readonly user_trust: (typeof USER_TRUST)[number];
  /** Name patterns of the tools that this key may ever use; absent means all. */
  readonly tools?: readonly string[];
  /** The user's reply in the chat may approve a held call. */
  readonly chat_approval?: boolean;
  /** The rollout bundle that serves this request. */
  readonly bundle?: string;
};

export const DEFAULT_CALLER: Caller = {
  tenant: 'default',
  application: 'default',
  environment: 'default',
  key_id: 'library',
  user: null,
  conversation_id: null,
  user_trust: 'authenticated',
};

export const LAYERS = ['scanner', 'isolation', 'origins', 'destinations', 'confirmation', 'answers'] as const;
/** What `--without` can remove, for ablations. */
export type Layer = (typeof LAYERS)[number];
