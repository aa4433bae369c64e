import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eq } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { SHARED_PREFIX } from '../../adapters/queue/queues.ts';
import { listLeases } from '../../db/fleet/leases.ts';
import { listLivePods } from '../../db/fleet/pods.ts';
import { leases } from '../../db/schema/fleet.ts';
import { getTask } from '../../db/tasks/tasks.ts';
import { readBuild } from '../../db/views/report.ts';
import { readWaiting } from '../../db/views/waiting.ts';
import { resumeBuild } from '../../processors/conduct/control/control.ts';
import { runCli } from '../support/cli.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { latch, specOf, statusesOf, tasksOn } from '../support/spec.ts';
import { chainOf, eventually, hasServers, startWorker, together, turnsOf, writesOwnFile } from './support.ts';

test.skipIf(!hasServers)('builds outlast workers that are killed, frozen or told to stop', () =>
  together({
    'a worker that wakes after it was replaced is refused': frozenWorker,
    'a death between the push and its record lands the task once': deathAfterPush,
    'the limit on attempts holds across a restart': sameBadAnswer,
    'a job that keeps losing workers is escalated, and its neighbour is not': poisonousJob,
    'SIGTERM finishes or hands back, and status names the missing stage': draining,
  }),
);

async function frozenWorker() {
  const [asked, frozen, secondAsked, awake] = [latch(), latch(), latch(), latch()];
  const fleet = await startPipeline({
    pod: false,
    async script(request) {
      if (request.taskId === '2') {
        secondAsked.open();
        await awake.opened;
      }
      if (fleet.model.requests.length > 1) return writesOwnFile(request, 'fresh\n');
      asked.open();
      await frozen.opened;
      return writesOwnFile(request, 'stale\n');
    },
  });
  const repo = await createRepo({ a: '' });
  const worker = await startWorker(fleet.env, '--stage', 'generate');
  const id = await fleet.submit(repo, chainOf(2));
  await asked.opened;
  worker.kill('SIGSTOP');
  frozen.open();
  await fleet.addPod();

  const landed = await fleet.event(id, { type: 'task.completed' });
  // Otherwise the worker that wakes may take Task 2 before it hears the signal, and hand it back mid-call.
  await secondAsked.opened;
  worker.kill('SIGCONT');
  worker.kill('SIGTERM');
  expect((await worker.ended).exitCode).toBe(0);
  awake.open();

  const build = await fleet.ended(id);
  expect(await tasksOn(repo, build.branch)).toEqual(['1', '2']);
  expect(build.results[0]).toMatchObject({ attempts: 1, commit: landed.data.commit });
  expect(await repo.show(build.branch, '1.txt')).toBe('fresh\n');
  expect(turnsOf(fleet.model)).toEqual(['1.1', '1.1', '1.2', '2.1', '2.2']);
}

async function deathAfterPush() {
  const fleet = await startPipeline({ pod: false, script: (request) => writesOwnFile(request) });
  const repo = await createRepo({ a: '' });
  const worker = await startWorker(fleet.env, '--stage', 'write');
  await mkdir(join(repo.path, '.git/hooks'));
  const hook = `#!/bin/sh\nrm "$0"\nkill -9 ${worker.pid}\n`;
  await writeFile(join(repo.path, '.git/hooks/post-receive'), hook, { mode: 0o755 });
  await fleet.addPod({ stages: ['generate', 'validate'] });
  const id = await fleet.submit(repo, chainOf(2), { check: 'test -e a' });

  expect((await worker.ended).signal).toBe('SIGKILL');
  const { branch, tasksCompleted } = await readBuild(fleet.db, id);
  const pushed = await repo.git('rev-parse', branch);
  expect([tasksCompleted, await tasksOn(repo, branch)]).toEqual([0, ['1']]);

  await fleet.addPod({ stages: ['write'] });
  const build = await fleet.ended(id);
  expect(build).toMatchObject({ status: 'completed', warnings: [], results: [{ commit: pushed }, {}] });
  expect(await tasksOn(repo, branch)).toEqual(['1', '2']);
  expect(fleet.model.requests).toHaveLength(4);
}

async function sameBadAnswer() {
  const fleet = await startPipeline({ pod: false, script: (request) => writesOwnFile(request, 'wrong\n') });
  const worker = await startWorker(fleet.env);
  const id = await fleet.submit(
    await createRepo({ a: '' }),
    specOf([{ file: '1.txt', check: 'grep right 1.txt' }]),
  );
  await fleet.event(id, { type: 'attempt.failed' });
  worker.kill('SIGKILL');

  await fleet.addPod();
  const escalated = { status: 'failed', results: [{ status: 'escalated', attempts: 3 }] };
  expect(await fleet.ended(id)).toMatchObject(escalated);
  const paidFor = fleet.model.requests.length;
  await resumeBuild(fleet.store, id, { queuePrefix: SHARED_PREFIX });
  expect(await fleet.ended(id)).toMatchObject(escalated);
  expect(fleet.model.requests).toHaveLength(paidFor);
}

async function poisonousJob() {
  const [bothAsked, keptApart] = [latch(), latch()];
  let poison = () => {};
  const fleet = await startPipeline({
    pod: false,
    async script(request) {
      if (fleet.model.requests.length === 2) bothAsked.open();
      await keptApart.opened;
      if (request.taskId === '1' && !request.signal.aborted) poison();
      return writesOwnFile(request);
    },
  });
  await fleet.addPod({ stages: ['write', 'validate'] });
  const first = await startWorker(fleet.env, '--stage', 'generate');
  const id = await fleet.submit(await createRepo({ a: '' }), specOf([{ file: '1.txt' }, { file: '2.txt' }]));
  await bothAsked.opened;
  first.kill('SIGKILL');
  await first.ended;
  // Each loss takes as long as a lock, so most of the ten are written in.
  for (const [taskId, losses] of [['1', 8] as const, ['2', 2] as const]) {
    const { key } = await getTask(fleet.db, id, taskId);
    await fleet.db.update(leases).set({ losses }).where(eq(leases.taskKey, key));
  }

  const second = await startWorker(fleet.env, '--stage', 'generate');
  poison = () => second.kill('SIGKILL');
  await eventually(async () => expect((await readWaiting(fleet.store, id)).join()).toContain('take turns'));
  keptApart.open();
  await second.ended;

  await fleet.addPod({ stages: ['generate'] });
  const build = await fleet.ended(id);
  expect(statusesOf(build)).toEqual({ 1: 'escalated', 2: 'completed' });
  expect(build.results[0]?.error).toContain('One generate job lost 10 workers.');
}

async function draining() {
  const asked = [latch(), latch()] as const;
  const answer = latch();
  const fleet = await startPipeline({
    pod: false,
    async script(request) {
      asked[fleet.model.requests.length - 1]?.open();
      await answer.opened;
      return writesOwnFile(request);
    },
  });
  const hasty = await startWorker(fleet.env, '--stage', 'generate', '--grace', '0');
  const id = await fleet.submit(await createRepo({ a: '' }), chainOf(1));
  await asked[0].opened;
  const { stdout } = await runCli(['status', id], fleet);
  expect(stdout).toContain('No live worker for validate.');
  expect(stdout).not.toContain('No live worker for generate');

  hasty.kill('SIGTERM');
  expect((await hasty.ended).exitCode).toBe(0);
  expect(await listLeases(fleet.db, id)).toMatchObject([{ token: null, losses: 0 }]);

  const patient = await startWorker(fleet.env, '--stage', 'generate,write');
  await asked[1].opened;
  patient.kill('SIGTERM');
  await patient.prints(/draining/);
  answer.open();
  const { exitCode, stderr } = await patient.ended;
  expect(exitCode).toBe(0);
  const done = stderr.split('\n').filter((line) => line.includes('job done'));
  expect(done.map((line) => JSON.parse(line))).toMatchObject([
    { stage: 'generate', buildId: id, taskId: '1' },
  ]);
  expect(await listLivePods(fleet.db)).toEqual([]);

  await fleet.addPod();
  expect(await fleet.ended(id)).toMatchObject({ status: 'completed', results: [{ attempts: 1 }] });
  expect(turnsOf(fleet.model)).toEqual(['1.1', '1.1', '1.2']);
}
