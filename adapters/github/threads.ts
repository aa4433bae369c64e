import { type GitHub, nullIfMissing } from './client.ts';

export interface ReviewComment {
  id: string;
  body: string;
  /** PENDING until its review is submitted. */
  state: string;
  /** Null once the account is deleted. */
  author: { __typename: string; login: string } | null;
}

export interface ReviewThread {
  id: string;
  path: string;
  /** Null for a whole file, and once the line has changed. */
  line: number | null;
  comments: ReviewComment[];
}

interface Page<T> {
  nodes: T[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

type ThreadNode = Omit<ReviewThread, 'comments'> & { isResolved: boolean; comments: Page<ReviewComment> };

const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';
const COMMENTS = `nodes { id body state author { __typename login } } ${PAGE_INFO}`;

const LIST_THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id path line isResolved comments(first: 20) { ${COMMENTS} } }
        ${PAGE_INFO}
      }
    }
  }
}`;

const LIST_COMMENTS = `query ($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${COMMENTS} } } }
}`;

const REPLY = `mutation ($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { comment { id } }
}`;

export async function listUnresolvedThreads(github: GitHub, number: number): Promise<ReviewThread[]> {
  type Answer = { repository: { pullRequest: { reviewThreads: Page<ThreadNode> } } };
  const nodes = await allPages(async (after) => {
    const answer = await github.graphql<Answer>(LIST_THREADS, { ...github.where, number, after });
    return answer.repository.pullRequest.reviewThreads;
  });
  const threads: ReviewThread[] = [];
  for (const { isResolved, comments, ...thread } of nodes) {
    if (isResolved) continue;
    const all = comments.pageInfo.hasNextPage ? await listComments(github, thread.id) : comments.nodes;
    if (all) threads.push({ ...thread, comments: all });
  }
  return threads;
}

/** Null if the thread has been deleted. */
export function listComments(github: GitHub, id: string): Promise<ReviewComment[] | null> {
  type Answer = { node: { comments: Page<ReviewComment> } };
  return allPages(
    async (after) => (await github.graphql<Answer>(LIST_COMMENTS, { id, after })).node.comments,
  ).catch(nullIfMissing);
}

export async function replyToThread(github: GitHub, id: string, body: string): Promise<void> {
  await github.graphql(REPLY, { id, body });
}

/** A comment's `authorAssociation` would not do: a member or a collaborator may have read access only. */
export async function mayWrite({ rest, where }: GitHub, username: string): Promise<boolean> {
  const found = await rest.repos.getCollaboratorPermissionLevel({ ...where, username }).catch(nullIfMissing);
  return found !== null && ['admin', 'write'].includes(found.data.permission);
}

async function allPages<T>(readPage: (after: string | null) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  for (let after: string | null = null; ; ) {
    const { nodes, pageInfo }: Page<T> = await readPage(after);
    all.push(...nodes);
    if (!pageInfo.hasNextPage) return all;
    after = pageInfo.endCursor;
  }
}
