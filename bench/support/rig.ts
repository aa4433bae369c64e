import { setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg, release, tmpdir, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { Redis } from 'ioredis';
import postgres from 'postgres';
import { startPostgres, startRedis } from '../../test/support/servers.ts';

/** The servers and the scratch folder, which last for all the benchmarks. */
export interface Rig {
  redisUrl: string;
  databaseUrl: string;
  folder: string;
  /** Aborts on Ctrl-C and at the end, which stops every process that was started with it. */
  signal: AbortSignal;
}

export async function withRig(act: (rig: Rig) => Promise<void>): Promise<void> {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  // Not `once`: tsx ends a process at once if a signal finds no listener left.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => ending.abort());
  const folder = await mkdtemp(join(tmpdir(), 'specmill-bench-'));
  const cleanups = [() => rm(folder, { recursive: true, force: true, maxRetries: 3 })];
  try {
    const redis = await startRedis();
    cleanups.push(redis.cleanup);
    const database = await startPostgres({ durable: true });
    cleanups.push(database.cleanup);
    await act({ redisUrl: redis.url, databaseUrl: database.url, folder, signal: ending.signal });
  } finally {
    ending.abort();
    await Promise.all(cleanups.map((cleanup) => cleanup()));
  }
}

export async function describeRig({ redisUrl, databaseUrl }: Rig): Promise<string> {
  const [redis, sql] = [new Redis(redisUrl), postgres(databaseUrl)];
  const redisVersion = /redis_version:(\S+)/.exec(await redis.info('server'))?.[1];
  const [server] = await sql`
    select split_part(current_setting('server_version'), ' ', 1) as version, current_setting('fsync') as fsync`;
  await Promise.all([redis.quit(), sql.end()]);
  const git = (await execa('git', ['--version'])).stdout;
  const memoryGb = (totalmem() / 2 ** 30).toFixed(0);
  return [
    `${availableParallelism()} × ${cpus()[0]?.model}, ${memoryGb} GB, ${type()} ${release()}, load ${loadavg()[0]?.toFixed(1)} at the start`,
    `Node ${process.version}, ${git}, Redis ${redisVersion} (append-only file), Postgres ${server?.version} (fsync ${server?.fsync})`,
    'The model is a stand-in. It and both servers run on this machine.',
  ].join('\n');
}
