import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { drizzle } from 'drizzle-orm/pglite';
import { loadBullMQ } from '../../adapters/queue/backend.ts';
import { migrate } from '../base/migrate.ts';
import { requireRoom } from './full-disk.ts';
import { findSeedPath, readLayout } from './layout.ts';
import { packFolder, unpackFolder } from './seed.ts';

// V8 would optimize much of Postgres that runs only a few times, which costs a short build a third of its CPU.
setFlagsFromString('--wasm-tiering-budget=200000000');

/** Postgres would fill 128 MB of buffers as it starts, which also slows every process that this one forks. */
const START_PARAMS = [...PGlite.defaultStartParams, '-c', 'shared_buffers=16MB'];

/** Opens the database under `folder`, making or upgrading it as needed. The caller holds the lock. */
export async function openDataFolder(folder: string): Promise<PGlite> {
  const dataDir = join(folder, 'data');
  const unfinished = join(folder, 'unfinished');
  const layoutFile = join(folder, 'layout');
  const layout = readLayout();

  const isNew = existsSync(unfinished) || !existsSync(dataDir);
  await requireRoom(folder, isNew);
  if (isNew) {
    await writeFile(unfinished, 'The store is being made. If this file is left, it is made again.\n');
    await rm(dataDir, { recursive: true, force: true });
  }
  const seed = isNew ? await readFile(findSeedPath()).catch(() => null) : null;
  const isCurrent = isNew ? seed !== null : (await readFile(layoutFile, 'utf8').catch(() => '')) === layout;

  if (seed) unpackFolder(seed, dataDir);
  const pglite = await PGlite.create({ dataDir, startParams: START_PARAMS });
  try {
    if (!isCurrent) await createTables(pglite, `The store in ${folder}`);
    if (isNew || !isCurrent) await writeFile(layoutFile, layout);
    await rm(unfinished, { force: true });
    // Specmill's own SQL names its schema. BullMQ's does not.
    await pglite.exec(`set search_path = bullmq; set timezone = 'UTC'`);
    return pglite;
  } catch (error) {
    await pglite.close();
    throw error;
  }
}

export async function writeSeed(): Promise<void> {
  const path = findSeedPath();
  const dataDir = await mkdtemp(join(tmpdir(), 'specmill-seed-'));
  const pglite = await PGlite.create({ dataDir });
  await createTables(pglite, 'The seed');
  // No other database is ever made, and the templates are half of the files that a first start unpacks.
  await pglite.exec('update pg_database set datistemplate = false');
  for (const name of ['template0', 'template1']) await pglite.exec(`drop database ${name}`);
  await pglite.close();
  const seed = packFolder(dataDir);
  await rm(dataDir, { recursive: true });
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.${process.pid}`, seed);
  await rename(`${path}.${process.pid}`, path);
}

async function createTables(pglite: PGlite, place: string): Promise<void> {
  await migrate(drizzle({ client: pglite }), place);
  await loadBullMQ().runMigrations({
    // Only `exec` takes several statements at once.
    query: async <Row>(text: string, params?: readonly unknown[]) =>
      params
        ? pglite.query<Row>(text, [...params])
        : { rows: ((await pglite.exec(text)).at(-1)?.rows ?? []) as Row[] },
  });
}
