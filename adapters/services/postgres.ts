import { execFile } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { BuildStop } from '../../core/base/errors.ts';
import { quote } from '../../core/base/shell.ts';
import type { Environment } from '../../core/config/settings.ts';
import { remove } from '../git/worktree/files.ts';
import { NOBODY } from '../sandbox/bubblewrap.ts';
import { findProgram } from '../sandbox/find-program.ts';
import { runCommand } from '../sandbox/run-command.ts';
import { type Berth, missingProgram, SAYS_READY, type Server } from './server.ts';

/** Debian keeps the server's programs off PATH, in a folder for each version. */
const DEBIAN = '/usr/lib/postgresql';
const INITDB_MS = 120_000;
const LOCALE = process.platform === 'linux' ? 'C.UTF-8' : 'en_US.UTF-8';
const SETTINGS = [
  ...['listen_addresses=localhost', 'unix_socket_directories=', 'max_connections=200', 'timezone=UTC'],
  ...['fsync=off', 'full_page_writes=off', 'lc_messages=C'],
  // A container's /dev/shm is small, and a killed server would leave its files there.
  'dynamic_shared_memory_type=mmap',
];
/** Postgres refuses to run as root. It keeps root's way through folders, since its data is in root's. */
const LEAVE_ROOT = `setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups --inh-caps=+dac_override --ambient-caps=+dac_override`;

/** The folder that holds initdb and postgres. */
function findPostgres(env: Environment): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [env.PATH ?? '', ...versions.map((version) => join(DEBIAN, version, 'bin'))];
  const program = findProgram('postgres', { PATH: folders.join(delimiter) });
  if (!program) throw missingProgram('postgres', 'postgres', 'postgresql');
  return dirname(realpathSync(program));
}

/** Each run gets a copy of one empty cluster, which takes a tenth of the time that initdb does. */
export async function planPostgres(berth: Berth): Promise<Server> {
  const { folder, port, isExposed } = berth;
  const bin = findPostgres(berth.env);
  const template = await ensureTemplate(bin, berth);
  if (!berth.isKept) {
    await promisify(execFile)('cp', ['-R', template, folder]);
    // Where nobody else can connect, tests may use whatever password they have written down.
    writeFileSync(join(folder, 'pg_hba.conf'), `host all all all ${isExposed ? 'md5' : 'trust'}\n`);
  }
  const password = isExposed ? readFileSync(join(template, 'password'), 'utf8') : 'postgres';
  const flags = `-D ${quote(folder)} -p ${port} ${SETTINGS.map((setting) => `-c ${setting}`).join(' ')}`;
  return {
    ...SAYS_READY,
    start: `rm -f "$SERVICE_DIR/postmaster.pid"; ${asOwner(berth, join(bin, 'postgres'))} ${flags}`,
    signal: 'INT',
    env: {
      DATABASE_URL: `postgresql://postgres:${password}@127.0.0.1:${port}/postgres`,
      PGHOST: '127.0.0.1',
      PGPORT: String(port),
      PGUSER: 'postgres',
      PGPASSWORD: password,
      PGDATABASE: 'postgres',
      PGSSLMODE: 'disable',
    },
  };
}

async function ensureTemplate(bin: string, berth: Berth): Promise<string> {
  const { folder, home, options } = berth;
  const version = createHash('sha256').update(`${bin} ${statSync(join(bin, 'postgres')).mtimeMs}`);
  const template = join(home, 'services', `postgres-${version.digest('hex').slice(0, 16)}`);
  if (existsSync(template)) return template;

  const [data, password] = [join(folder, 'data'), join(folder, 'password')];
  mkdirSync(folder);
  writeFileSync(password, randomBytes(16).toString('hex'), { mode: 0o600 });
  const flags = `-D ${quote(data)} -U postgres --pwfile=${quote(password)} -A md5 -E UTF8 --locale=${LOCALE} --wal-segsize=1`;
  const { exitCode, output } = await runCommand(`${asOwner(berth, join(bin, 'initdb'))} --no-sync ${flags}`, {
    ...options,
    // Every repository gets this cluster, so none of this one's programs may have a hand in it.
    env: { PATH: '/usr/bin:/bin' },
    gateway: undefined,
    timeoutMs: INITDB_MS,
  });
  if (exitCode !== 0) {
    throw new BuildStop(
      'The service "postgres" could not make its database.',
      'Mend that and resume.',
      output.trim(),
    );
  }
  renameSync(password, join(data, 'password'));
  mkdirSync(dirname(template), { recursive: true, mode: 0o700 });
  try {
    renameSync(data, template);
  } catch (error) {
    // Another check got there first.
    if (!existsSync(template)) throw error;
  }
  await remove(folder);
  return template;
}

/** In a sandbox, root has become nobody already. */
function asOwner({ folder, options }: Berth, program: string): string {
  return options.sandbox || process.getuid?.() !== 0
    ? `exec ${quote(program)}`
    : `chown -R ${NOBODY} ${quote(folder)} && exec ${LEAVE_ROOT} ${quote(program)}`;
}
