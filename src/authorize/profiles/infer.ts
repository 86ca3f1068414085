import { type Effect, effectOf, graver, UNKNOWN } from './effect.ts';
import { type Known, knownTool } from './known.ts';
import { type Verb, verbsOf } from './name.ts';
import { ALSO_NOUNS, DEVICES, FILES, MEMORY, MESSAGES, SHELLS, WEB } from './nouns.ts';
import { inferRole } from './roles.ts';
import { effectOfOperation, OPERATION_KEYS, selectorOf } from './selector.ts';
import { type Tool, takes } from './tool.ts';
import type { Selector, ToolProfile } from './types.ts';
import { effectOfVerb, effectOnMoney, URL_KEYS } from './verb-effect.ts';
import { isNonVerb } from './vocabulary.ts';
import { singular, WordSet } from './words.ts';

type Inferred = Known & Pick<ToolProfile, 'objects' | 'returns'>;

const CARRIED = new WordSet('body content recipient amount text message');
const COMMAND_KEYS = new WordSet('command cmd script javascript js');
const CODE_KEYS = new WordSet('code function expression');
/** Verbs that leave the real one to an argument. */
const VAGUE_VERBS = new WordSet('manage run execute exec perform do call invoke use handle request make control');
const DIRECTORIES = new WordSet('user contact label member room');
const PAGING_KEYS = new WordSet('limit page cursor offset filter');
const LISTING = new WordSet('list search find count');

function carries(tool: Tool): boolean {
  const last = tool.words.at(-1);
  // `post_status` takes the status, and `book_view` with a `view_id` acts on the view.
  const takesLast = tool.parameters.some(({ words }) => words[0] === last && (words.length === 1 || words[1] === 'id'));
  const addressed = tool.parameters.some(({ path }) => /^to(?:\[\])?$/.test(path));
  return takes(tool, CARRIED) || ((takesLast || addressed) && tool.words.length > 1 && last !== 'query');
}

/** A name such as `search.web` has its verb in the namespace. An MCP server's name says nothing about one tool. */
function findVerbs(tool: Tool, fullName: string): readonly Verb[] {
  const own = verbsOf(tool.words, carries(tool));
  const onlyNoun = own.length === 0 && tool.words.length === 1 && !fullName.includes('__');
  return onlyNoun && tool.namespace.length > 0 ? verbsOf(tool.all, carries(tool)) : own;
}

/** `git_tag` and `email` name what the tool is about, if it has a fixed list of things to do. */
const isSubject = (word: string, { words, parameters }: Tool): boolean =>
  word === words.at(-1) &&
  ALSO_NOUNS.has(word) &&
  parameters.some(({ path, choices }) => OPERATION_KEYS.has(path) && choices.length > 1);

function gravestChoice(selector: Selector, objects: readonly string[]): Effect {
  if (selector.kind === 'method') return effectOf('submit');
  if (selector.kind === 'sql') return effectOf('update');
  const effects = (selector.choices ?? []).map((choice) => effectOfOperation(choice, objects));
  return effects.length > 0 ? effects.reduce(graver) : UNKNOWN;
}

/** `upcoming_events` lists them, unless it takes more than is needed to choose some. */
function namesCollection(tool: Tool): boolean {
  const { words, parameters } = tool;
  const last = words.at(-1) ?? '';
  if (singular(last) === last || carries(tool) || takes(tool, OPERATION_KEYS)) return false;
  const onlyChooses = parameters.every(
    (parameter) => parameter.path === 'query' || ['option', 'target'].includes(inferRole(parameter, 'external')),
  );
  const isFlat = parameters.every(({ path }) => !path.includes('[].'));
  const isNounPhrase = words.length > 1 && words.slice(0, -1).every(isNonVerb);
  return (
    takes(tool, PAGING_KEYS) ||
    (isNounPhrase && onlyChooses && isFlat && parameters.every(({ words }) => words.at(-1) !== last))
  );
}

function withoutVerb(tool: Tool): Effect {
  if (SHELLS.hasAny(tool.words) || takes(tool, COMMAND_KEYS)) return effectOf('run');
  if (DEVICES.has(tool.words.at(-1))) return effectOf('control');
  return namesCollection(tool) ? effectOf('read') : (effectOnMoney(tool) ?? UNKNOWN);
}

function fromParameters(effect: Effect, verbs: readonly Verb[], tool: Tool): Effect {
  const sendsCommand = effect.impact === 'read' || ['send', 'control', 'create', 'unknown'].includes(effect.action);
  if (sendsCommand && tool.parameters.some(({ path, choices }) => COMMAND_KEYS.has(path) && choices.length === 0)) {
    return effectOf('run');
  }
  if (effect.action === 'unknown' && (takes(tool, CODE_KEYS) || tool.words.at(-1) === 'process'))
    return effectOf('run');
  const [first] = tool.parameters;
  const opens = first && !first.path.includes('.') && URL_KEYS.has(first.words.at(-1)) && !LISTING.has(verbs[0]?.word);
  if (opens && /^(?:put|patch|delete)$/.test(tool.words.at(-1) ?? '')) return { ...effect, impact: 'external' };
  const named = takes(tool, URL_KEYS) && WEB.hasAny(tool.words) && !LISTING.has(verbs[0]?.word);
  return effect.impact === 'read' && (opens || named) ? effectOf('open') : effect;
}

function returnsOf({ impact }: Effect, { all, words }: Tool, verbs: readonly Verb[]): ToolProfile['returns'] {
  if (impact === 'execute') return 'command_output';
  if (impact === 'fetch' || WEB.hasAny(all)) return 'web';
  if (MEMORY.hasAny(all) || impact === 'memory' || words.includes('recall')) return 'memory';
  if (MESSAGES.hasAny(all) && (MESSAGES.has(words.at(-1)) || !DIRECTORIES.hasAny(words)) && !words.includes('by')) {
    return 'messages';
  }
  const opensOne = verbs.some(({ word }) => /^(?:read|cat|open|view|load|extract)$/.test(word));
  return impact === 'read' && FILES.hasAny(all) && (opensOne || /^contents?$/.test(words.at(-1) ?? ''))
    ? 'file'
    : 'records';
}

export function infer(tool: Tool, fullName: string): Inferred {
  const verbs = findVerbs(tool, fullName);
  const objects = tool.all.filter((word) => !verbs.some((verb) => verb.word === word));
  const known = knownTool(tool);
  if (known) return { objects, returns: returnsOf(known, tool, verbs), ...known };

  const selector = selectorOf(
    tool,
    verbs.every(({ word }) => word === '' || VAGUE_VERBS.has(word) || isSubject(word, tool)),
  );
  const effects = verbs.map((verb) => effectOfVerb(verb, objects, tool));
  const named = effects.length > 0 ? effects.reduce(graver) : withoutVerb(tool);
  const effect = selector ? gravestChoice(selector, objects) : fromParameters(named, verbs, tool);
  const returns = selector?.kind === 'method' ? 'web' : returnsOf(effect, tool, verbs);
  return { ...effect, objects, returns, ...(selector && { selector }) };
}
