import { appendFile, chmod, symlink, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readGitSettings } from '../../../../adapters/git/checkout/habits.ts';
import {
  checkBranchName,
  isDirty,
  listBranches,
  locateRepository,
  remoteUrl,
  resolveBase,
  uncommittedChange,
} from '../../../../adapters/git/checkout/repository.ts';
import { Refusal } from '../../../../core/base/errors.ts';
import { NO_COMMIT } from '../../../../core/files/change.ts';
import { createRepo } from '../../../support/repo.ts';
import { createFolder, editOf, openMirror, serveRepo, snapshotOf } from '../support.ts';

async function baseOf(location: string, ref?: string) {
  const repository = await locateRepository(location, '/');
  const mirror = await openMirror(repository.origin);
  const base = await resolveBase(repository, mirror, ref);
  expect(await mirror.has(base)).toBe(true);
  return base;
}

test('finds a repository from a subfolder, a detached linked worktree and a bare clone', async () => {
  const repo = await createRepo({ 'd/a': 'a' }, { name: 'my répo' });
  const folder = await createFolder();
  const [linked, bare] = [join(folder, 'linked'), join(folder, 'bare.git')];
  await repo.git('worktree', 'add', '--detach', linked);
  await repo.git('-C', linked, 'commit', '--allow-empty', '--message=Detached');
  await repo.git('clone', '--bare', '.', bare);

  const repository = await locateRepository(undefined, join(repo.path, 'd'));
  expect(repository).toMatchObject({ origin: repo.path, checkout: repo.path });
  expect(await locateRepository('linked', folder)).toMatchObject({ origin: repo.path, checkout: linked });
  expect(await locateRepository(bare, '/')).toEqual({ origin: bare, format: 'sha1', checkout: null });
  expect(await baseOf(linked)).toBe(await repo.git('-C', linked, 'rev-parse', 'HEAD'));
  expect(await baseOf(linked, 'HEAD~')).toBe(repo.head);
  expect(await baseOf(bare)).toBe(repo.head);
});

test('refuses what is not a usable repository', async () => {
  const folder = await createFolder();
  await expect(locateRepository(undefined, folder)).rejects.toThrow('git init');
  for (const location of [
    'missing',
    '--bare',
    'ext::true',
    'ssh://-x/y',
    'ftp://u:secret@h/r',
    'http://u:se/cret@h/r',
    'a\0',
  ]) {
    const error = await locateRepository(location, folder).catch((error) => error);
    expect(error, location).toBeInstanceOf(Refusal);
    expect(error.message).not.toContain('cret');
  }
});

test.each([
  ['path', async (path: string) => path],
  ['URL', async (path: string) => (await serveRepo(path)).url],
])('resolves the base at a %s', async (_, locationOf) => {
  const repo = await createRepo(null);
  const location = await locationOf(repo.path);
  expect(await baseOf(location)).toBe(NO_COMMIT);
  const first = await repo.commit({ a: '1' });
  await repo.git('tag', '--message=One', 'v1');
  await repo.git('branch', 'x/old');
  expect(await baseOf(location, 'main')).toBe(first);
  await repo.commit({ a: '2' });
  expect(await baseOf(location)).toBe(repo.head);
  for (const ref of ['v1', 'x/old', first]) expect(await baseOf(location, ref)).toBe(first);
  for (const ref of ['old', '--all', '1'.repeat(40)])
    await expect(baseOf(location, ref)).rejects.toThrow(Refusal);
  expect(await listBranches(await locateRepository(location, '/'))).toEqual(['main', 'x/old']);
});

test('reads uncommitted work as git would store it, and writes nothing', async () => {
  const repo = await createRepo({
    '.gitattributes': '*.txt text\n',
    'crlf.txt': 'a\n',
    gone: 'g',
    run: 'r',
    touched: 't',
    é: 'e',
  });
  await utimes(join(repo.path, 'touched'), 1, 1);
  await repo.write({ untracked: 'u' });
  expect(await isDirty(repo.path)).toBe(false);
  await repo.write({ staged: 's', é: 'half' });
  await symlink('run', join(repo.path, 'link'));
  await repo.git('add', 'staged', 'é');
  await repo.git('add', '--intent-to-add', 'link');
  await repo.write({ 'crlf.txt': 'a\r\nb\r\n', gone: null, é: 'whole' });
  await chmod(join(repo.path, 'run'), 0o755);
  const before = await snapshotOf(repo.path);

  expect(await isDirty(repo.path)).toBe(true);
  expect((await uncommittedChange(repo.path, repo.head)).files).toEqual([
    editOf('crlf.txt', 'a\nb\n'),
    editOf('gone', null),
    editOf('link', 'run', '120000'),
    editOf('run', 'r', '100755'),
    editOf('staged', 's'),
    editOf('é', 'whole'),
  ]);
  await baseOf(repo.path);
  expect(await snapshotOf(repo.path)).toEqual(before);
});

test('branch names follow the rules of git', async () => {
  const repo = await createRepo(null);
  const names = [
    'a/b',
    'é-1',
    'a@b',
    'a.b',
    '',
    'a b',
    'a..b',
    '-a',
    'a/',
    'a.',
    'a/.b',
    'a.lock/b',
    'a@{b',
    'HEAD',
    'a:b',
    'a\\b',
    'a//b',
  ];
  for (const name of names) {
    if (await repo.git('check-ref-format', '--branch', name).catch(() => null)) checkBranchName(name);
    else expect(() => checkBranchName(name), name).toThrow(Refusal);
  }
});

test("a remote's URL comes without its credentials", async () => {
  const repo = await createRepo(null);
  expect(await remoteUrl(repo.path)).toBeNull();
  await repo.git('remote', 'add', 'origin', 'https://me:secret@example.com/a/b.git');
  await repo.git('remote', 'add', 'ssh', 'git@example.com:a/b.git');
  expect(await remoteUrl(repo.path)).toBe('https://example.com/a/b.git');
  expect(await remoteUrl(repo.path, 'ssh')).toBe('git@example.com:a/b.git');
});

test.each([
  ['gpgSign', true],
  ['gpgSign = Yes', true],
  ['gpgSign =', false],
  ['gpgSign = off', false],
])('"%s" is read as git reads it', async (line, signs) => {
  const repo = await createRepo({ a: '' });
  await appendFile(join(repo.path, '.git/config'), `[commit]\n${line}\n`);
  expect(await readGitSettings(await locateRepository(repo.path, '/'))).toMatchObject({ signs });
  expect(await repo.git('config', '--local', '--type=bool', 'commit.gpgSign')).toBe(String(signs));
});
