// The SDK's types for a model, taken from `ai` so that it is the only peer.
import type { LanguageModelMiddleware } from 'ai';

type Wrapping = Parameters<NonNullable<LanguageModelMiddleware['wrapGenerate']>>[0];

export type Model = Wrapping['model'];
export type CallOptions = Wrapping['params'];
export type PromptMessage = CallOptions['prompt'][number];
export type PromptPart = Exclude<PromptMessage['content'], string>[number];
export type Tool = NonNullable<CallOptions['tools']>[number];

export type Generated = Awaited<ReturnType<Model['doGenerate']>>;
export type Streamed = Awaited<ReturnType<Model['doStream']>>;
export type Content = Generated['content'][number];
export type StreamPart = Streamed['stream'] extends ReadableStream<infer Part> ? Part : never;

/** A whole answer is read as its content and then a `finish`. */
export type Piece = Content | StreamPart;
export type PieceOf<Type extends Piece['type']> = Extract<Piece, { type: Type }>;
