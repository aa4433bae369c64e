import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writes } from '../stand-ins/model/replies.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { specOf } from '../support/spec.ts';

test('--include-wip starts from the tracked changes, and leaves the checkout as it is', async () => {
  const repo = await createRepo({ 'edited.txt': 'old\n', 'gone.txt': 'x\n' });
  const { build, prepare } = await startPipeline({
    script: (request) => writes(request, { 'a.txt': 'a\n' }),
  });
  const spec = specOf([{ file: 'a.txt', check: 'grep -q new edited.txt' }]);
  expect(await prepare(repo, spec, { includeWip: true })).toMatchObject({
    baseCommit: repo.head,
    snapshot: null,
  });

  await repo.write({ 'edited.txt': 'new\n', 'gone.txt': null, 'staged.txt': 's\n', 'untracked.txt': 'u\n' });
  await repo.git('add', 'staged.txt');
  const look = async () => [
    await repo.git('--no-optional-locks', 'status', '--porcelain', '--branch'),
    await repo.git('rev-parse', 'HEAD'),
    await repo.git('stash', 'list'),
    await readFile(join(repo.path, '.git/index'), 'hex'),
  ];
  const before = await look();

  expect(await prepare(repo, spec)).toMatchObject({
    baseCommit: repo.head,
    warnings: [expect.stringContaining('starts from HEAD. --include-wip')],
  });
  await expect(prepare(repo, spec, { includeWip: true, base: 'main' })).rejects.toThrow('no --base');
  const result = await build(repo, spec, { includeWip: true });

  expect(result).toMatchObject({ status: 'completed', warnings: [] });
  expect(await repo.git('log', '--format=%s', `main..${result.branch}`)).toBe(
    'feat(a): write a.txt\nchore(wip): checkpoint uncommitted work',
  );
  expect(await repo.git('ls-tree', '--name-only', result.branch)).toBe('a.txt\nedited.txt\nstaged.txt');
  expect(await look()).toEqual(before);
});
