import type { Octokit } from '@octokit/rest';
import { abortAfter } from '../../core/base/deadline.ts';
import { codeOf, messageOf, Refusal, UserError } from '../../core/base/errors.ts';
import { oneLine, truncate } from '../../core/base/text.ts';
import type { Settings } from '../../core/config/settings.ts';
import { type PullRequestTarget, ServiceOutage } from '../../core/delivery/delivery.ts';
import { openFetch } from '../http/fetch.ts';
import { retryAfterMs } from '../http/retry-after.ts';

/** One repository. Its requests throw ServiceOutage where waiting may help, and otherwise GitHubRefusal. */
export interface GitHub {
  rest: Octokit['rest'];
  paginate: Octokit['paginate'];
  graphql<T>(query: string, variables: Record<string, unknown>): Promise<T>;
  where: { owner: string; repo: string };
}

export class GitHubRefusal extends UserError {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** What Octokit's errors carry, REST's and GraphQL's together. */
interface Fault {
  status?: number;
  response?: { headers?: Record<string, string | undefined> };
  headers?: Record<string, string | undefined>;
  errors?: { type?: string }[];
}

const TIMEOUT_MS = 20_000;

export async function openGitHub(
  settings: Settings['github'],
  { owner, repo }: PullRequestTarget,
  signal?: AbortSignal,
): Promise<GitHub> {
  const { apiUrl, proxies } = settings;
  const token = requireGitHubToken(settings);
  const { Octokit } = await import('@octokit/rest');
  const quiet = () => {};
  const octokit = new Octokit({
    auth: token,
    userAgent: 'specmill',
    ...(apiUrl && { baseUrl: apiUrl.replace(/\/+$/, '') }),
    request: { fetch: await openFetch(proxies) },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  const rethrow = (error: unknown): never => {
    throw explain(error, `${owner}/${repo}`);
  };
  octokit.hook.before('request', (options) => {
    options.request = { ...options.request, signal: abortAfter(TIMEOUT_MS, signal) };
  });
  octokit.hook.error('request', rethrow);
  return {
    rest: octokit.rest,
    paginate: octokit.paginate,
    graphql: <T>(query: string, variables: Record<string, unknown>) =>
      octokit.graphql<T>(query, variables).catch(rethrow),
    where: { owner, repo },
  };
}

export function requireGitHubToken({ token }: Settings['github']): string {
  if (token !== null) return token;
  throw new Refusal(
    'GITHUB_TOKEN is not set, and a pull request needs it. Set it to a token that may write them.',
  );
}

/** For a request whose subject may be absent. */
export function nullIfMissing(error: unknown): null {
  if (error instanceof GitHubRefusal && error.status === 404) return null;
  throw error;
}

function explain(error: unknown, repository: string): Error {
  if (error instanceof UserError) return error;
  const fault: Fault = Object(error);
  const headers = fault.response?.headers ?? fault.headers ?? {};
  const type = fault.errors?.[0]?.type;
  // GraphQL answers 200 whatever happened, and gives no type to a fault of its own.
  const status = fault.status ?? (type === undefined ? 500 : type === 'NOT_FOUND' ? 404 : 403);
  const words = truncate(oneLine(messageOf(error)), 300);

  if (status === 429 || (status === 403 && (headers['retry-after'] || /rate limit/i.test(words)))) {
    const untilReset =
      headers['x-ratelimit-remaining'] === '0'
        ? Number(headers['x-ratelimit-reset']) * 1000 - Date.now()
        : 60_000;
    const waitMs = retryAfterMs(headers['retry-after']) ?? (untilReset || 0);
    return new ServiceOutage('GitHub is limiting the rate of requests.', waitMs);
  }
  if (status >= 500 || status === 408) {
    const cause = fault.response?.headers ? `HTTP ${status}` : (codeOf(error) ?? words);
    return new ServiceOutage(`GitHub is not answering (${cause}).`);
  }
  const remedy =
    status === 422
      ? ''
      : ` Check that GITHUB_TOKEN is valid and may write pull requests in ${repository}, and for --ci read its checks and statuses.`;
  return new GitHubRefusal(`GitHub answered ${status}: ${words}.${remedy}`, status);
}
