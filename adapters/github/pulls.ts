import { type GitHub, GitHubRefusal, nullIfMissing } from './client.ts';

export interface Pull {
  number: number;
  url: string;
  body: string;
  isOpen: boolean;
}

/** A branch's pull request: the one that holds `marker`, even if it was closed, or else the one that is open. */
export async function findPull(
  { rest, where }: GitHub,
  branch: string,
  marker: string,
): Promise<Pull | null> {
  const head = `${where.owner}:${branch}`;
  const { data } = await rest.pulls.list({ ...where, head, state: 'all', per_page: 100 });
  const found = data.find(({ body }) => body?.includes(marker)) ?? data.find(({ state }) => state === 'open');
  return found ? pullOf(found) : null;
}

export async function getPull({ rest, where }: GitHub, number: number): Promise<Pull> {
  return pullOf((await rest.pulls.get({ ...where, pull_number: number })).data);
}

/** Opens a draft where the repository has drafts, against `base` if GitHub has it and else the default branch. */
export async function openPull(
  { rest, where }: GitHub,
  { base, ...fields }: { head: string; base: string | null; title: string; body: string },
): Promise<Pull> {
  const known = base && (await rest.repos.getBranch({ ...where, branch: base }).catch(nullIfMissing));
  const into = known ? known.data.name : (await rest.repos.get(where)).data.default_branch;
  const create = (draft: boolean) => rest.pulls.create({ ...where, ...fields, base: into, draft });
  const { data } = await create(true).catch((error: unknown) => {
    if (error instanceof GitHubRefusal && /draft pull requests are not supported/i.test(error.message)) {
      return create(false);
    }
    throw error;
  });
  return pullOf(data);
}

export async function setPullBody({ rest, where }: GitHub, number: number, body: string): Promise<void> {
  await rest.pulls.update({ ...where, pull_number: number, body });
}

function pullOf(data: { number: number; html_url: string; body: string | null; state: string }): Pull {
  return { number: data.number, url: data.html_url, body: data.body ?? '', isOpen: data.state === 'open' };
}
