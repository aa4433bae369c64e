import { describe, expect, test } from 'vitest';
import { SHARED_PREFIX } from '../../adapters/queue/queues.ts';
import { decideDepth } from '../../core/speculation/base.ts';
import { cancelBuild, resumeBuild, retryTask } from '../../processors/conduct/control/control.ts';
import { bash, calls, finish, replace, says, writes } from '../stand-ins/model/replies.ts';
import { toolResults } from '../stand-ins/model/request.ts';
import { holdChecks } from '../support/held-checks.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { latch, specOf, statusesOf, tasksOn } from '../support/spec.ts';
import { backends } from '../support/store.ts';

const CHAIN = specOf([{}, { needs: [1] }, { needs: [2] }]);
const lettered = (request: any) =>
  writes(request, { [`${'abc'[request.taskId - 1]}.txt`]: `${request.attempt}\n` });
const attemptsOf = ({ results }: any) => results.map(({ attempts }: any) => attempts);
const queuePrefix = SHARED_PREFIX;

async function start(script: any = lettered, config = {}, backend?: any) {
  const checks = await holdChecks({ speculate: true, ...config });
  const pipeline = await startPipeline({ script, backend });
  const repo = await createRepo(checks.files);
  return { ...pipeline, checks, repo, id: await pipeline.submit(repo, CHAIN) };
}

describe.each(backends)('%s', (backend) => {
  test("a chain is generated while its first task is checked, and keeps its work through that task's repair", async () => {
    const { checks, id, ended, repo, model, store } = await start(lettered, {}, backend);
    await checks.started('abc');
    await Promise.all([checks.killed('ab'), checks.killed('abc'), checks.fail('a')]);
    await checks.started('abc');
    await Promise.all([...['a', 'ab', 'abc'].map(checks.killed), cancelBuild(store, id)]);
    await resumeBuild(store, id, { queuePrefix });
    for (const name of ['abc', 'ab', 'a']) await checks.pass(name);

    const result = await ended(id);
    expect([result.status, attemptsOf(result)]).toEqual(['completed', [2, 1, 1]]);
    expect(await tasksOn(repo, result.branch)).toEqual(['1', '2', '3']);
    expect(model.requests.filter(({ turn }) => turn === 1)).toHaveLength(4);
  });
});

test("a dependent's prompt and shell see the unlanded code, and its summary", async () => {
  const asked = latch<any>();
  const { checks, id, ended } = await start(
    (request: any) => {
      if (request.taskId === '1' && request.turn === 2) return says('The letter a is in place.');
      if (request.taskId !== '2') return lettered(request);
      if (request.turn === 1) return calls(bash('ls *.txt; touch b.txt'));
      asked.open(request);
      return says('Done.');
    },
    { shell: 'on' },
  );
  const request = await asked.opened;
  expect(request.text).toContain('The letter a is in place.');
  expect(toolResults(request)[0]!.text).toContain('a.txt');
  for (const name of ['a', 'ab', 'abc']) await checks.pass(name);
  expect((await ended(id)).status).toBe('completed');
});

test('tasks that declare the same file follow each other on the train', async () => {
  const checks = await holdChecks({ speculate: true });
  const { submit, ended } = await startPipeline({
    script: (request) =>
      writes(request, { 'same.md': request.taskId, [`${'ab'[Number(request.taskId) - 1]}.txt`]: '' }),
  });
  const same = { file: 'same.md', action: 'UPDATE' };
  const id = await submit(await createRepo({ ...checks.files, 'same.md': '' }), specOf([same, same]));
  for (const name of ['ab', 'a']) await checks.pass(name);
  const result = await ended(id);
  expect([result.status, attemptsOf(result)]).toEqual(['completed', [1, 1]]);
});

test('the dependents of an escalated task are blocked, and a retry lands the changes that they had', async () => {
  const { checks, id, ended, store } = await start((request: any) =>
    request.attempt === 2 ? calls(finish('blocked', 'Which letter?')) : lettered(request),
  );
  await checks.started('abc');
  await Promise.all([checks.killed('ab'), checks.killed('abc'), checks.fail('a')]);
  expect(statusesOf(await ended(id))).toEqual({ 1: 'escalated', 2: 'blocked', 3: 'blocked' });

  await retryTask(store, id, '1', { queuePrefix, hint: 'a' });
  for (const name of ['a', 'ab', 'abc']) await checks.pass(name);
  const result = await ended(id);
  expect([result.status, attemptsOf(result)]).toEqual(['completed', [3, 1, 1]]);
});

test.each(['no_change', 'blocked'])(
  'a task that ends as %s on a commit that never lands is asked again',
  async (outcome) => {
    const { checks, id, ended, event } = await start(
      (request: any) => {
        if (request.taskId === '3') return calls(finish('no_change', 'Nothing.'));
        return request.taskId === '2' && request.attempt === 1
          ? calls(finish(outcome, 'Hm.'))
          : lettered(request);
      },
      { checkConcurrency: 1 },
    );
    await event(
      id,
      ({ type, taskId }) => taskId === '2' && ['attempt.held', 'candidate.joined'].includes(type),
    );
    await checks.fail('a');
    await checks.pass('a');
    await checks.pass('ab');
    const result = await ended(id);
    expect([result.status, result.results[1]]).toMatchObject([
      'completed',
      { status: 'completed', attempts: 2 },
    ]);
  },
);

test('a task that fails after its dependency has given up is blocked, and the build ends', async () => {
  const [asked, escalated] = [latch(), latch()];
  const { checks, id, ended, event } = await start(async (request: any) => {
    if (request.taskId === '2') {
      asked.open();
      await escalated.opened;
    }
    return request.taskId === '1' && request.attempt === 1
      ? lettered(request)
      : calls(finish('blocked', 'Why?'));
  });
  await asked.opened;
  await checks.fail('a');
  await event(id, { type: 'task.escalated' });
  escalated.open();
  expect(statusesOf(await ended(id))).toEqual({ 1: 'escalated', 2: 'blocked', 3: 'blocked' });
});

test('two tasks that each rewrite a lockfile both land in one attempt', async () => {
  const asked = new Set<string>();
  const both = latch();
  const { build } = await startPipeline({
    async script({ taskId, turn }) {
      if (asked.add(taskId).size === 2) both.open();
      await both.opened;
      return turn > 1 ? says('Done.') : calls(bash(`echo ${taskId} | tee deps.lock > ${taskId}.txt`));
    },
  });
  const repo = await createRepo({
    'deps.lock': '0\n',
    'specmill.config.json': '{"shell": "on", "check": "true"}',
  });
  const result = await build(repo, specOf([{}, {}]));
  expect([result.status, attemptsOf(result)]).toEqual(['completed', [1, 1]]);
});

test('a question that was asked on a commit which then lands is not asked again', async () => {
  const { checks, id, ended, event } = await start((request: any) =>
    request.taskId === '2' ? calls(finish('blocked', 'Which letter?')) : lettered(request),
  );
  await event(id, { type: 'attempt.held' });
  await checks.pass('a');
  const result = await ended(id);
  expect([statusesOf(result), attemptsOf(result)]).toEqual([
    { 1: 'completed', 2: 'escalated', 3: 'blocked' },
    [1, 1, 0],
  ]);
});

test("a red check on a dependency's repair is no failure of the task, which keeps all its attempts", async () => {
  const { checks, id, ended } = await start((request: any) =>
    request.taskId === '3' ? calls(finish('blocked', 'Enough.')) : lettered(request),
  );
  await checks.started('ab');
  await Promise.all([checks.killed('ab'), checks.fail('a')]);
  await checks.pass('a');
  for (const _ of ['excused', 'first', 'second']) await checks.fail('ab');
  await checks.pass('ab');
  expect((await ended(id)).results[1]).toMatchObject({ status: 'completed', attempts: 4 });
});

describe('a change built on a candidate that flakes lands in one attempt', () => {
  async function startBehindSuspect(second: (request: any) => any) {
    const checks = await holdChecks({ speculate: true });
    const pipeline = await startPipeline({
      script: (request) =>
        request.taskId === '1' ? writes(request, { 'a.txt': 'a\n', 'shared.md': 'one\n' }) : second(request),
    });
    const repo = await createRepo(checks.files);
    const id = await pipeline.submit(repo, specOf([{ file: 'shared.md' }, { file: 'shared.md' }]));
    await Promise.all(['a', 'ab'].map(checks.started));
    await Promise.all([checks.killed('ab'), checks.failOnce('a')]);
    async function passAfterAll() {
      await Promise.all([pipeline.event(id, { type: 'attempt.held' }), checks.started('a')]);
      checks.passTheRest();
      await checks.pass('a');
      const result = await pipeline.ended(id);
      return [result.status, attemptsOf(result)];
    }
    return { checks, passAfterAll };
  }

  test('though it failed without that candidate', async () => {
    const { checks, passAfterAll } = await startBehindSuspect((request) =>
      writes(request, { 'b.txt': 'b\n' }),
    );
    await checks.fail('b');
    expect(await passAfterAll()).toEqual(['completed', [1, 1]]);
  });

  test('though it conflicted without that candidate', async () => {
    const { passAfterAll } = await startBehindSuspect((request) =>
      writes(request, { 'b.txt': 'b\n', 'shared.md': 'one\ntwo\n' }),
    );
    expect(await passAfterAll()).toEqual(['completed', [1, 1]]);
  });
});

test('eight tasks that each add a line to a file that none declares all land, in at most 16 attempts', async () => {
  const asked = new Set<string>();
  const all = latch();
  const { build } = await startPipeline({
    async script(request) {
      if (asked.add(request.taskId).size === 8) all.open();
      await all.opened;
      return request.turn > 1
        ? says('Done.')
        : calls(replace('index.ts', '// End', `export const t${request.taskId} = 1;\n// End`));
    },
  });
  const repo = await createRepo({ 'index.ts': '// End\n' });
  const result = await build(repo, specOf(Array(8).fill({})), { workers: 8, check: 'true' });
  expect((await repo.show(result.branch, 'index.ts')).match(/export/g)).toHaveLength(8);
  expect(attemptsOf(result).reduce((sum: number, one: number) => sum + one)).toBeLessThanOrEqual(16);
});

test('the more often first attempts fail, the less far a build looks ahead', () => {
  const depthAt = (failed: number) =>
    decideDepth([...Array(failed).fill('failed'), ...Array(12 - failed).fill('landed'), 'failed']);
  expect([0, 2, 6, 12].map(depthAt)).toEqual([Number.POSITIVE_INFINITY, 8, 2, 0]);
});
