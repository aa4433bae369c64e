import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpath } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { auditBranch, auditProcesses } from '../../bench/chaos/audit.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { chainOf, writesOwnFile } from './support.ts';

test("the chaos run's audit finds each broken promise on a branch", async () => {
  const fleet = await startPipeline({
    script: (request) => writesOwnFile(request, `right ${request.taskId}\n`),
  });
  const repo = await createRepo({ a: '' });
  const build = await fleet.build(repo, chainOf(2), { check: 'test -e a' });
  const first = { id: '1', file: '1.txt', needs: [], failsOnce: false };
  const second = { id: '2', file: '2.txt', needs: ['1'], failsOnce: false };
  const audit = (...tasks: Parameters<typeof auditBranch>[3]) => auditBranch(fleet.db, repo, build, tasks);

  expect(await audit(first, second)).toEqual([]);
  expect(await audit({ ...first, needs: ['2'] })).toEqual(['Task 1 landed before a dependency.']);
  expect(await audit({ ...first, failsOnce: true })).toEqual(['Task 1 took 1 attempts.']);
  expect(await audit({ ...first, file: '2.txt' })).toEqual(['Task 1 left the wrong text.']);

  await repo.git('switch', build.branch);
  await repo.commit({ b: '' }, 'Again\n\nSpecmill-Task: 2');
  expect(await audit(first, second)).toEqual([
    'Task 2 is on the branch 2 times.',
    'The checkpoints differ from the history of the branch.',
    "The build's head is not the branch's tip.",
  ]);
});

test.skipIf(process.platform !== 'linux')('it finds a process that is left', async () => {
  const folder = await realpath((await createRepo({ a: '' })).path);
  const child = spawn('cat', { cwd: folder });
  onTestFinished(() => void child.kill());
  await once(child, 'spawn');
  expect(auditProcesses(folder).join()).toContain(`Process ${child.pid} is left`);
});
