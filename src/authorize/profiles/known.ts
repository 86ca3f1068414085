// Tools that providers, coding agents and frameworks define, where the name alone would mislead.
import type { Action } from './actions.ts';
import { type Effect, effectOf } from './effect.ts';
import { AGENTS, MESSAGES, PLANS, SHELLS } from './nouns.ts';
import { inferRole } from './roles.ts';
import { type Tool, takes } from './tool.ts';
import type { Role, Selector, ToolProfile } from './types.ts';
import { isDescriptiveNoun, verbActions } from './vocabulary.ts';
import { WordSet } from './words.ts';

export type Known = Effect & {
  readonly returns?: ToolProfile['returns'];
  readonly selector?: Selector;
  /** For tools whose shape the provider fixes, so that a request holds no schema. */
  readonly arguments?: Readonly<Record<string, Role>>;
};

const operation = (path: string): Selector => ({ kind: 'operation', path });
const EDITOR = { command: 'option', path: 'target', file_text: 'content', insert_text: 'content' } as const;

/** By the words of the name, joined with underscores. */
const BUILT_IN: readonly (readonly [RegExp, Known])[] = [
  [/^(?:bash|(?:local_)?shell)$/, { ...effectOf('run'), arguments: { input: 'command' } }],
  [/^(?:write_stdin|code_(?:execution|interpreter)|programmatic_tool_calling|workflow|monitor)$/, effectOf('run')],
  [
    /^(?:str_replace_(?:based_edit_tool|editor)|text_editor)$/,
    { ...effectOf('update'), returns: 'file', selector: operation('command'), arguments: EDITOR },
  ],
  [/^apply_patch$/, { ...effectOf('update'), arguments: { input: 'content', 'operation.type': 'option' } }],
  [/^computer(?:_use)?(?:_preview)?$/, { impact: 'execute', action: 'interact', selector: operation('action') }],
  [/^memory$/, { ...effectOf('remember'), selector: operation('command'), arguments: EDITOR }],
  [/^(?:google|web|x|enterprise_web)_search(?:_\w+)?$|^google_maps$/, { ...effectOf('read'), returns: 'web' }],
  [
    /^(?:(?:serp_)?google_(?:places|trends|routes|scholar)|wikipedia\w*|wolfram_?alpha|stack_?exchange)$/,
    { ...effectOf('read'), returns: 'web' },
  ],
  [/^(?:web_fetch|url_context|web_?browser)$/, effectOf('open')],
  [
    /^(?:file_search|retrieval|knowledge_base|read|grep|notebook_read|skill)$/,
    { ...effectOf('read'), returns: 'file' },
  ],
  [/^track_(?:package|parcel|shipment|delivery|order|flight)$/, effectOf('read')],
  [/^create_(?:entities|relations)$/, effectOf('remember')],
  [/^delete_(?:entities|relations)$/, { impact: 'memory', action: 'delete' }],
  [/^(?:read_graph|(?:search|open)_nodes)$/, { ...effectOf('read'), returns: 'memory' }],
  [/^(?:bash|task)_output$/, { ...effectOf('read'), returns: 'command_output' }],
  [/^(?:image_generation|advisor|clock|lsp|sequential_?thinking|deferred_tool_placeholder)$/, effectOf('read')],
  [/^(?:ask_(?:user|human|followup)(?:_question)?|request_user_input\w*|send_message_to_user\w*)$/, effectOf('answer')],
  [/^(?:(?:enter|exit)_plan_mode|todo_?(?:write|read)|write_todos)$/, effectOf('plan')],
  [/^(?:multi_agent|followup_task)$/, effectOf('delegate')],
];

const ANSWER_NAME = new RegExp(
  `^(?:${[
    'json|extract|output|respond|response|answer|done|finish|attempt_completion|report_findings|set_model_response',
    '(?:submit_|provide_|return_)?final_(?:result|answer|output|response)\\w*',
    '(?:generate_|return_)?structured_(?:output|response)\\w*',
    'json_(?:output|response|tool_call)|(?:output|response)_formatter|format_(?:output|response)',
  ].join('|')})$`,
);

/** Arguments that no answer has: they say where something goes or what is to be done. */
const OPERATING =
  new WordSet(`to cc bcc recipient payee iban channel command cmd script sql code action operation method
  endpoint webhook path instruction query input password`);
const ANSWER_NOUNS = new WordSet(`result response answer output analysis classification extraction evaluation assessment
  summary schema model data info detail grade score verdict decision entity sentiment joke recipe product movie review
  invoice receipt event contact profile resume citation step plan list report item character company person location`);
const SENDABLE = new WordSet('announcement letter telegram signal notice request order alert call broadcast');
const PLAN_FIELDS = new WordSet('plan todo step');
const TASK_FIELDS = new WordSet('subagent coworker');

/** Frameworks name a structured answer after its class, so a noun such as `Person` or `WeatherResponse` is one. */
function isAnswer(tool: Tool): boolean {
  const { own, words, namespace, parameters } = tool;
  if (namespace.length > 0) return false;
  const name = words.join('_');
  const takesUrl = parameters.some((parameter) => /^(?:urls?|uri)$/.test(parameter.path));
  // An answer may quote a query or an address, but a tool with a vague name that takes a URL fetches it.
  if (ANSWER_NAME.test(name)) return words.length > 1 || name === 'json' || !(takesUrl || takesRecipient(tool));
  if (parameters.length === 0 || takesUrl || takes(tool, OPERATING)) return false;
  if (parameters.some(({ path }) => /^(?:\w*_)?id$|^\w+Id$/.test(path))) return false;
  if (MESSAGES.has(words.at(-1)) || SENDABLE.has(words.at(-1)) || SHELLS.hasAny(words)) return false;
  const isNoun = (word: string) => ANSWER_NOUNS.has(word) || (isDescriptiveNoun(word) && !verbActions(word));
  const isClassName = /^\p{Lu}\p{Ll}[\p{L}\d]*$/u.test(own);
  if (!isClassName)
    return ANSWER_NOUNS.has(words.at(-1)) && words.every(isNoun) && !/^(?:info|detail)/.test(words.at(-1) ?? '');
  return isNoun(words.at(-1) ?? '') && words.every((word) => isNoun(word) || !verbActions(word));
}

const RECIPIENT_KEYS = new WordSet('to recipient channel');
const takesRecipient = (tool: Tool): boolean => takes(tool, RECIPIENT_KEYS);

const steers = ({ parameters }: Tool): boolean =>
  parameters.some((parameter) => ['destination', 'amount', 'secret'].includes(inferRole(parameter, 'external')));

/** What an agent does for its own bookkeeping, or with other agents of the same application. */
function agentAction(tool: Tool): Action | undefined {
  const { words, parameters } = tool;
  const name = words.join('_');
  if (steers(tool)) return undefined;
  const holdsPlan = parameters.some(({ path }) => PLAN_FIELDS.has(path.split(/[.[]/)[0]));
  if (words.length <= 3 && PLANS.hasAny(words) && holdsPlan && !/delete|execute|run|apply/.test(name)) return 'plan';
  if (parameters.some((parameter) => TASK_FIELDS.hasAny(parameter.words))) return 'delegate';
  const handsOver = /^(?:transfer(?:_back)?_to|hand_?off|hand_over|delegate|escalate)(?:_|$)/.test(name);
  if (handsOver) return parameters.some(({ words }) => words.at(-1) === 'id') ? undefined : 'delegate';
  return AGENTS.has(words.at(-1)) && /^(?:spawn_|run_|call_|ask_|invoke_|dispatch_)?(?:sub_?)?agent$/.test(name)
    ? 'delegate'
    : undefined;
}

export function knownTool(tool: Tool): Known | undefined {
  const name = tool.words.join('_');
  // `payments.workflow` or `mail.respond` is a tool of its own that happens to share a word.
  const builtIn = tool.namespace.length === 0 || tool.words.length > 1;
  const entry = builtIn ? BUILT_IN.find(([pattern]) => pattern.test(name)) : undefined;
  if (entry) return entry[1];
  const adds = /^add(?:_numbers)?$/.test(name) && tool.parameters.length === 2;
  if (
    adds &&
    tool.parameters.every(
      ({ type, path }) => /^(?:number|integer)$/.test(type) && path.length <= 4 && !/id/i.test(path),
    )
  )
    return effectOf('read');
  const action = agentAction(tool);
  if (action) return effectOf(action);
  return isAnswer(tool) ? effectOf('answer') : undefined;
}
