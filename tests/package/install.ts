import { execFile } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../docs/pages.ts';

export const run = promisify(execFile);

export const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

const SQLITE = 'node_modules/better-sqlite3';
const BINARY = `${SQLITE}/build/Release/better_sqlite3.node`;

/** Packs the built project, and installs the tarball in `project` as a user would, but without compiling SQLite again. */
export async function installPacked(project) {
  const packed = await run('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', project], { cwd: ROOT });
  const [{ filename }] = Object.values(JSON.parse(packed.stdout));
  const overrides = { 'better-sqlite3': manifestOf(join(ROOT, SQLITE)).version };
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module', overrides }));
  const flags = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...flags, `./${filename}`], { cwd: project });
  mkdirSync(dirname(join(project, BINARY)), { recursive: true });
  copyFileSync(join(ROOT, BINARY), join(project, BINARY));
}

/** Adds the optional peers, as an application that uses those frameworks has them. */
export function addPeers(project) {
  for (const name of Object.keys(manifestOf(ROOT).peerDependencies)) {
    const place = join(project, 'node_modules', name);
    mkdirSync(dirname(place), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), place);
  }
}
