import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../../core/base/errors.ts';
import { git } from '../base/run.ts';

// The rules of `git check-ref-format --branch`, and a limit that file systems set.
const NAME_RULES: [RegExp, string][] = [
  [/^$/, 'it is empty'],
  [/[\p{Cc} ~^:?*[\\]/u, 'it holds a space, a control character or one of ~ ^ : ? * [ \\'],
  [/\.\.|@\{|\/\//, 'it holds "..", "@{" or "//"'],
  [/^[-/]|[/.]$/, 'it starts with "-" or "/", or ends with "/" or "."'],
  [/(^|\/)\.|\.lock($|\/)/, 'a part of it starts with "." or ends with ".lock"'],
  [/^(HEAD|@)$|^refs\//, 'git gives it another meaning'],
];
const MAX_PART_BYTES = 250;

export function checkBranchName(name: string): void {
  const tooLong = name.split('/').some((part) => Buffer.byteLength(part) > MAX_PART_BYTES);
  const fault = tooLong
    ? `a part of it is over ${MAX_PART_BYTES} bytes`
    : NAME_RULES.find(([rule]) => rule.test(name))?.[1];
  if (fault)
    throw new Refusal(
      `${JSON.stringify(name)} cannot name a branch: ${fault}. Choose another with --branch.`,
      { option: 'branch' },
    );
}

/** The worktree of a local repository that is on a branch, or is rebasing or bisecting it. */
export async function worktreeOn(path: string, branch: string): Promise<string | null> {
  const listing = await git(['worktree', 'list', '--porcelain', '-z'], { cwd: path, userConfig: true });
  for (const [first = '', ...facts] of listing.split('\0\0').map((record) => record.split('\0'))) {
    const folder = first.slice('worktree '.length);
    if (facts.includes(`branch refs/heads/${branch}`)) return folder;
    if (facts.includes('detached') && (await willReturnTo(folder, branch))) return folder;
  }
  return null;
}

async function willReturnTo(folder: string, branch: string): Promise<boolean> {
  const gitFolder = await git(['rev-parse', '--absolute-git-dir'], { cwd: folder, userConfig: true }).catch(
    () => null,
  );
  if (gitFolder === null) return false;
  for (const file of ['rebase-merge/head-name', 'rebase-apply/head-name', 'BISECT_START']) {
    const name = (await readFile(join(gitFolder, file), 'utf8').catch(() => '')).trim();
    if (name.replace(/^refs\/heads\//, '') === branch) return true;
  }
  return false;
}
