// A chat model behind the gate. Callbacks and streams see this one, and never the model inside.
import type { CallbackManagerForLLMRun } from '@langchain/core/callbacks/manager';
import type { LanguageModelLike } from '@langchain/core/language_models/base';
import {
  BaseChatModel,
  type BaseChatModelCallOptions,
  type BindToolsInput,
} from '@langchain/core/language_models/chat_models';
import { AIMessage, AIMessageChunk, type BaseMessage } from '@langchain/core/messages';
import { ChatGenerationChunk, type ChatResult } from '@langchain/core/outputs';
import { Runnable, RunnableBinding, type RunnableConfig } from '@langchain/core/runnables';
import { SluisError } from '../../errors.ts';
import { callerOf, type RequestOptions } from '../../library/firewall.ts';
import { isRecord } from '../../text/json.ts';
import { chooseModel } from '../middleware/choose-model.ts';
import { converse } from '../middleware/converse.ts';
import { type DoorOptions, requestOptions } from '../options.ts';
import { ChatAdapter } from './adapter.ts';
import { definitionOf, readMessages, rewriteMessages } from './messages.ts';
import { retrievedPassages } from './retriever.ts';

export type LangChainOptions = DoorOptions & {
  /** The model that the policy's `scanner.safer_model` names. */
  readonly safer_model?: LanguageModelLike;
};

type CallOptions = BaseChatModelCallOptions & {
  sluis?: RequestOptions;
  tools?: BindToolsInput[];
  [setting: string]: unknown;
};
type Binding = { readonly tools: readonly BindToolsInput[]; readonly settings?: Partial<CallOptions> };

/** A graph's thread is the conversation, unless the caller names another. */
export function requestOf(options: DoorOptions, { sluis, thread_id }: RunnableConfig['configurable'] = {}) {
  const thread = { conversation_id: thread_id === undefined ? undefined : String(thread_id) };
  return requestOptions({ ...options, caller: callerOf(thread, options.caller) }, sluis, 'configurable.sluis');
}

const unwrapped = (model: LanguageModelLike): LanguageModelLike =>
  RunnableBinding.isRunnableBinding(model) ? unwrapped(model.bound) : model;

function nameOf(model: LanguageModelLike): string {
  const { model: name, _defaultConfig: defaults }: Record<string, unknown> = { ...unwrapped(model) };
  return String(name ?? (isRecord(defaults) ? defaults.model : undefined) ?? '');
}

function providerOf(model: LanguageModelLike): string {
  const inner = unwrapped(model);
  const { _defaultConfig: defaults }: Record<string, unknown> = { ...inner };
  if (isRecord(defaults) && defaults.modelProvider) return String(defaults.modelProvider);
  return inner instanceof BaseChatModel ? inner._llmType() : inner.getName();
}

function bound(model: LanguageModelLike, binding: Binding | undefined): Runnable {
  if (!Runnable.isRunnable(model)) throw new SluisError('USAGE', 'The model must be a LangChain chat model.');
  if (!binding) return model;
  if ('bindTools' in model && typeof model.bindTools === 'function')
    return model.bindTools(binding.tools, binding.settings);
  if (RunnableBinding.isRunnableBinding(model)) return bound(model.bound, binding).withConfig(model.config);
  throw new SluisError('USAGE', 'This model has no bindTools(), so it cannot be given tools.');
}

const forcesTool = (choice: unknown): boolean =>
  Boolean(choice) && !['auto', 'none'].includes(String(isRecord(choice) ? choice.type : choice));

export class GuardedChatModel extends BaseChatModel<CallOptions> {
  readonly #model: LanguageModelLike;
  readonly #options: LangChainOptions;
  readonly #binding: Binding | undefined;
  readonly #onAnswer: (() => void) | undefined;

  constructor(model: LanguageModelLike, options: LangChainOptions, onAnswer?: () => void, binding?: Binding) {
    super({ disableStreaming: model instanceof BaseChatModel && model.disableStreaming });
    this.#model = model;
    this.#options = options;
    this.#binding = binding;
    this.#onAnswer = onAnswer;
  }

  override _llmType(): string {
    return 'sluis';
  }

  override get profile(): BaseChatModel['profile'] {
    const inner = unwrapped(this.#model);
    return inner instanceof BaseChatModel ? inner.profile : {};
  }

  override bindTools(tools: BindToolsInput[], settings?: Partial<CallOptions>): GuardedChatModel {
    return new GuardedChatModel(this.#model, this.#options, this.#onAnswer, { tools, settings });
  }

  protected override _separateRunnableConfigFromCallOptionsCompat(
    options?: Partial<CallOptions>,
  ): [RunnableConfig, this['ParsedCallOptions']] {
    const [config, call] = super._separateRunnableConfigFromCallOptionsCompat(options);
    return [config, { ...call, sluis: requestOf(this.#options, config.configurable) }];
  }

  async _generate(messages: BaseMessage[], options: CallOptions): Promise<ChatResult> {
    const { adapter, chunks } = await this.#open(messages, options, false);
    let whole = new AIMessageChunk('');
    for await (const chunk of chunks) whole = whole.concat(chunk);
    this.#onAnswer?.();
    const { id, name, content, tool_calls, additional_kwargs, response_metadata, usage_metadata } = whole;
    const fields = { id, name, content, tool_calls, additional_kwargs, response_metadata, usage_metadata };
    const message = adapter.untouched ?? new AIMessage(fields);
    return { generations: [{ text: message.text, message }] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: CallOptions,
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    for await (const message of (await this.#open(messages, options, true)).chunks) {
      const chunk = new ChatGenerationChunk({ text: message.text, message });
      yield chunk;
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
    }
    this.#onAnswer?.();
  }

  async #open(given: BaseMessage[], { sluis: request = {}, tools: perCall, ...call }: CallOptions, streams: boolean) {
    const { firewall, safer_model: safer } = this.#options;
    const { mode } = firewall.gate;
    const binding = perCall ? { ...this.#binding, tools: perCall } : this.#binding;
    const offered = binding?.tools ?? [];
    const settings = { ...binding?.settings, ...call };
    const tools = offered.map(definitionOf);
    const conversation = {
      model: nameOf(this.#model),
      parts: readMessages(given, settings.previous_response_id),
      tools,
    };
    const context = [...(request.context ?? []), ...retrievedPassages(given, offered)];
    const turn = await firewall.open(conversation, 'langchain', { ...request, context });
    const { model, provider } = await chooseModel(turn, { asked: this.#model, safer, providerOf });

    const kept = offered.filter((_, i) => !turn.edits.removedTools.includes(tools[i]?.name ?? ''));
    const inner = bound(model, binding && { ...binding, tools: kept });
    // The run's callbacks would hand the application each token before it is checked.
    const config = { ...call, callbacks: [] };
    const json = isRecord(settings.response_format) && settings.response_format.type !== 'text';
    const adapter = new ChatAdapter({
      provider,
      json,
      streams,
      takesText: !json && !forcesTool(settings.tool_choice),
      signal: call.signal,
      messages: rewriteMessages(given, turn),
      read: async (messages) => (streams ? inner.stream(messages, config) : [await inner.invoke(messages, config)]),
    });
    return { adapter, chunks: converse(turn, mode, adapter) };
  }
}

/** For chains and graphs of your own. Bind tools to the result, and not to `model`. */
export const guardModel = (model: LanguageModelLike, options: LangChainOptions): GuardedChatModel =>
  new GuardedChatModel(model, options);
