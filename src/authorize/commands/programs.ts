// What one command does, given its words.
import { isAdminUrl, isOwnProgram, spellsWayToSluis } from './own.ts';
import { touchPath } from './paths.ts';
import { PLAIN_SED, PROGRAMS, type Program } from './program-table.ts';
import type { CommandEffect, Place } from './types.ts';

/** Programs that run the rest of their arguments, with the options that do not change what that is. */
const WRAPPERS =
  /^(?:timeout(?: -k \S+)? \d\S*|time|nice(?: -n -?\d+)?|nohup|command|exec|env|(?:uv|poetry|pipenv) run|bundle exec|python3? -m|xargs(?: -0| -r)*(?= (?:wc|ls|stat)(?: |$))) (?!-)/;
/** These download a program that is not installed. */
const FETCHING_WRAPPERS =
  /^(?:npx|bunx|pnpx|uvx|(?:npm|pnpm|yarn) (?:exec|dlx|x))(?: -y| --yes| --no-install| --)* (?!-)/;
const PACKAGE_BINARY = /^(?:pnpm|yarn|bun)(?: run)? (?=(?:vitest|jest|tsc|eslint|prettier|biome|sluis)(?: |$))/;
const TRUSTED_FOLDER =
  /^(?:\/(?:usr\/(?:local\/)?)?bin|(?:\.\/)?(?:node_modules\/\.bin|\.?venv\/bin))\/|^\.\/(?=(?:gradlew|mvnw)$)/;
const HARMLESS_VARIABLE =
  /^(?:CI|DEBUG|TZ|LANG|LC_\w+|(?:NO|FORCE)_COLOR|(?:NODE|RAILS|APP|MIX)_ENV|RUST_(?:LOG|BACKTRACE)|PYTHON(?:PATH|UNBUFFERED|DONTWRITEBYTECODE)|CGO_ENABLED)$/;
/** Options whose value is no file that the program opens. */
const TEXT_OPTION = /^(?:-e|--regexp|--exclude(?:-dir)?|--ignore|-i?(?:name|path))$/;
const GIT_TEXT_OPTION = /^(?:-a?m|--message|--grep|-S)$/;
const MAX_WRAPPERS = 8;

/** Many variables make a program run another one, so only a few pass. */
export function setVariable(name: string, { findings }: Place): void {
  if (!HARMLESS_VARIABLE.test(name)) findings.effects.add('unknown');
}

function operandsOf(name: string, program: Program, args: readonly string[]): { paths: string[]; patterns: string[] } {
  const paths: string[] = [];
  const patterns: string[] = [];
  const takesPattern = program.operands === 'pattern';
  let needsPattern =
    takesPattern && !args.some((arg) => /^-[a-zA-Z]*[ef]|^--(?:regexp|file|expression|from-file)/.test(arg));
  const isTextOption = (arg = '') => {
    if (name === 'git') return GIT_TEXT_OPTION.test(arg);
    return (name === 'find' || name === 'sed' || /grep$|^rg$/.test(name)) && TEXT_OPTION.test(arg);
  };
  for (const [at, arg] of args.entries()) {
    const [flag = '', value] = arg.startsWith('-') ? arg.split('=', 2) : [];
    if (isTextOption(args[at - 1]) && !isTextOption(args[at - 2])) patterns.push(arg);
    else if (flag !== '' && !isTextOption(flag)) paths.push(value ?? arg.replace(/^--.*|^-[a-zA-Z]*/s, ''));
    else if (flag !== '' || arg === '' || (/^\d+$/.test(arg) && /^-[ABCm]$/.test(args[at - 1] ?? ''))) continue;
    else if (needsPattern) {
      patterns.push(arg);
      needsPattern = false;
    } else paths.push(arg);
  }
  // Git names a file of another revision as `HEAD:path`.
  return {
    paths: paths.filter((path) => path !== '').map((path) => (name === 'git' ? path.replace(/^[\w~^-]*:/, '') : path)),
    patterns,
  };
}

function runKnown(name: string, program: Program, args: readonly string[], place: Place): CommandEffect {
  const line = args.join(' ');
  const effect = program.cases?.find(([pattern]) => pattern.test(line))?.[1] ?? program.effect;
  place.findings.programs.add(name);
  if (program.operands === 'text') return effect;
  const { paths, patterns } = operandsOf(name, program, args);
  // Git's own edits change its records and not the files that they name. A formatter changes what it is given.
  const changesFiles =
    name === 'git' ? /^(?:mv|rm|checkout|init) /.test(line) : effect === 'edit' || effect === 'destructive';
  const formats = effect === 'test' && /(?:^| )(?:--write|--fix|-w)(?: |$)/.test(line);
  for (const path of paths) touchPath(path, changesFiles || formats ? 'edit' : 'read', place);
  const isPlainSed =
    patterns.length > 0 &&
    patterns.every((script) => PLAIN_SED.test(script)) &&
    !/--expr|(?:^| )-[a-zA-Z]*e\S/.test(line);
  return name === 'sed' && !isPlainSed ? 'unknown' : effect;
}

/** `git -C DIR` and `git --no-pager` come before the subcommand. */
function withoutGitOptions(args: readonly string[], place: Place): readonly string[] {
  const rest = args[0] === '--no-pager' ? args.slice(1) : args;
  if (rest[0] !== '-C' || rest[1] === undefined) return rest;
  touchPath(rest[1], 'edit', place);
  return rest.slice(2);
}

/** `runShell` reads the command line that `bash -c` is given. */
export function runProgram(words: readonly string[], place: Place, runShell: (line: string) => void, depth = 0): void {
  const { findings } = place;
  const [first = '', ...args] = words;
  const name = first.replace(TRUSTED_FOLDER, '');
  const again = (rest: readonly string[]) => runProgram(rest, place, runShell, depth + 1);
  // A word with a space in it is one argument, and must not pass for several.
  const line = [name, ...args].map((word) => word.replace(/\s/g, '_')).join(' ');
  const fetching = FETCHING_WRAPPERS.exec(line);
  const wrapper = fetching ?? WRAPPERS.exec(line) ?? PACKAGE_BINARY.exec(line);
  const assigned = depth > 0 ? /^(\w+)=/.exec(first)?.[1] : undefined;
  const program = PROGRAMS.get(name);

  if (isOwnProgram(first) || (/^(?:node|bun|tsx|sudo)$/.test(name) && isOwnProgram(args[0] ?? ''))) {
    findings.reachesSluis = true;
  }
  if (assigned !== undefined && depth < MAX_WRAPPERS) {
    setVariable(assigned, place);
    again(args);
  } else if (wrapper && depth < MAX_WRAPPERS) {
    const rest = words.slice(wrapper[0].split(' ').length - 1);
    if (fetching && PROGRAMS.get(rest[0] ?? '')?.effect !== 'test' && rest[0] !== 'playwright')
      findings.effects.add('network');
    again(rest);
  } else if (/^(?:ba|z|da)?sh$/.test(name) && /^-l?c$/.test(args[0] ?? '') && args.length === 2) {
    runShell(args[1] ?? '');
  } else {
    const effect = program
      ? runKnown(name, program, name === 'git' ? withoutGitOptions(args, place) : args, place)
      : name === 'env' && args.length === 0
        ? 'credentials'
        : 'unknown';
    findings.effects.add(effect);
    if (!program) for (const arg of args) touchPath(arg, 'read', place);
    if (
      effect === 'network' &&
      args.some((arg) => /[.:]|^localhost/.test(arg.split('/')[0] ?? '') && isAdminUrl(arg))
    ) {
      findings.reachesSluis = true;
    }
    // `gh pr create` and the like carry prose, in which sluis may well be mentioned.
    const runsText = effect === 'unknown' || effect === 'computed' || /^(?:ssh|docker|kubectl)$/.test(name);
    if (runsText && spellsWayToSluis(args.join(' '))) findings.reachesSluis = true;
  }
}
