import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startRelay } from '../../bench/chaos/relay.ts';
import { readSettings } from '../../core/config/settings.ts';
import { startProbes } from '../../dashboards/probes.ts';
import type { Store } from '../../db/base/store.ts';
import { openStore } from '../../db/open-store.ts';
import { keepVigil } from '../../processors/pod/vigil.ts';
import { createTestEnv } from '../support/store.ts';
import { eventually, hasServers, together } from './support.ts';

test.skipIf(!hasServers)('no silent connection keeps a pod from working, unless /healthz says so', () =>
  together({
    'queries and notices get new connections': queries,
    'a worker takes jobs again, though its next connection was silent too': jobs,
    'a pod is unhealthy while only new connections work': cutOff,
    'a pod is unhealthy while it takes no jobs': stalled,
    'a pod is healthy in an outage, which a restart would not mend': outage,
  }),
);

async function openRelayed() {
  const { env, cleanup } = await createTestEnv('servers');
  onTestFinished(cleanup);
  const postgres = await startRelay(env.SPECMILL_DATABASE_URL!);
  const redis = await startRelay(env.SPECMILL_REDIS_URL!);
  for (const relay of [postgres, redis]) onTestFinished(relay.close);
  const settings = readSettings({
    ...env,
    SPECMILL_DATABASE_URL: postgres.url,
    SPECMILL_REDIS_URL: redis.url,
  });
  const store = await openStore(settings, { role: 'worker' });
  onTestFinished(() => store.close());
  await store.ping();
  return { store, postgres, redis };
}

/** The real watch and probes, with no patience. */
async function probe(store: Store, findStall?: () => string | undefined) {
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const { isHealthy, stop } = keepVigil(store, log, findStall, { lookMs: 100, stuckMs: 0, aftermathMs: 0 });
  const address = { host: '127.0.0.1', port: 0 };
  const probes = await startProbes({
    ...address,
    settings: readSettings({}),
    store,
    queuePrefix: 'a',
    isHealthy,
  });
  onTestFinished(() => probes.close().then(stop));
  const status = async (path: string) => (await fetch(probes.url + path)).status;
  return {
    logged,
    status,
    becomes: (code: number) => eventually(async () => expect(await status('/healthz')).toBe(code)),
  };
}

async function queries() {
  const { store, postgres } = await openRelayed();
  const heard = vi.fn();
  await store.listen('news', heard);
  postgres.silence();
  await expect(store.ping()).rejects.toThrow('does not answer');
  await eventually(async () => {
    await store.ping();
    await store.db.execute(sql`notify news`);
    expect(heard).toHaveBeenCalled();
  });
}

async function jobs() {
  const { store, redis } = await openRelayed();
  const queues = store.queues('specmill');
  const ran: string[] = [];
  const worker = queues.work('write', async ({ id }) => ran.push(id!), { concurrency: 1, onError() {} });
  const run = async (id: string) => {
    await eventually(() => queues.add([{ queue: 'write', id, name: id, data: {}, priority: 1 }]));
    await eventually(async () => expect(await queues.stateOf({ queue: 'write', id })).toBe('completed'));
  };
  await run('before');
  expect(worker.isStalled()).toBe(false);
  redis.silence(1);
  await run('after');
  expect(ran).toEqual(['before', 'after']);
  await eventually(() => expect(worker.isStalled()).toBe(false));
}

async function cutOff() {
  const { store, redis } = await openRelayed();
  const { becomes, logged } = await probe(store);
  redis.silence();
  await becomes(503);
  await becomes(200);
  expect(logged).toEqual([
    'outage began',
    expect.stringContaining('its connections to Redis'),
    'outage ended',
  ]);
}

async function stalled() {
  let stall: string | undefined = 'it takes no more jobs';
  const { becomes } = await probe((await openRelayed()).store, () => stall);
  await becomes(503);
  stall = undefined;
  await becomes(200);
}

async function outage() {
  const { store, postgres } = await openRelayed();
  const afresh = vi.spyOn(store, 'answersAfresh');
  postgres.silence(Number.POSITIVE_INFINITY);
  const { status, logged } = await probe(store);
  await eventually(() => expect(afresh).toHaveResolvedTimes(2));
  expect([await status('/healthz'), await status('/readyz')]).toEqual([200, 503]);
  expect(logged).toEqual(['outage began']);
}
