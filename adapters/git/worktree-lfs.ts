import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BuildStop } from '../../core/errors.ts';
import type { Mirror } from './mirror.ts';
import { type GitOptions, tryGit } from './run.ts';
import type { Layer } from './worktree-layers.ts';

export async function usesLfs(mirror: Mirror, commit: string): Promise<boolean> {
  if (!(await mirror.listFolder(commit, ''))?.has('.gitattributes')) return false;
  const attributes = await mirror.readFile(commit, '.gitattributes');
  return /^[^#\n]*\bfilter=lfs\b/m.test(attributes?.content.toString() ?? '');
}

export async function hasLfs(cwd: string): Promise<boolean> {
  return (await tryGit(['lfs', 'version'], { cwd })).exitCode === 0;
}

/** Downloads a commit's large files, if it has any, and returns the settings that check them out. */
export async function prepareLfs(
  layer: Layer,
  options: GitOptions,
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  const { mirror, commit } = layer;
  const config = await lfsConfig(layer);
  if (Object.keys(config).length === 0) return config;

  // In the mirror, which has no working tree that a check could have left an .lfsconfig in.
  const url = mirror.origin.startsWith('/') ? pathToFileURL(mirror.origin).href : mirror.origin;
  const fetch = { cwd: mirror.path, userConfig: true, signal, config: { 'remote.lfs.url': url } };
  const { exitCode, stderr } = await tryGit(['lfs', 'fetch', 'lfs', commit], fetch);
  if (exitCode === 0) return config;
  throw new BuildStop(
    (await hasLfs(options.cwd))
      ? `The Git LFS files of ${mirror.origin} could not be fetched: ${stderr.trim()}\nMake them available, then resume.`
      : `${mirror.origin} keeps files in Git LFS, but git-lfs is not installed. Install it where checks run, then resume.`,
  );
}

export async function lfsConfig({ mirror, commit }: Layer): Promise<Record<string, string>> {
  if (!(await usesLfs(mirror, commit))) return {};
  return {
    'filter.lfs.process': 'git-lfs filter-process',
    'filter.lfs.required': 'true',
    'lfs.storage': join(mirror.path, 'lfs'),
  };
}
