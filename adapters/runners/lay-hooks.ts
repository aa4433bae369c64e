import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LRUCache } from 'lru-cache';
import { quote } from '../../core/base/shell.ts';
import { remove } from '../git/worktree/files.ts';
import { type Inventory, restoreInventory, takeInventory } from '../git/worktree/inventory.ts';
import { findProgram } from '../sandbox/find-program.ts';

const HOOKS = fileURLToPath(new URL('./hooks', import.meta.url));

const WRAPPED = ['make', 'go', 'cargo', 'bun'];
/** A script that sets NODE_OPTIONS or PYTHONPATH drops the hooks, so stubs for these put them back. */
const STARTERS = ['node', 'python', 'python3', 'pytest', 'uv', 'poetry'];

/** By folder: what was laid there, and for which programs. */
const laid = new LRUCache<string, { programs: string; inventory: Inventory }>({ max: 256 });

/** Leaves the hooks and nothing else in `folder`, and gives the environment in which a check's runners load them. */
export async function layHooks(folder: string, env: Record<string, string>): Promise<Record<string, string>> {
  const [parent, roots] = [dirname(folder), [basename(folder)]];
  // Scripts ask whether a program is installed, and must get the true answer.
  const programs = [...STARTERS, ...WRAPPED].filter((name) => findProgram(name, env));
  const last = laid.get(folder);
  if (last?.programs !== programs.join() || !(await restoreInventory(parent, roots, last.inventory))) {
    await remove(folder);
    writeHooks(folder, programs);
    laid.set(folder, { programs: programs.join(), inventory: await takeInventory(parent, roots) });
  }

  const { bin, python, preload } = placesIn(folder);
  const before = (name: string, value: string, gap: string) => ({
    [name]: env[name] ? `${value}${gap}${env[name]}` : value,
  });
  return {
    ...env,
    ...before('PATH', bin, delimiter),
    ...before('NODE_OPTIONS', preload, ' '),
    ...before('PYTHONPATH', python, delimiter),
    ...before('MAVEN_OPTS', '-Dsurefire.skipAfterFailureCount=0', ' '),
    ...before('MAVEN_ARGS', '--fail-at-end', ' '),
    ...before('GRADLE_OPTS', '-Dorg.gradle.continue=true', ' '),
  };
}

function placesIn(folder: string) {
  const preload = `--require ${JSON.stringify(join(folder, 'preload.cjs'))}`;
  return { bin: join(folder, 'bin'), python: join(folder, 'python'), preload };
}

function writeHooks(folder: string, programs: readonly string[]): void {
  const { bin, python, preload } = placesIn(folder);
  cpSync(HOOKS, folder, { recursive: true });
  mkdirSync(join(folder, 'records'));
  mkdirSync(bin);

  const stub = (name: string, lines: string[]) => {
    if (!programs.includes(name)) return;
    const head = [
      '#!/bin/sh',
      `own=${quote(bin)}: preload=${quote(preload)} python=${quote(python)}`,
      `while :; do case $PATH in *"$own"*) PATH=\${PATH%%"$own"*}\${PATH#*"$own"} ;; *) break ;; esac; done`,
    ];
    writeFileSync(join(bin, name), [...head, ...lines, `exec ${name} "$@"\n`].join('\n'), { mode: 0o755 });
  };
  for (const name of STARTERS) {
    stub(name, [
      `case $NODE_OPTIONS in *"$preload"*) ;; *) export NODE_OPTIONS="$preload $NODE_OPTIONS" ;; esac`,
      `case $PYTHONPATH in "$python"*) ;; *) export PYTHONPATH="$python\${PYTHONPATH:+:$PYTHONPATH}" ;; esac`,
    ]);
  }
  const node = quote(process.execPath);
  for (const name of WRAPPED) {
    stub(name, [`[ -x ${node} ] && exec ${node} ${quote(join(folder, 'wrapper.cjs'))} ${name} "$@"`]);
  }
}
