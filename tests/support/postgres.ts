import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from './serve.ts';

const DEBIAN = '/usr/lib/postgresql';

/** Debian's newest server, or else the one on the PATH. */
function program(name) {
  const [newest] = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  return newest ? join(DEBIAN, newest, 'bin', name) : name;
}

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

export async function query(url, sql, parameters = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, parameters)).rows;
  } finally {
    await client.end();
  }
}

/**
 * A server of its own, in a temporary folder and on loopback only. `createDatabase()` gives the URL of a new empty
 * database, `crash()` and `start()` take the server away and bring it back, and `close()` removes it.
 */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'sluis-postgres-'));
  const options = { ...account(), cwd: folder };
  if (options.uid) chownSync(folder, options.uid, options.gid);
  const setUp = ['-D', folder, '-U', 'sluis', '--auth=trust', '--no-sync', '--encoding=UTF8', '--locale=C'];
  await promisify(execFile)(program('initdb'), setUp, options);
  const port = await freePort();
  const urlOf = (database) => `postgres://sluis@127.0.0.1:${port}/${database}`;
  let running;
  let databases = 0;

  async function start() {
    // Only the server ever crashes, never the machine, and -F spares each recovery a sync of every file.
    const child = spawn(
      program('postgres'),
      ['-D', folder, '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F'],
      options,
    );
    running = { child, closed: once(child, 'close') };
    let log = '';
    await new Promise((resolve, reject) => {
      child.stderr.on('data', (chunk) => {
        log = log.slice(-2000) + chunk;
        if (log.includes('ready to accept connections')) resolve();
      });
      running.closed.then(() => reject(new Error(`PostgreSQL ended: ${log}`)), reject);
    });
  }

  /** An immediate shutdown, which recovers from the log as after a crash. */
  async function crash() {
    running.child.kill('SIGQUIT');
    await running.closed;
  }

  await start();
  return {
    start,
    crash,
    async createDatabase() {
      const name = `store_${++databases}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async close() {
      await crash();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
