export type Service = 'github' | 'linear';

/** Where a build's pull request goes. */
export interface PullRequestTarget {
  owner: string;
  repo: string;
  /** The git remote, without credentials. */
  url: string;
  /** The branch that the build started from, if it started from one. */
  base: string | null;
}

/** One thing that a reviewer asked for. */
export interface Feedback {
  /** Equal for the same feedback, however often it is given. */
  key: string;
  file: string | null;
  line: number | null;
  description: string;
  /** The review thread that it came from, and that gets the answer. */
  threadId: string | null;
}
