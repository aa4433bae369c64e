import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { bundleCli, SOURCE } from '../../scripts/bundle.mjs';
import { V8_FLAGS } from './v8-flags.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(ROOT, 'node_modules/.cache/specmill-cli');
const KEEP_MS = 3_600_000;

/** Starts the CLI as it ships. It is bundled once for each state of the source, so it is never stale. */
export const cliCommand: [string, ...string[]] = [
  process.execPath,
  // Benchmarks measure it with no flags, as a user runs it.
  ...(process.env.VITEST ? V8_FLAGS : []),
  join(await compile(), 'dist/cli/main.js'),
];

async function compile(): Promise<string> {
  const files = ['package.json', 'package-lock.json', 'scripts/bundle.mjs', ...SOURCE.flatMap(listFiles)];
  const stamps = files.map((file) => `${file} ${statSync(join(ROOT, file)).ctimeMs}`);
  const folder = join(CACHE, createHash('sha256').update(stamps.join()).digest('hex').slice(0, 16));
  removeOldCopies(folder);
  if (existsSync(folder)) return folder;

  const draft = mkdtempSync(join(CACHE, 'draft-'));
  await bundleCli(join(draft, 'dist'));
  cpSync(join(ROOT, 'package.json'), join(draft, 'package.json'));
  symlinkSync(join(ROOT, 'dist/seeds'), join(draft, 'dist/seeds'));
  try {
    renameSync(draft, folder);
  } catch (error) {
    // Another test file may have compiled the same source meanwhile.
    if (!existsSync(folder)) throw error;
    rmSync(draft, { recursive: true });
  }
  return folder;
}

function listFiles(path: string): string[] {
  const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
  if (stats?.isDirectory())
    return readdirSync(join(ROOT, path)).flatMap((name) => listFiles(join(path, name)));
  return stats ? [path] : [];
}

function removeOldCopies(current: string): void {
  mkdirSync(CACHE, { recursive: true });
  for (const copy of readdirSync(CACHE).map((name) => join(CACHE, name))) {
    const madeAt = statSync(copy, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (copy !== current && madeAt < Date.now() - KEEP_MS) rmSync(copy, { recursive: true, force: true });
  }
}
