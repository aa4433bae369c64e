import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { sql } from 'drizzle-orm';
import { bigint, json } from 'drizzle-orm/pg-core';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { readSettings } from '../../core/config/settings.ts';
import { notify } from '../../db/base/channels.ts';
import { migrate } from '../../db/base/migrate.ts';
import { rowsOf } from '../../db/base/raw.ts';
import type { OpenOptions, StoreRole } from '../../db/base/store.ts';
import { openStore } from '../../db/open-store.ts';
import { bytes, instant, prose, specmill } from '../../db/schema/columns.ts';
import { canStartServers, findFreePort, startPostgres, startRedis } from '../support/servers.ts';
import { type Backend, backends, createTestEnv, oneBackend } from '../support/store.ts';
import { V8_FLAGS } from '../support/v8-flags.ts';

const job = { queue: 'write', id: 'job', name: 'job', data: {}, priority: 1 } as const;
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 60_000 });

async function prepare(backend: Backend) {
  const { env, cleanup } = await createTestEnv(backend);
  onTestFinished(cleanup);
  return {
    env,
    async open(role: StoreRole, options: Partial<OpenOptions> = {}) {
      const store = await openStore(readSettings(env), { role, ...options });
      onTestFinished(() => store.close());
      return store;
    },
    async spawnHolder(role: StoreRole, holds: 'job' | 'transaction') {
      const script = [...V8_FLAGS, '--import', 'tsx', 'test/db/store-process.ts', role, holds];
      const child = spawn(process.execPath, script, { env, stdio: ['pipe', 'pipe', 'inherit'] });
      onTestFinished(() => void child.kill('SIGKILL'));
      await once(child.stdout, 'data');
      return child;
    },
  };
}

describe.each(backends)('a store: %s', (backend) => {
  it('returns awkward values as they were stored, and refuses a newer store', async () => {
    const { open } = await prepare(backend);
    const [writer, reader] = [await open('run'), await open('command')];
    const table = specmill.table('odd', {
      j: json(),
      b: bytes(),
      t: instant(),
      n: bigint({ mode: 'number' }),
      p: prose(),
    });
    await writer.db.execute(
      sql`create table specmill.odd (j json, b bytea, t timestamptz, n bigint, p text)`,
    );
    const row = {
      j: { text: 'a\0b\ud800', list: ['1'] },
      b: Buffer.alloc(300_000, '00ff5c', 'hex'),
      t: new Date(1e12 + 7),
      n: 2 ** 53 - 1,
    };
    await reader.db.insert(table).values({ ...row, p: '\uFEFFa\0é\ud800' });
    for (const { db } of [writer, reader]) {
      const [{ b, ...read }] = (await db.select().from(table)) as any;
      expect(b.equals(row.b)).toBe(true);
      expect(read).toEqual({ ...row, b: undefined, p: '\uFEFFa\uFFFDé\uFFFD' });
      expect(await rowsOf(db, sql`select n, t from specmill.odd`)).toEqual([
        { n: row.n, t: '2001-09-09 01:46:40.007+00' },
      ]);
      await expect(db.execute(sql`select 1 / 0`)).rejects.toMatchObject({ cause: { code: '22012' } });
    }
    await writer.db.execute(sql`insert into specmill.migrations values (999, 'next')`);
    await expect(migrate(reader.db, 'It')).rejects.toThrow('newer version');
  });

  it("runs a killed worker's job again", async () => {
    const { open, spawnHolder } = await prepare(backend);
    const store = await open('command');
    const queues = store.queues('specmill');
    await queues.add([job]);
    (await spawnHolder('run', 'job')).kill('SIGKILL');
    queues.work('write', async () => {}, { concurrency: 1, onError: () => {} });
    await eventually(async () => expect(await queues.stateOf(job)).toBe('completed'));
    expect(store.owner).toBe(null);
  });
});

describe('the embedded store', () => {
  it('passes from owner to owner by role, under a long path and over a half-made store', async () => {
    const { env, open } = await prepare('embedded');
    env.SPECMILL_HOME = join(env.HOME!, 'long'.repeat(40));
    mkdirSync(join(env.SPECMILL_HOME, 'store/data'), { recursive: true });
    for (const file of ['unfinished', 'data/PG_VERSION'])
      writeFileSync(join(env.SPECMILL_HOME, 'store', file), 'x');
    await expect(open('worker')).rejects.toThrow('specmill serve');

    const commands = await Promise.all([open('command'), open('command'), open('command')]);
    expect(commands.filter(({ owner }) => owner === null)).toHaveLength(1);
    const heard = vi.fn();
    await commands[0].listen('news', heard);
    const run = await open('run');
    await Promise.all(commands.map((store) => store.ping()));
    expect([run, ...commands].map(({ owner }) => owner)).toEqual([null, 'run', 'run', 'run']);

    const stop = new AbortController();
    await expect(
      open('run', { signal: stop.signal, onWait: () => stop.abort(new Error('enough')) }),
    ).rejects.toThrow('enough');
    const onWait = vi.fn(() => void run.close());
    const serve = await open('serve', { onWait });
    expect(onWait).toHaveBeenCalledOnce();
    expect((await open('run')).owner).toBe('serve');
    await expect(open('serve')).rejects.toThrow('Another `specmill serve`');
    await commands[0].ping();
    await notify(serve.db, 'news', 'hello');
    await eventually(() => expect(heard).toHaveBeenCalledWith('hello'));
    await Promise.all(commands.map((store) => store.close()));
  });

  it('keeps a bounded number of statements prepared, and answers the same once one was dropped', async () => {
    const { db } = await (await prepare('embedded')).open('run');
    const divide = (by: number, padding = 0) =>
      rowsOf(db, sql`select 6 / ${by}::int as n ${sql.raw(' '.repeat(padding))}`);
    const prepared = (pattern: string) =>
      rowsOf(db, sql`select name from pg_prepared_statements where statement like ${pattern}`);

    await expect(divide(0)).rejects.toMatchObject({ cause: { code: '22012' } });
    expect([await divide(2), await divide(3)]).toEqual([[{ n: 3 }], [{ n: 2 }]]);
    for (const by of [1, 2]) expect(await divide(by, 20_000)).toEqual([{ n: 6 / by }]);
    expect(await prepared('select 6 /%')).toHaveLength(1);

    for (let more = 0; more < 50; more++) await divide(1, 9000 + more);
    expect((await prepared('select 6 /%')).length).toBeLessThan(25);
    expect(await divide(6)).toEqual([{ n: 1 }]);
  });

  it('rolls back a guest that dies or freezes in a transaction', async () => {
    const { open, spawnHolder } = await prepare('embedded');
    const { db } = await open('serve');
    await db.execute(sql`create table specmill.notes (n integer)`);
    for (const signal of ['SIGKILL', 'SIGSTOP'] as const) {
      (await spawnHolder('command', 'transaction')).kill(signal);
      expect(await rowsOf(db, sql`select n from specmill.notes`)).toEqual([]);
    }
  });
});

it.each(['127.0.0.1', 'postgres://u:se/cret@127.0.0.1/db', 'postgres://u:se#cret@127.0.0.1/db'])(
  'refuses the URL %s',
  async (url) => {
    const env = {
      SPECMILL_REDIS_URL: `redis://127.0.0.1:${await findFreePort()}`,
      SPECMILL_DATABASE_URL: url,
    };
    await expect(openStore(readSettings(env), { role: 'command' })).rejects.toThrow(
      /^SPECMILL_DATABASE_URL is not(?!.*cret)/,
    );
  },
);

it.skipIf(!canStartServers)('migrates once under a race, and outlasts restarts of both servers', async () => {
  const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
  for (const server of [redis, postgres]) onTestFinished(server.cleanup);
  const { env, open } = await prepare('embedded');
  env.SPECMILL_REDIS_URL = redis.url;
  env.SPECMILL_DATABASE_URL = postgres.url.replace('@', ':secret@');
  const [store] = await Promise.all([open('worker'), open('worker'), open('worker')]);
  const queues = store.queues('specmill');
  const heard = vi.fn();
  await store.listen('news', heard);
  queues.work('write', async () => {}, { concurrency: 1, onError: () => {} });

  await postgres.stop();
  await expect(open('command')).rejects.toThrow(/^Cannot use Postgres(?!.*secret).*SPECMILL_DATABASE_URL/);
  await redis.stop();
  await expect(open('command')).rejects.toThrow(/^Cannot use Redis.*SPECMILL_REDIS_URL/);
  await expect(queues.add([job])).rejects.toThrow('does not answer');
  await expect(store.ping()).rejects.toThrow();

  await Promise.all([redis.start(), postgres.start()]);
  await eventually(() => queues.add([job]));
  await eventually(async () => {
    await notify(store.db, 'news', 'back');
    expect(heard).toHaveBeenCalledWith('back');
    expect(await queues.stateOf(job)).toBe('completed');
  });
  await Promise.all([redis.stop(), postgres.stop()]);
  await store.close();
});

it('sends its traces by the time it has closed', async () => {
  let received = '';
  const collector = createServer((request, response) => {
    request
      .on('data', (chunk) => {
        received += chunk;
      })
      .on('end', () => response.end('{}'));
  });
  const port = await findFreePort();
  await once(collector.listen(port, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());
  const { env, open } = await prepare(oneBackend);
  env.OTEL_EXPORTER_OTLP_ENDPOINT = `http://127.0.0.1:${port}`;
  const store = await open('run');
  await store.queues('specmill').add([job]);
  await new Promise<void>((ran) =>
    store.queues('specmill').work('write', async () => ran(), { concurrency: 1, onError: () => {} }),
  );
  await store.close();
  expect(received).toContain('"process write"');
});
