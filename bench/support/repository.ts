import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

const FILES_PER_FOLDER = 50;
const FOLDERS_PER_PACKAGE = 20;

/** Keeps the settings of whoever runs the benchmarks, such as signing and hooks, out of the figures. */
export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Benchmark',
  GIT_AUTHOR_EMAIL: 'bench@example.invalid',
  GIT_COMMITTER_NAME: 'Benchmark',
  GIT_COMMITTER_EMAIL: 'bench@example.invalid',
};

export async function git(cwd: string, args: string[], input = ''): Promise<string> {
  return (await execa('git', args, { cwd, input, env: GIT_ENV })).stdout;
}

/** A packed and checked-out repository of small source files, as a fresh clone would be. */
export async function createRepository(parent: string, files: number): Promise<string> {
  const path = await mkdtemp(join(parent, 'repo-'));
  const entries = Array.from({ length: files }, (_, index) => {
    const folder = Math.floor(index / FILES_PER_FOLDER);
    const name = `packages/p${Math.floor(folder / FOLDERS_PER_PACKAGE)}/src/f${folder}/unit-${index}.js`;
    return `M 100644 inline ${name}\n${data(`export function unit${index}(value) {\n  return value + ${index};\n}\n`)}`;
  });
  const header = `commit refs/heads/main\ncommitter Benchmark <bench@example.invalid> 0 +0000\n${data('Start\n')}`;
  await git(path, ['init', '-q', '-b', 'main']);
  await git(path, ['fast-import', '--quiet'], header + entries.join(''));
  await git(path, ['reset', '-q', '--hard']);
  return path;
}

function data(text: string): string {
  return `data ${text.length}\n${text}`;
}
