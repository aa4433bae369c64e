// What a person's own git would do with a commit.
import { accessSync, constants } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Author } from '../../../core/delivery/habits.ts';
import { git, tryGit } from '../base/run.ts';
import { listRemote, localPathOf, tryRemote } from '../remote/transport.ts';
import type { Repository } from './repository.ts';

const COMMIT_HOOKS = ['pre-commit', 'commit-msg'];

export async function readGitSettings({
  checkout,
  origin,
}: Repository): Promise<{ author: Author | null; signs: boolean; hooks: string[]; excludes: string }> {
  const cwd = checkout ?? localPathOf(origin) ?? tmpdir();
  const listed = await tryGit(['config', '-z', '--show-scope', '--list'], {
    cwd,
    userConfig: true,
    hooks: true,
  });
  // Specmill's own settings have the scope "command".
  const entries = [...listed.stdout.toString().matchAll(/([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].filter(
    ([, scope, key]) => scope !== 'command' || key !== 'commit.gpgsign',
  );
  // A key with no "=" is true, and one with an empty value is false.
  const values = new Map(entries.map(([, , key, value = 'true']) => [key, value]));
  const [name, email] = ['name', 'email'].map((field) =>
    (values.get(`author.${field}`) ?? values.get(`user.${field}`))?.replace(/[<>\p{Cc}]/gu, '').trim(),
  );
  const located =
    checkout &&
    (await git(['rev-parse', '--path-format=absolute', '--git-path', 'hooks', '--git-path', 'info/exclude'], {
      cwd,
      userConfig: true,
      hooks: true,
    }));
  const [hooks, exclude] = located?.split('\n') ?? [];
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git/ignore');
  const lists = [
    values.get('core.excludesfile')?.replace(/^~(?=\/)/, homedir()) ?? usual,
    ...(exclude ? [exclude] : []),
  ];
  const patterns = await Promise.all(
    lists.map((path) => readFile(resolve(cwd, path), 'utf8').catch(() => '')),
  );
  return {
    author: name && email ? { name, email } : null,
    excludes: patterns
      .join('\n')
      .split('\n')
      .filter((line) => !/^(#|\s*$)/.test(line))
      .join('\n'),
    signs: !/^(false|no|off|0|)$/i.test(values.get('commit.gpgsign') ?? ''),
    hooks: hooks ? COMMIT_HOOKS.filter((hook) => isExecutable(join(hooks, hook))) : [],
  };
}

/** The branch that `ref` names, or that HEAD is on. Null for a tag, a commit or a detached HEAD. */
export async function findBaseBranch(
  { checkout, origin }: Repository,
  ref: string | undefined,
): Promise<string | null> {
  if (ref !== undefined)
    return (await listRemote(origin, tmpdir(), [`refs/heads/${ref}`])).has(`refs/heads/${ref}`) ? ref : null;
  const { stdout } = checkout
    ? await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd: checkout, userConfig: true })
    : await tryRemote(origin, ['ls-remote', '--symref', '--', origin, 'HEAD'], { cwd: tmpdir() });
  return /refs\/heads\/(\S+)/.exec(stdout.toString())?.[1] ?? null;
}

/** How many commits a branch of a repository on this machine has that `commit` lacks. Zero if that cannot be told. */
export async function countAhead(origin: string, branch: string, commit: string): Promise<number> {
  const cwd = localPathOf(origin);
  const listed =
    cwd &&
    (await tryGit(['rev-list', '--count', `${commit}..refs/heads/${branch}`], {
      cwd,
      userConfig: true,
    }).catch(() => null));
  return listed ? Number(listed.stdout.toString()) : 0;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
