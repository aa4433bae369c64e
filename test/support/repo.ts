import { onTestFinished } from 'vitest';
import { createPlainRepo, type Files, type Repo, type RepoOptions } from './plain-repo.ts';

export type { Repo };

/** A temporary repository that goes when the test ends. With null for `files`, it has no commit. */
export async function createRepo(files: Files | null, options?: RepoOptions): Promise<Repo> {
  const repo = await createPlainRepo(files, options);
  onTestFinished(repo.remove);
  return repo;
}
