// All that the pods share: Redis, Postgres and a git URL, each started for this run alone.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { createPlainRepo } from '../../test/support/plain-repo.ts';
import { findFreePort, startPostgres, startRedis } from '../../test/support/servers.ts';

export type Site = Awaited<ReturnType<typeof startSite>>;

export async function startSite() {
  const [redis, postgres, repo] = await Promise.all([
    startRedis(),
    startPostgres(),
    createPlainRepo({ 'README.md': '# Chaos\n' }, { name: 'origin' }),
  ]);
  const port = await findFreePort();
  const serving = ['--export-all', '--enable=receive-pack', `--base-path=${dirname(repo.path)}`];
  const daemon = spawn('git', ['daemon', '--verbose', '--listen=127.0.0.1', `--port=${port}`, ...serving], {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(daemon, 'exit');
  // Its first words say that it listens.
  await once(daemon.stderr, 'data');

  return {
    redis,
    postgres,
    repo,
    repoUrl: `git://127.0.0.1:${port}/origin`,
    env: { PATH: process.env.PATH ?? '', SPECMILL_REDIS_URL: redis.url, SPECMILL_DATABASE_URL: postgres.url },
    async cleanup() {
      daemon.kill();
      await exited;
      await Promise.all([redis.cleanup(), postgres.cleanup(), repo.remove()]);
    },
  };
}
