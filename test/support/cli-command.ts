import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const CACHE = join(ROOT, 'node_modules/.cache/specmill-cli');
const KEEP_MS = 3_600_000;

/** Starts the CLI from any folder. It is compiled once for each state of the source, so it is never stale. */
export const cliCommand: [string, ...string[]] = [process.execPath, join(compile(), 'dist/cli/main.js')];

function compile(): string {
  const files = listSourceFiles();
  const stamps = ['package.json', ...files].map((file) => `${file} ${statSync(join(ROOT, file)).ctimeMs}`);
  const folder = join(CACHE, createHash('sha256').update(stamps.join()).digest('hex').slice(0, 16));
  removeOldCopies(folder);
  if (existsSync(folder)) return folder;

  const draft = mkdtempSync(join(CACHE, 'draft-'));
  const args = ['--noCheck', '--declaration', 'false', '--outDir', join(draft, 'dist')];
  const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), args, { cwd: ROOT });
  if (!existsSync(join(draft, 'dist/cli/main.js'))) throw new Error(`The CLI did not compile:\n${stdout}`);
  for (const file of files.filter((each) => !each.endsWith('.ts')))
    cpSync(join(ROOT, file), join(draft, 'dist', file));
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

function listSourceFiles(): string[] {
  const { include }: { include: string[] } = JSON.parse(readFileSync(join(ROOT, 'tsconfig.json'), 'utf8'));
  const walk = (path: string): string[] => {
    const stats = statSync(join(ROOT, path), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return readdirSync(join(ROOT, path)).flatMap((name) => walk(join(path, name)));
    return stats ? [path] : [];
  };
  return include.flatMap(walk);
}

function removeOldCopies(current: string): void {
  mkdirSync(CACHE, { recursive: true });
  for (const copy of readdirSync(CACHE).map((name) => join(CACHE, name))) {
    const madeAt = statSync(copy, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (copy !== current && madeAt < Date.now() - KEEP_MS) rmSync(copy, { recursive: true, force: true });
  }
}
