import { branchNameOf, listRemoteUrls } from '../../adapters/git/checkout/remotes.ts';
import type { Repository } from '../../adapters/git/checkout/repository.ts';
import { localPathOf } from '../../adapters/git/remote/transport.ts';
import { findGitHubRemote } from '../../adapters/github/remote.ts';
import { Refusal } from '../../core/base/errors.ts';
import type { BuildOptions } from '../../core/config/build-options.ts';
import { readSettings } from '../../core/config/settings.ts';
import type { PullRequestTarget } from '../../core/delivery/delivery.ts';
import { NO_COMMIT } from '../../core/files/change.ts';

/** Where `--pr` will open its pull request. Refuses a repository that can have none. */
export async function findPullTarget(
  { origin, checkout }: Repository,
  head: string,
  { pr, base }: BuildOptions,
): Promise<PullRequestTarget | null> {
  if (!pr) return null;
  const path = checkout ?? localPathOf(origin);
  const urls = path === null ? [origin] : await listRemoteUrls(path);
  const remote = findGitHubRemote(urls, readSettings(process.env).github.apiUrl);
  if (remote === null) {
    throw new Refusal(
      `--pr needs a repository on GitHub, and ${origin} ${path === null ? 'is not there' : 'has no remote there'}. ` +
        'Add one with `git remote add`, set GITHUB_API_URL for GitHub Enterprise, or leave --pr out.',
      { option: 'pr' },
    );
  }
  if (head === NO_COMMIT) {
    throw new Refusal(
      '--pr needs a branch to merge into, and this repository has no commit. Push a first one.',
      { option: 'pr' },
    );
  }
  return { ...remote, base: path === null ? (base ?? null) : await branchNameOf(path, base ?? 'HEAD') };
}
