import { expect, test } from 'vitest';
import { SHARED_PREFIX } from '../../../adapters/queue/queues.ts';
import { NotEligible, NotFound } from '../../../core/base/errors.ts';
import { defineTask } from '../../../core/plan/plan.ts';
import { getBuild } from '../../../db/builds/builds.ts';
import { continueBuild } from '../../../processors/conduct/control/continue.ts';
import { cancelBuild, resumeBuild, retryTask } from '../../../processors/conduct/control/control.ts';
import { chooseBuild, peekTasks, readBrief } from '../../../processors/external/board.ts';
import { claimTask, renewClaim } from '../../../processors/external/claim.ts';
import { addDiscoveredTask } from '../../../processors/external/discover.ts';
import { failTask, releaseClaims } from '../../../processors/external/release.ts';
import { awaitLanding, submitCommit } from '../../../processors/external/submit.ts';
import { holdChecks } from '../../support/held-checks.ts';
import { startPipeline } from '../../support/pipeline.ts';
import { createRepo } from '../../support/repo.ts';
import { specOf, statusesOf, tasksOn } from '../../support/spec.ts';

async function startExternal(spec: string, { files = { 'README.md': 'Hello\n' }, pod = true }: any = {}) {
  const pipeline = await startPipeline({ script: () => expect.unreachable('The model was called.'), pod });
  const { db, store } = pipeline;
  const repo = await createRepo(files);
  const options = { external: true, workers: 1 };
  const buildId = await pipeline.submit(repo, spec, options);
  const hold = (taskId: string, agent = 'ada') => ({ buildId, taskId, agent });
  const clone = await createRepo(null);
  const mirror = await pipeline.mirrors.open(repo.path);

  async function claim(taskId: string, agent = 'ada', lease = 600) {
    const brief = await claimTask(store, hold(taskId, agent), lease);
    if (/^0+$/.test(brief.base)) return brief;
    await mirror.exportTo(clone.path, [brief.base]);
    await clone.git('checkout', '--quiet', '--detach', brief.base);
    return brief;
  }
  async function hand(taskId: string, contents: Record<string, string | null>, agent = 'ada') {
    const result = { clone: clone.path, commit: await clone.commit(contents), summary: '' };
    return submitCommit(pipeline, hold(taskId, agent), result);
  }
  return {
    ...pipeline,
    ...{ repo, clone, buildId, options, hold, claim, hand },
    land: async (...args: Parameters<typeof hand>) =>
      awaitLanding(store, await hand(...args), async () => {}),
    show: async (taskId: string) => readBrief(db, await getBuild(db, buildId), taskId),
    peek: async (limit = 10) =>
      (await peekTasks(db, await getBuild(db, buildId), limit)).map(({ id, assignee }) =>
        assignee ? `${id} ${assignee}` : id,
      ),
  };
}

test('ready tasks are claimable whatever -w is, by priority and then by the critical path', async () => {
  const { store, db, buildId, claim, peek } = await startExternal(
    specOf([{ file: 'a' }, { file: 'a' }, { file: 'c', needs: [2] }]),
    { pod: false },
  );
  await addDiscoveredTask(store, buildId, defineTask({ id: 'later', title: 'L', priority: 3, text: 'a\0b' }));
  await addDiscoveredTask(store, buildId, defineTask({ id: 'urgent', title: 'U', priority: 0 }));
  expect(await peek()).toEqual(['urgent', '2', '1', 'later']);

  expect((await claimTask(store, { buildId, agent: 'bob' }, 600)).id).toBe('urgent');
  await claim('1');
  await claim('2');
  expect(await peek(1)).toEqual(['later', '1 ada', '2 ada', 'urgent bob']);
  await expect(claim('3')).rejects.toThrow('Task 2 must land first');
  await expect(claim('1', 'bob')).rejects.toThrow('ada holds it');
  await expect(claim('9')).rejects.toThrow(NotFound);
  expect((await chooseBuild(db, undefined)).id).toBe(buildId);
});

test('an agent cannot start on a dependency that is still being checked', async () => {
  const checks = await holdChecks({ speculate: true });
  const x = await startExternal(specOf([{}, { needs: [1] }]), { files: checks.files });
  await x.claim('1');
  const landing = x.land('1', { 'a.txt': '' });
  await checks.started('a');
  await expect(x.claim('2')).rejects.toThrow('Task 1 must land first');
  await checks.pass('a');
  await landing;
  expect((await x.claim('2')).base).toBe((await getBuild(x.db, x.buildId)).headCommit);
});

test('an agent whose lease was taken over can do nothing, and its work does not land', async () => {
  const x = await startExternal(specOf([{ file: 'a.txt' }]));
  await x.claim('1', 'ada', 0);
  expect(await x.peek()).toEqual(['1']);
  // Until someone takes it over, it can still be renewed.
  await renewClaim(x.db, x.hold('1'), { leaseSeconds: 600 });
  expect(await x.peek()).toEqual(['1 ada']);
  await renewClaim(x.db, x.hold('1'), { leaseSeconds: 0 });
  await x.claim('1', 'bob');

  await expect(renewClaim(x.db, x.hold('1'), {})).rejects.toThrow(NotEligible);
  await expect(renewClaim(x.db, x.hold('1'), { step: 1 })).rejects.toThrow(NotEligible);
  await expect(failTask(x.store, x.hold('1'), 'No')).rejects.toThrow(NotEligible);
  await expect(x.hand('1', { 'a.txt': 'ada\n' })).rejects.toThrow(NotEligible);
  expect(await x.land('1', { 'a.txt': 'bob\n' }, 'bob')).toBe('landed');
  expect(await x.repo.show('specmill/test-plan', 'a.txt')).toBe('bob\n');
});

test('checks, path rules and the guard each reopen a task, and the third failure escalates it', async () => {
  const testFile = "test('adds', () => { expect(1 + 1).toBe(2); });\n";
  const x = await startExternal(
    specOf([
      { file: 'a.txt', check: 'cat a.txt && grep -q good a.txt' },
      { file: 'b', needs: [1] },
    ]),
    {
      files: { 'sum.test.js': testFile },
    },
  );
  const tries: [Record<string, string>, object][] = [
    [{ 'a.txt': 'rotten\n' }, { status: 'open', last_failure: expect.stringContaining('rotten') }],
    [
      { 'a.txt': 'good\n', 'specmill.config.json': '{}' },
      { status: 'open', last_failure: expect.stringContaining('rules of the build') },
    ],
    [
      { 'a.txt': 'good\n', 'sum.test.js': testFile.replace('test(', 'test.skip(') },
      { status: 'escalated', last_failure: expect.stringContaining('sum.test.js') },
    ],
  ];
  for (const [index, [contents, expected]] of tries.entries()) {
    await x.claim('1');
    expect(await x.land('1', contents)).toBe('failed');
    expect(await x.show('1')).toMatchObject({ ...expected, assignee: null, retry_count: index + 1 });
  }
  expect(statusesOf(await x.ended(x.buildId))).toEqual({ 1: 'escalated', 2: 'blocked' });
  await expect(x.claim('1')).rejects.toThrow(NotEligible);

  await retryTask(x.store, x.buildId, '1', { queuePrefix: SHARED_PREFIX, hint: 'Say good' });
  expect(await x.claim('1')).toMatchObject({ hint: 'Say good', retry_count: 3 });
});

test('a commit that could never land is refused, and the claim is kept', async () => {
  const x = await startExternal(specOf([{ file: 'a.txt', action: 'CREATE' }]), { pod: false });
  await claimTask(x.store, x.hold('1'), 600);
  await expect(x.hand('1', { 'a.txt': 'a\n' })).rejects.toThrow('shares no history');
  await x.clone.git('fetch', '--quiet', x.repo.path, 'main');
  await x.clone.git('checkout', '--quiet', 'FETCH_HEAD');
  await expect(x.hand('1', {})).rejects.toThrow('It changes nothing');
  await expect(x.hand('1', { 'b.txt': 'b\n' })).rejects.toThrow('create a.txt, but it was not created');
  expect(await x.show('1')).toMatchObject({ status: 'active', assignee: 'ada', retry_count: 0 });
});

test('a killed agent costs no attempt until ten have been, but one that walks away does', async () => {
  const x = await startExternal(specOf([{ file: 'a' }]), { pod: false });
  await claimTask(x.store, x.hold('1'), 600);
  expect(await releaseClaims(x.store, x.hold('1', 'bob'), { type: 'killed' })).toEqual([]);
  await releaseClaims(x.store, x.hold('1'), { type: 'exited', exitCode: 0 });
  for (let kills = 0; kills < 10; kills++) {
    expect((await claimTask(x.store, x.hold('1'), 600)).retry_count).toBe(1);
    expect(await releaseClaims(x.store, x.hold('1'), { type: 'killed' })).toEqual(['1']);
  }
  expect((await x.show('1')).status).toBe('escalated');
});

test('an agent that a cancel stopped gives its task back, at no cost', async () => {
  const x = await startExternal(specOf([{ file: 'a' }]), { pod: false });
  await claimTask(x.store, x.hold('1'), 600);
  await cancelBuild(x.store, x.buildId);
  expect(await releaseClaims(x.store, x.hold('1'), { type: 'stopped' })).toEqual(['1']);
  await resumeBuild(x.store, x.buildId, { queuePrefix: SHARED_PREFIX });
  expect(await claimTask(x.store, x.hold('1', 'bob'), 600)).toMatchObject({
    assignee: 'bob',
    retry_count: 0,
  });
});

test('claims and discovered tasks outlast a resume and an edit of the spec', async () => {
  const x = await startExternal(specOf([{ file: 'a.txt' }]), { files: null });
  await x.claim('1');
  await addDiscoveredTask(x.store, x.buildId, defineTask({ id: 'found', title: 'Found', dependsOn: ['1'] }));
  await cancelBuild(x.store, x.buildId);
  await expect(renewClaim(x.db, x.hold('1'), {})).rejects.toThrow('ended as cancelled');
  await resumeBuild(x.store, x.buildId, { queuePrefix: SHARED_PREFIX });
  const edited = `${specOf([{ file: 'a.txt' }])}\n### Task 2: Verify\n- **Validation**: \`test -f a.txt\`\n- **Depends On**: Task 1\n`;
  await continueBuild(x, x.buildId, await x.prepare(x.repo, edited, x.options), SHARED_PREFIX);
  expect(await x.peek()).toEqual(['1 ada']);

  expect(await x.land('1', { 'a.txt': 'a\n' })).toBe('landed');
  const { commit } = await x.show('1');
  expect(await x.claim('found')).toMatchObject({ base: commit, blocker_results: { 1: { commit } } });
  await x.hand('found', { 'b.txt': 'b\n' });
  // The task that only runs a check needed no agent.
  expect(statusesOf(await x.ended(x.buildId))).toEqual({
    1: 'completed',
    2: 'completed',
    found: 'completed',
  });
  expect(await tasksOn(x.repo, 'specmill/test-plan')).toEqual(['1', 'found']);
});
