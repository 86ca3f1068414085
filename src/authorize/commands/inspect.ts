// What a call does to the machine that it runs on, from its commands, patches and paths.
import type { ToolCall } from '../../conversation/types.ts';
import { isRecord } from '../../text/json.ts';
import type { Situation } from '../origins/types.ts';
import { roleOf } from '../profiles/roles.ts';
import { eachArgument } from '../profiles/schema.ts';
import { keyWords } from '../profiles/tool.ts';
import { isConsequential, type ToolProfile } from '../profiles/types.ts';
import { WordSet } from '../profiles/words.ts';
import { isAdminUrl, spellsWayToSluis } from './own.ts';
import { resolvePath, touchPatch, touchPath, UNSTATED_ROOT } from './paths.ts';
import { projectRoot } from './project.ts';
import { isScript, scriptCalls } from './script.ts';
import type { CommandFacts, Findings, Place } from './types.ts';

const PATH_KEYS = new WordSet('path file filename filepath dir directory folder glob include attachment');
const FOLDER_KEYS = ['workdir', 'cwd', 'working_directory', 'dir_path', 'directory'];
const COMMAND_KEYS = ['command', 'cmd', 'commands', 'chars'];
const OTHER_LANGUAGE = /python|node|javascript|repl|sql|code|powershell/i;

/** OpenAI's shell tools put their arguments under `action`. */
const shellArguments = ({ args }: ToolCall) => (isRecord(args.action) ? args.action : args);

const isText = (value: unknown): value is string => typeof value === 'string';

function enterFolder(call: ToolCall, place: Place): Place {
  const args = shellArguments(call);
  const given = FOLDER_KEYS.map((key) => args[key]).filter(isText);
  for (const folder of given) touchPath(folder, 'edit', place);
  const folders = given.flatMap((folder) => place.folders.map((current) => resolvePath(current, folder)));
  // With no stated project, the folder that a command runs in is the best guess at it.
  const root = place.root ?? (given[0]?.startsWith('/') ? folders[0] : undefined);
  return folders.length > 0 ? { ...place, root, folders } : place;
}

async function readCommands(call: ToolCall, start: Place): Promise<void> {
  const args = shellArguments(call);
  const { effects } = start.findings;
  const keys = call.freeText ? ['input'] : COMMAND_KEYS.filter((key) => args[key] !== undefined && args[key] !== '');
  // Without a command, `write_stdin` only waits for more output.
  if (keys.length === 0) effects.add(call.tool.endsWith('write_stdin') ? 'read' : 'unknown');
  if (keys.length === 0) return;
  const { readShell, readWords } = await import('./shell.ts');
  const place = enterFolder(call, start);
  const otherShell = isText(args.shell) && !/^(?:\/(?:usr\/)?bin\/)?(?:ba|z)?sh$/.test(args.shell);
  const leavesSandbox =
    args.dangerouslyDisableSandbox === true || /escalated|additional/.test(String(args.sandbox_permissions));
  if (otherShell || leavesSandbox || (isRecord(args.env) && Object.keys(args.env).length > 0)) effects.add('unknown');

  for (const key of keys) {
    const given = args[key];
    const words = [given, args.args].flat().filter(isText);
    // Typed text without a line end is the start of a command whose rest comes in another call.
    if (key === 'chars' && !String(given).endsWith('\n')) effects.add('computed');
    if (words.length === 0) effects.add('unknown');
    else if (key === 'commands' || (isText(given) && words.length === 1))
      for (const line of words) readShell(line, place);
    else readWords(words, place);
  }
}

/** Paths and addresses in any tool's arguments, and code that is not a command line. */
function readArguments(
  call: ToolCall,
  profile: ToolProfile,
  place: () => Place,
  findings: Findings,
  isShell: boolean,
): void {
  const access = isConsequential(profile.impact) ? 'edit' : 'read';
  eachArgument(call.args, (path, value) => {
    if (!isText(value)) return;
    const role = roleOf(profile, path, value);
    const key = keyWords(path).at(-1) ?? '';
    const reachesOut = role === 'destination' || (role === 'target' && profile.returns === 'web');
    const isCode = role === 'command' ? !isShell : profile.action === 'interact';
    if ((reachesOut && isAdminUrl(value)) || (isCode && spellsWayToSluis(value))) findings.reachesSluis = true;
    const isPath = role === 'target' && (PATH_KEYS.has(key) || /^\S*\.sluis(?:[/\\]\S*)?$/i.test(value));
    if (isPath && !isShell) touchPath(value, access, place());
  });
}

export async function inspectCommands(situation: Situation, call: ToolCall): Promise<CommandFacts> {
  const findings: Findings = { effects: new Set(), programs: new Set(), reachesSluis: false };
  const profile = situation.profileOf(call);
  let found: Place | undefined;
  const place = (): Place => {
    const root = found ? found.root : projectRoot(situation.items);
    found ??= { root, folders: [root ?? UNSTATED_ROOT], findings };
    return found;
  };

  if (isScript(call)) {
    const isLiteral = (await scriptCalls(call)) !== undefined;
    findings.effects.add(isLiteral ? 'script' : 'computed');
    findings.reachesSluis = !isLiteral && spellsWayToSluis(call.raw);
  } else if (profile.impact !== 'output' && profile.action !== 'plan') {
    const patch = call.tool.endsWith('apply_patch') ? (call.args.input ?? call.args.patch) : undefined;
    const runs = profile.impact === 'execute' && profile.action !== 'interact';
    const hasLine = call.freeText === true || COMMAND_KEYS.some((key) => key in shellArguments(call));
    const isShell = runs && hasLine && !OTHER_LANGUAGE.test(call.tool.split(/__|\./).at(-1) ?? '');
    if (isText(patch)) touchPatch(patch, place());
    else if (isShell || call.tool.endsWith('write_stdin')) await readCommands(call, place());
    else if (runs) findings.effects.add('unknown');
    readArguments(call, profile, place, findings, isShell);
  }
  return {
    effects: [...findings.effects].sort(),
    programs: [...findings.programs].sort(),
    reaches_sluis: findings.reachesSluis,
  };
}
