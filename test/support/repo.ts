import { onTestFinished } from 'vitest';
import { createPlainRepo, type Files, type Repo, type RepoOptions } from './plain-repo.ts';

export type { Repo };

/** A temporary repository that goes when the test ends. With null for `files`, it has no commit. */
export async function createRepo(files: Files | null, options?: RepoOptions): Promise<Repo> {
  const repo = await createPlainRepo(files, options);
  onTestFinished(repo.remove);
  return repo;
}

/** Commits to a branch as another person would, and leaves `main` checked out. */
export async function commitOn(repo: Repo, branch: string, files: Files): Promise<string> {
  await repo.git('switch', '--quiet', '--detach', branch);
  const commit = await repo.commit(files, 'By a person');
  await repo.git('branch', '--force', branch, commit);
  await repo.git('switch', '--quiet', 'main');
  return commit;
}
