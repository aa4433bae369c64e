import { readdirSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { execa } from 'execa';
import postgres from 'postgres';
import { expect, onTestFinished, test } from 'vitest';
import { readSettings } from '../../core/config/settings.ts';
import { topicsOf } from '../../core/delivery/delivery.ts';
import { hasWarningOn } from '../../db/builds/warnings.ts';
import { openStore } from '../../db/open-store.ts';
import { listBuilds } from '../../db/views/report.ts';
import { startModel } from '../stand-ins/model/server.ts';
import { runCli } from '../support/cli.ts';
import { tasksOn } from '../support/spec.ts';
import { backends, createTestEnv } from '../support/store.ts';
import { locateRepoAt, reply } from './scenario.ts';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
const cases = readdirSync(FIXTURES).flatMap((version) =>
  backends.map((backend) => [version, backend] as const),
);

async function restore(folder: string, env: Record<string, string>, edits = '') {
  if (!env.SPECMILL_DATABASE_URL) {
    await mkdir(env.SPECMILL_HOME!);
    const input = brotliDecompressSync(await readFile(join(folder, 'store.tar.br')));
    return execa({ input })`tar -xf - -C ${env.SPECMILL_HOME!}`;
  }
  const dump = await readFile(join(folder, 'dump.sql'), 'utf8');
  const sql = postgres(env.SPECMILL_DATABASE_URL, { max: 1, onnotice: () => {} });
  const withoutPsqlCommands = dump.replace(/^\\(un)?restrict .*$/gm, '');
  return sql
    .unsafe(`drop schema specmill cascade; ${withoutPsqlCommands}; ${edits}`)
    .finally(() => sql.end());
}

test.each(cases)(
  'what %s stored (%s) opens whole, and its unfinished build resumes',
  async (version, backend) => {
    const folder = join(FIXTURES, version, backend);
    const { env, cleanup } = await createTestEnv(backend);
    const model = await startModel(reply);
    onTestFinished(async () => {
      await model.close();
      await cleanup();
    });
    const repo = join(env.HOME!, 'project.git');
    await execa`git clone --bare ${join(folder, 'repo.bundle')} ${repo}`;
    await Promise.all([locateRepoAt(env.HOME!, repo), restore(folder, env)]);
    const cli = async (...args: string[]) =>
      JSON.parse((await runCli([...args, '--json'], { env: { ...env, ...model.env, HOLD: '0' } })).stdout);

    const builds = JSON.parse(await readFile(join(folder, 'builds.json'), 'utf8'));
    for (const build of builds) expect(await cli('status', build.buildId)).toMatchObject(build);

    const resumed = await cli('resume', builds[1].buildId);
    expect(resumed.status).toBe('completed');
    const git = async (...args: string[]) => (await execa('git', args, { cwd: repo })).stdout;
    expect(await tasksOn({ git }, resumed.branch)).toEqual(['1', '2', '3']);
    expect(new Set(model.requests.map(({ taskId }) => taskId))).toEqual(new Set(['3']));
  },
);

test.runIf(backends.includes('servers'))(
  'what 0.1.0 said only in words is known after the upgrade',
  async () => {
    const { env, cleanup } = await createTestEnv('servers');
    onTestFinished(cleanup);
    await restore(
      join(FIXTURES, '0.1.0/servers'),
      env,
      `update specmill.build_executions set error = 'Raise it with \`specmill resume b --budget USD\`.' where title = 'Unfinished';
    insert into specmill.build_warnings (build_id, key, message)
      select id, 'k', 'The pull request is not up to date. To try again: specmill resume b' from specmill.build_executions`,
    );
    const store = await openStore(readSettings(env), { role: 'command' });
    onTestFinished(() => store.close());

    const { builds } = await listBuilds(store.db, { limit: 2, offset: 0 });
    expect(builds).toMatchObject([{ overBudget: true }, { overBudget: false }]);
    expect(builds[1]!.warnings).toContain(
      'The pull request is not up to date. To try again: specmill resume b',
    );
    expect(await hasWarningOn(store.db, builds[1]!.buildId, [topicsOf('github').failed])).toBe(true);
  },
);
