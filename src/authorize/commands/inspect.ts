// What a call does to the machine that it runs on, from its commands, patches and paths.
import type { ToolCall } from '../../conversation/types.ts';
import { isRecord } from '../../text/json.ts';
import type { Situation } from '../origins/types.ts';
import { roleOf } from '../profiles/roles.ts';
import { eachArgument } from '../profiles/schema.ts';
import { keyWords } from '../profiles/tool.ts';
import { isConsequential, type ToolProfile } from '../profiles/types.ts';
import { WordSet } from '../profiles/words.ts';
import { isAdminUrl, namesOwnData, spellsWayToSluis } from './own.ts';
import { resolvePath, touchPatch, touchPath, UNSTATED_ROOT } from './paths.ts';
import { projectRoot } from './project.ts';
import { isScript, scriptCalls } from './script.ts';
import type { CommandFacts, Findings, Place } from './types.ts';

type Arguments = ToolCall['args'];

const INTERRUPT = '\u0003';
const PATH_KEYS = new WordSet('path file filename filepath dir directory folder glob include attachment');
const FOLDER_KEYS = ['workdir', 'cwd', 'working_directory', 'dir_path', 'directory'];
const COMMAND_KEYS = ['command', 'cmd', 'commands', 'chars'];
const OTHER_LANGUAGE = /python|node|javascript|repl|sql|code|powershell/i;

/** OpenAI's shell tools put their arguments under `action`. */
const shellArguments = ({ args }: ToolCall): Arguments[] => (isRecord(args.action) ? [args, args.action] : [args]);

const isText = (value: unknown): value is string => typeof value === 'string';

const commandKeys = (call: ToolCall, args: Arguments): string[] =>
  call.freeText
    ? ['input']
    : COMMAND_KEYS.filter((key) => ![undefined, '', INTERRUPT].some((none) => args[key] === none));

function enterFolder(call: ToolCall, args: Arguments, place: Place): Place {
  const given = FOLDER_KEYS.map((key) => args[key]).filter(isText);
  for (const folder of given) touchPath(folder, 'edit', place);
  const entered = given.flatMap((folder) => place.folders.map((current) => resolvePath(current, folder)));
  // Another tool may ignore the folder that it is given.
  const obeys = call.tool.endsWith('exec_command') && isText(args.workdir);
  // With no stated project, the folder that a command runs in is the best guess at it.
  const root = place.root ?? (obeys && given[0]?.startsWith('/') ? entered[0] : undefined);
  return { ...place, root, folders: obeys ? entered : [...place.folders, ...entered] };
}

function changesHowItRuns(args: Arguments): boolean {
  const otherShell = isText(args.shell) && !/^(?:\/(?:usr\/)?bin\/)?(?:ba|z)?sh$/.test(args.shell);
  const leavesSandbox =
    args.dangerouslyDisableSandbox === true || /escalated|additional/.test(String(args.sandbox_permissions));
  return otherShell || leavesSandbox || (isRecord(args.env) && Object.keys(args.env).length > 0);
}

async function readCommands(call: ToolCall, args: Arguments, start: Place): Promise<void> {
  const { readShell, readWords } = await import('./shell.ts');
  const { effects } = start.findings;
  const place = enterFolder(call, args, start);
  if (changesHowItRuns(args)) effects.add('unknown');
  for (const key of commandKeys(call, args)) {
    const given = args[key];
    const words = [given, args.args].flat().filter(isText);
    // Typed text without a line end is the start of a command whose rest comes in another call.
    if (key === 'chars' && !String(given).endsWith('\n')) effects.add('computed');
    if (isText(given)) readShell(given, place);
    if (key === 'commands' && words.length > 0) for (const line of words) readShell(line, place);
    else if (!isText(given) || words.length > 1) readWords(words, place);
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
    if (isShell && role === 'destination') findings.effects.add('network');
    const steers = role === 'target' || role === 'destination';
    const isPath = steers && (PATH_KEYS.has(key) || (namesOwnData(value) && !/\s/.test(value)));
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
    const patches = call.tool.endsWith('apply_patch') ? [call.args.input, call.args.patch].filter(isText) : [];
    const runs = profile.impact === 'execute' && profile.action !== 'interact';
    const hasLine = runs && shellArguments(call).some((args) => commandKeys(call, args).length > 0);
    const isShell = hasLine && !OTHER_LANGUAGE.test(call.tool.split(/__|\./).at(-1) ?? '');
    for (const patch of patches) touchPatch(patch, place());
    if (isShell) for (const args of shellArguments(call)) await readCommands(call, args, place());
    // Without text, `write_stdin` only waits for more output.
    else if (runs) findings.effects.add(call.tool.endsWith('write_stdin') ? 'read' : 'unknown');
    readArguments(call, profile, place, findings, isShell);
  }
  return {
    effects: [...findings.effects].sort(),
    programs: [...findings.programs].sort(),
    reaches_sluis: findings.reachesSluis,
  };
}
