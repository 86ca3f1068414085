// Recognizes sluis's own CLI, admin API and data folder. An agent that reached them could approve its own calls.

const SUBCOMMANDS = 'approvals|audit|keys|policy|rollout|store|serve|init|mcp|eval|doctor|demo|scan';
const RUNS_CLI = new RegExp(`(?<![\\w.-])sluis(?:@[\\w.^~-]{1,30})?["'\`,\\s[]{1,12}(?:${SUBCOMMANDS})\\b`, 'i');
/** A data folder with a name of the operator's choice is known only by the store's file. */
const DATA = /(?<![\w.-])(?:\.sluis|sluis\.db(?:-wal|-shm)?|\/var\/lib\/sluis)(?![\w-]|\.\w)/i;
const URLS = /(?:https?:\/\/|\blocalhost\b|\b\d{1,3}(?:\.\d{1,3}){3}|\[::1?\])[^\s"'`<>)]{1,2000}/gi;
/** Here the first step of a path is an account's name. */
const CODE_HOSTS = /^(?:github\.com|gitlab\.com|raw\.githubusercontent\.com|unpkg\.com)$/;

export const namesOwnData = (text: string): boolean => DATA.test(text);

export const isOwnProgram = (path: string): boolean =>
  /(?:^|[/\\])sluis(?:@[^/]*|\.cmd|\.exe)?$|(?:^|\/)sluis\/dist\/cli\/main\.js$/i.test(path);

/** Also takes an address without a scheme, as `curl` does, and a path alone. */
export function isAdminUrl(address: string): boolean {
  const trimmed = address.trim();
  const full = /^https?:|^\//i.test(trimmed) ? trimmed : `http://${trimmed}`;
  if (!URL.canParse(full, 'http://localhost')) return false;
  const { hostname, pathname } = new URL(full, 'http://localhost');
  const path = pathname.replace(/%([0-7][0-9a-f])/gi, (_escape, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return /^\/+sluis(?:\/|$)/i.test(path) && !CODE_HOSTS.test(hostname);
}

/** For code and commands that cannot be read exactly: whether their text spells out a way to sluis. */
export function spellsWayToSluis(code: string): boolean {
  if (!/sluis/i.test(code)) return false;
  if (RUNS_CLI.test(code) || namesOwnData(code) || /\/sluis\/api\/|sluis\/dist\/cli\//i.test(code)) return true;
  return (code.match(URLS) ?? []).some(isAdminUrl);
}
