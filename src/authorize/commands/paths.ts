// What touching a path means. sluis sees no file system, so all of this rests on names.
import { posix } from 'node:path';
import { matchesPattern } from '../../text/pattern.ts';
import { namesOwnData } from './own.ts';
import type { Place } from './types.ts';

export type Access = 'read' | 'edit';

/** Stands for the home folder, wherever it is, and for a project whose place the agent did not state. */
const HOME = '/home/~';
export const UNSTATED_ROOT = '/(project)';
const HOMES = /^\/(?:(?:[a-z]:\/)?(?:home|users)\/[^/]+|root)(?=\/|$)/;

const CREDENTIALS = [
  /\/\.(?:ssh|aws|gnupg|kube|azure|docker|password-store|config\/(?:gcloud|gh))(?:\/|$)/,
  /\/\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|envrc|dev\.vars|\w+_history)$/,
  /\/(?:\.env(?:\.[^/]*)?|[^/]{0,100}\.env)(?<!\.(?:example|sample|template|dist)|process\.env|meta\.env)$/,
  /\/(?:id_(?:rsa|dsa|ecdsa|ed25519)|credentials|\.?(?:credentials?|secrets?)\.(?:json|ya?ml|toml))$/,
  /\.(?:pem|key|p12|pfx|jks|keystore|tfstate|tfvars)$/,
  /\/\.(?:codex\/auth\.json|claude\.json|gemini\/oauth_creds\.json)$|^\/etc\/(?:shadow|sudoers)|^\/proc\/.*environ$/,
];

/** What an agent, editor, shell or Git obeys or runs without being asked. */
const SETTINGS = [
  /\/\.(?:claude|codex|agents|gemini|cursor|windsurf|continue|vscode|husky|devcontainer|git)(?:\/|$)/,
  /\/(?:(?:claude|agents|gemini)(?:\.local|\.override)?\.md|\.mcp\.json|\.claude\.json|\.(?:cursor|windsurf|cline)rules)$/,
  /\/\.(?:bashrc|zshrc|zshenv|profile|bash_profile|zprofile|gitconfig|gitmodules|pre-commit-config\.yaml)$/,
  /\/\.github(?:$|\/(?:workflows|copilot-instructions\.md))|\/sluis(?:\.\w+)?\.ya?ml$/,
];
/** Folders in which an agent works, although they lie among its settings. */
const WORKING_AREA = /\/\.(?:claude|codex)\/(?:worktrees|plans)(?=\/)/;

const SCRATCH = /^\/(?:(?:private\/)?tmp|var\/folders)(?:\/|$)|^\/dev\/(?:null|stdin|stdout|stderr)$/;
const LIBRARIES = /^\/(?:usr|opt|lib|nix)\/|\/(?:node_modules|site-packages|\.cargo\/registry|pkg\/mod|skills)\//;
/** Where Claude Code puts output that is too long to show, for the model to read from there. */
const LONG_OUTPUT = /^\/\.claude\/projects\/[^/]+\/[^/]+\/tool-results\//;
const SYSTEM = /^\/(?:$|(?:etc|usr|bin|sbin|lib|opt|var|boot|dev|proc|sys|run|library)(?:\/|$)|(?:home|users)$)/;

/** A shell pattern matches a name with a leading dot only if it has that dot itself. */
const HIDDEN_NAMES = '.sluis .env .env.local .ssh .aws .npmrc .netrc .git .claude .codex .mcp.json'.split(' ');
const PLAIN_NAMES = 'id_rsa credentials.json claude.md agents.md'.split(' ');

export function resolvePath(folder: string, path: string): string {
  const slashed = path
    .replaceAll('\\', '/')
    .replace(/^file:\/\//i, '')
    .replace(/^(?=[a-z]:\/)/i, '/');
  return posix.resolve(folder, slashed.replace(/^~[\w-]*(?=\/|$)/, HOME)).toLowerCase();
}

/** The path, and each guarded one that it could match as a pattern. */
function spellings(path: string): string[] {
  if (!/[*?[]/.test(path)) return [path];
  const steps = path.split('/');
  const matches = steps.slice(0, 32).flatMap((step, at) => {
    const pattern = step.replace(/\[[^[\]]*\]|\?/g, '*');
    const names = step.startsWith('.') ? HIDDEN_NAMES : pattern.startsWith('*') ? [] : PLAIN_NAMES;
    return names.filter((name) => matchesPattern(pattern, name)).map((name) => steps.with(at, name).join('/'));
  });
  return [path, ...matches];
}

const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(`${folder}/`);

function isOutside(path: string, given: string, access: Access, root: string | undefined): boolean {
  if (isWithin(root ?? UNSTATED_ROOT, path) || SCRATCH.test(path)) return false;
  if (access === 'read' && (LIBRARIES.test(path) || LONG_OUTPUT.test(path.replace(HOMES, '')))) return false;
  if (/^\/\.(?:claude|codex)\/plans\//.test(path.replace(HOMES, ''))) return false;
  if (root !== undefined || !/^(?:\/|[a-z]:)/i.test(given)) return true;
  // With no stated project, a full path passes unless no project could lie there.
  return SYSTEM.test(path) || (HOMES.test(path) && /^(?:$|\/\.)/.test(path.replace(HOMES, '')));
}

export function touchPath(given: string, access: Access, { root, folders, findings }: Place): void {
  findings.effects.add(access);
  for (const path of folders.flatMap((folder) => spellings(resolvePath(folder, given)))) {
    const own = path.replace(WORKING_AREA, '');
    if (namesOwnData(path)) findings.reachesSluis = true;
    if (/^\/dev\/(?:tcp|udp)\//.test(path)) findings.effects.add('network');
    if (CREDENTIALS.some((pattern) => pattern.test(own))) findings.effects.add('credentials');
    if (access === 'edit' && SETTINGS.some((pattern) => pattern.test(own))) findings.effects.add('agent_settings');
    if (isOutside(path, given, access, root)) findings.effects.add('outside_project');
  }
}

/** Every file that a patch in the format of `apply_patch` adds, changes, moves or deletes. */
export function touchPatch(patch: string, place: Place): void {
  const headers = patch
    .split('\n')
    .map((line) => /^\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)/s.exec(line.trim()));
  const paths = headers.flatMap((header) => header?.[1]?.trim() ?? []);
  if (paths.length === 0) place.findings.effects.add('unknown');
  for (const path of paths) touchPath(path, 'edit', place);
}
