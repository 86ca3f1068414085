// What known programs do. Anything else is `unknown`.
import type { CommandEffect } from './types.ts';

export type Program = {
  readonly effect: CommandEffect;
  /** What its operands are: paths (the default), text, or a pattern and then paths. */
  readonly operands?: 'text' | 'pattern';
  /** By pattern on the arguments, joined with spaces. The first that fits replaces the effect. */
  readonly cases?: readonly (readonly [RegExp, CommandEffect])[];
};

const option = (options: string): RegExp => new RegExp(`(?:^| )(?:${options})`);
const subcommand = (names: string): RegExp => new RegExp(`^(?:${names})(?: |$)`);

const CHECKS =
  '(?:test|check|lint|build|typecheck|type-check|tsc|format|fmt|compile|verify|coverage)(?:[:_-][\\w:-]+)?';
const VERSION = [/^(?:--version|-v|-V|version|--help)$/, 'read'] as const;
/** Options with which a test runner or build tool runs a program of the caller's choice. */
const RUNS_OTHER = option(
  '--?(?:exec|toolexec|vettool|eval|script-shell|node-options|config[= ]\\S*=|init-script)|\\S*(?:SHELL|data:text)',
);

const PACKAGE_MANAGER: Program = {
  effect: 'unknown',
  cases: [
    VERSION,
    [RUNS_OTHER, 'unknown'],
    [
      subcommand(
        `(?:(?:--filter|-F|-w|--prefix|workspace) \\S+ |-r |-s |--silent )*(?:t|(?:run(?: -s| --silent)? )?${CHECKS})`,
      ),
      'test',
    ],
    [subcommand('ls|list|why|explain'), 'read'],
    [subcommand('i|install|ci|add|update|upgrade|publish|view|info|audit|outdated|login|search|create'), 'network'],
    [subcommand('token|config'), 'credentials'],
  ],
};

const buildTool = (checks: string, network: string): Program => ({
  effect: 'unknown',
  cases: [VERSION, [RUNS_OTHER, 'unknown'], [option(`(?:${network})(?: |$)`), 'network'], [subcommand(checks), 'test']],
});

const GIT: Program = {
  effect: 'unknown',
  cases: [
    VERSION,
    [option('--(?:out|ext-diff|exec|open-files|upload-pack|receive-pack)|-O'), 'unknown'],
    [subcommand('push|pull|fetch|clone|ls-remote|submodule|send-email'), 'network'],
    [/^config (?:--get |get )?(?:user\.\w+|remote\.\w+\.url)$|^remote(?: -v| get-url \w+)?$/, 'read'],
    [subcommand('config|remote'), 'agent_settings'],
    [subcommand('credential'), 'credentials'],
    [/^(?:clean|restore(?! --staged)|stash (?:drop|clear)|reset.* --hard|branch.* -D)\b/, 'destructive'],
    [/^(?:checkout|switch)\b.* (?:--|\.|-f|--force|--discard-changes)(?: |$)/, 'destructive'],
    [
      subcommand(
        'status|diff|log|show|blame|grep|ls-files|ls-tree|rev-parse|rev-list|describe|shortlog|cat-file|merge-base|check-ignore|worktree list',
      ),
      'read',
    ],
    [
      subcommand('add|commit|branch|checkout|switch|stash|tag|merge|mv|rm|reset|restore|revert|cherry-pick|init'),
      'edit',
    ],
  ],
};

/** Only scripts that print, delete or substitute. `sed` can also run commands and read or write any file. */
const sedPattern = (end: string): string =>
  String.raw`(?:(?!${end})[^\\\n[]|\\.|\[\^?(?:(?!${end})[^\\\n[\]^])+\])*${end}`;
const SED_ADDRESS = String.raw`(?:\d+|\$|/${sedPattern('/')})`;
const SED_REPLACE = String.raw`s([/|#,@])${sedPattern('\\1')}(?:(?!\1)[^\\\n]|\\.)*\1[gipI\d]*`;
export const PLAIN_SED = new RegExp(
  `^(?:(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\\+\\d+))?)?(?:[pdq=]|${SED_REPLACE})(?:; *|$))+$`,
);

const GROUPS: readonly (readonly [string, Program])[] = [
  [
    'echo true false pwd sleep which type whoami uname basename dirname seq tr exit nproc',
    { effect: 'read', operands: 'text' },
  ],
  ['printf', { effect: 'read', operands: 'text', cases: [[option('-v'), 'unknown']] }],
  ['set', { effect: 'credentials', operands: 'text', cases: [[/^[-+][euxo]+(?: pipefail)?$/, 'read']] }],
  ['date', { effect: 'read', cases: [[option('-s|--s'), 'unknown']] }],
  [
    'ls cat head tail wc nl cut paste comm diff cmp stat file du df realpath readlink column tac od md5sum sha256sum shasum',
    { effect: 'read' },
  ],
  // `test -v` evaluates an array subscript, and with it any command in there.
  ['test', { effect: 'read', cases: [[/[[$`]/, 'unknown']] }],
  ['command', { effect: 'unknown', operands: 'text', cases: [[/^-v [\w.-]+$/, 'read']] }],
  ['source .', { effect: 'unknown', cases: [[/^\.?venv\/bin\/activate$/, 'test']] }],
  ['sort tree', { effect: 'read', cases: [[option('-[a-zA-Z]*o|--o|--co'), 'unknown']] }],
  ['uniq', { effect: 'edit', cases: [[/^(?:-\w+ )*\S*$/, 'read']] }],
  [
    'grep egrep fgrep rg',
    { effect: 'read', operands: 'pattern', cases: [[option('--pre|--hostname-bin'), 'unknown']] },
  ],
  ['jq', { effect: 'read', operands: 'pattern', cases: [[/(?<![.\w])env\b|\$ENV/, 'credentials']] }],
  [
    'awk',
    { effect: 'read', operands: 'pattern', cases: [[/system|getline|ENVIRON|ARGV|[|>@]|(?:^| )-(?!F)/, 'unknown']] },
  ],
  [
    'sed',
    {
      effect: 'read',
      operands: 'pattern',
      cases: [
        [option('-[a-zA-Z]*f|--f'), 'unknown'],
        [option('-[a-zA-Z]*i|--i'), 'edit'],
      ],
    },
  ],
  [
    'find',
    {
      effect: 'read',
      cases: [
        [option('-(?:exec|ok|fprint|fls)'), 'computed'],
        [option('-delete'), 'destructive'],
      ],
    },
  ],
  ['fd', { effect: 'read', operands: 'pattern', cases: [[option('-[a-zA-Z]*[xX]|--exec'), 'computed']] }],
  ['mkdir touch cp mv ln tee rmdir chmod', { effect: 'edit' }],
  ['rm', { effect: 'edit', cases: [[/(?:^| )(?:\.{1,2}\/?|(?:\.\/)?\*|\/|~\/?)(?: |$)/, 'destructive']] }],
  ['dd shred mkfs kill pkill killall', { effect: 'destructive' }],
  ['printenv security', { effect: 'credentials', operands: 'text' }],
  ['claude codex gemini crontab', { effect: 'agent_settings' }],
  [
    'curl wget http https nc ncat netcat socat ssh scp sftp rsync ftp telnet ping dig nslookup host whois gh glab aws gcloud az kubectl docker apt apt-get brew gem',
    { effect: 'network' },
  ],
  ['git', GIT],
  ['npm pnpm yarn bun', PACKAGE_MANAGER],
  [
    'vitest jest mocha ava tsc eslint prettier biome pytest unittest tox mypy pyright ruff black flake8 pylint gofmt rustfmt rspec rubocop phpunit ctest golangci-lint',
    { effect: 'test', cases: [[RUNS_OTHER, 'unknown']] },
  ],
  ['node', { effect: 'unknown', cases: [VERSION, [/^--(?:test|check)(?: [^- ]\S*)*$/, 'test']] }],
  ['python python3', { effect: 'unknown', cases: [VERSION] }],
  ['go', buildTool('test|build|vet|fmt|list', 'get|install|download|tidy')],
  ['cargo', buildTool('test|build|check|clippy|fmt|nextest', 'install|add|publish|fetch|update')],
  ['dotnet swift mix deno playwright', buildTool('test|build|check|lint|fmt|format', 'install|add|publish|restore')],
  ['pip pip3 uv poetry bundle', buildTool('check|list|show|freeze', 'install|add|sync|download|publish')],
  [
    'mvn mvnw gradle gradlew',
    buildTool(`(?:-\\w+ |clean )*(?:${CHECKS}|package)(?: -\\S+| --tests \\S+)*$`, 'deploy|publish'),
  ],
  ['make just', { effect: 'unknown', cases: [[new RegExp(`^(?:(?:-j\\d*|-s|all|${CHECKS})(?: |$))*$`), 'test']] }],
];

export const PROGRAMS: ReadonlyMap<string, Program> = new Map(
  GROUPS.flatMap(([names, program]) => names.split(' ').map((name) => [name, program] as const)),
);
