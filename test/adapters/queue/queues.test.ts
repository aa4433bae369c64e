import { randomUUID } from 'node:crypto';
import { DelayedError, type Job, WaitingChildrenError } from 'bullmq';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { type JobNode, type QueueName, type Queues, SHARED_PREFIX } from '../../../adapters/queue/queues.ts';
import { readSettings } from '../../../core/config/settings.ts';
import type { Store } from '../../../db/base/store.ts';
import { openStore } from '../../../db/open-store.ts';
import { chainNode, errandNode } from '../../../producer/jobs.ts';
import { backends, createTestEnv } from '../../support/store.ts';

const HOUR = 3_600_000;

function node(queue: QueueName, id: string, more: Partial<JobNode> = {}): JobNode {
  return { queue, id, name: id, data: {}, priority: 10, ...more };
}

function work(queues: Queues, queue: QueueName, processor: (job: Job, token: string) => unknown) {
  const errors: Error[] = [];
  const worker = queues.work(queue, async (job, token) => void (await processor(job, token)), {
    concurrency: 1,
    onError: (error) => errors.push(error),
  });
  onTestFinished(async () => {
    await worker.close();
    expect(errors).toEqual([]);
  });
  return worker;
}

function reach(queues: Queues, job: JobNode, state: string) {
  return vi.waitFor(async () => expect(await queues.stateOf(job)).toBe(state), {
    timeout: 30_000,
    interval: 10,
  });
}

function createLatch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

describe.each([...backends, 'guest' as const])('queues: %s', (kind) => {
  let store: Store;
  let finish: () => Promise<void>;
  beforeAll(async () => {
    const { env, cleanup } = await createTestEnv(kind === 'guest' ? 'embedded' : kind);
    const owner = await openStore(readSettings(env), { role: 'serve' });
    store = kind === 'guest' ? await openStore(readSettings(env), { role: 'command' }) : owner;
    finish = () => store.close().then(owner.close).then(cleanup);
  });
  afterAll(() => finish());
  const fresh = () => store.queues(`run:${randomUUID()}`);

  it('runs children before their parent, with the data that was given', async () => {
    const queues = fresh();
    const seen: unknown[] = [];
    const data = { buildId: 'b-é', key: 7, nested: [null, { on: true }] };
    const root = node('build', 'root', { children: [node('task', 'child', { data })] });
    await queues.add([root]);
    expect(await queues.stateOf(root)).toBe('waiting-children');
    expect(await queues.pendingChildren(root, 10)).toEqual([{ queue: 'task', id: 'child' }]);
    for (const queue of ['build', 'task'] as const)
      work(queues, queue, (job) => seen.push([job.id, job.data]));
    await reach(queues, root, 'completed');
    expect(seen).toEqual([
      ['child', data],
      ['root', {}],
    ]);
  });

  it('runs the lowest priority number first', async () => {
    const queues = fresh();
    const jobs = [2_097_151, 1, 50].map((priority) => node('write', `p${priority}`, { priority }));
    await queues.add(jobs);
    const counts = await queues.bullQueue('write').getJobCounts('waiting', 'prioritized');
    expect(counts.waiting! + counts.prioritized!).toBe(3);
    const order: unknown[] = [];
    work(queues, 'write', (job) => order.push(job.id));
    await reach(queues, jobs[0]!, 'completed');
    expect(order).toEqual(['p1', 'p50', 'p2097151']);
  });

  it("runs one build's evidence before the checks that others ask for later", async () => {
    const queues = fresh();
    const flow = (id: string): any => ({ id, epoch: 1, title: id });
    const check = (id: string) =>
      chainNode(
        flow(id),
        { key: 1, taskId: '1', name: id },
        { attempt: 1, round: 0, stages: ['validate'] },
        0,
      );
    const jobs = [check('earlier'), errandNode(flow('finished'), 'evidence'), check('later')];
    for (const job of jobs) await queues.add([job]);
    const order: unknown[] = [];
    work(queues, 'validate', (job) => order.push(job.data.buildId));
    for (const job of jobs) await reach(queues, job, 'completed');
    expect(order).toEqual(['earlier', 'finished', 'later']);
  });

  it('lets an active parent add children and wait, and releases it when one fails', async () => {
    const queues = fresh();
    const parent = node('task', 'parent');
    const child = node('validate', 'outer', { children: [node('write', 'inner')] });
    let runs = 0;
    work(queues, 'task', async (job, token) => {
      runs++;
      // On the second run this names a child that has failed, which must not be waited for again.
      await queues.add([child], parent);
      if (await job.moveToWaitingChildren(token)) throw new WaitingChildrenError();
    });
    await queues.add([parent]);
    await reach(queues, parent, 'waiting-children');
    work(queues, 'write', () => {});
    work(queues, 'validate', () => Promise.reject(new Error('broken')));
    await reach(queues, parent, 'completed');
    expect([runs, await queues.stateOf(child)]).toEqual([2, 'failed']);
  });

  it('adds children to a waiting parent, and lists no more than the limit', async () => {
    const queues = fresh();
    const gates = ['a', 'b', 'c'].map((id) => node('gate', id, { delayMs: HOUR }));
    const root = node('build', 'root', { children: gates.slice(0, 1) });
    await queues.add([root]);
    await queues.add(gates, root);
    expect((await queues.pendingChildren(root, 10)).map(({ id }) => id).sort()).toEqual(['a', 'b', 'c']);
    expect(await queues.pendingChildren(root, 2)).toHaveLength(2);
    expect(await queues.pendingChildren(node('build', 'missing'), 2)).toEqual([]);
  });

  it('throws if the parent is missing, and adds nothing', async () => {
    const queues = fresh();
    const child = node('gate', 'child');
    const orphan = node('task', 'orphan', { children: [child] });
    await expect(queues.add([orphan], node('build', 'missing'))).rejects.toThrow(/parent/i);
    expect([await queues.stateOf(orphan), await queues.stateOf(child)]).toEqual(['unknown', 'unknown']);
    await queues.add([orphan]);
    await expect(queues.add([orphan], node('build', 'missing'))).rejects.toThrow(/parent/i);
  });

  it('leaves an existing id alone', async () => {
    const queues = fresh();
    expect(await queues.add([node('gate', 'once', { data: { n: 1 }, delayMs: HOUR })])).toBe(true);
    expect(await queues.add([node('gate', 'once', { data: { n: 2 } })])).toBe(false);
    expect((await queues.bullQueue('gate').getJob('once'))?.data).toEqual({ n: 1 });
    expect(await queues.stateOf(node('gate', 'once'))).toBe('delayed');
  });

  it('wakes an idle worker for a promoted job, which can park itself again', async () => {
    const queues = fresh();
    const gate = node('gate', 'gate', { delayMs: HOUR });
    let runs = 0;
    await queues.add([gate]);
    work(queues, 'gate', async (job, token) => {
      if (++runs === 20) return;
      await job.moveToDelayed(Date.now() + HOUR, token);
      throw new DelayedError();
    });
    for (let round = 0; round < 20; round++) {
      await reach(queues, gate, 'delayed');
      expect(await queues.promote(gate)).toBe(true);
    }
    await reach(queues, gate, 'completed');
    expect(runs).toBe(20);
    expect([await queues.promote(gate), await queues.promote(node('gate', 'missing'))]).toEqual([
      false,
      false,
    ]);
  });

  it('runs a delayed job when its time comes', async () => {
    const queues = fresh();
    const job = node('generate', 'later', { delayMs: 50 });
    let ranAt = 0;
    work(queues, 'generate', () => {
      ranAt = Date.now();
    });
    const addedAt = Date.now();
    await queues.add([job]);
    await reach(queues, job, 'completed');
    expect(ranAt).toBeGreaterThanOrEqual(addedAt + 50);
  });

  it('removes a tree unless a worker holds part of it, and closes a worker only when its job ends', async () => {
    const queues = fresh();
    const [held, next] = [node('task', 'held', { priority: 1 }), node('task', 'next')];
    const root = node('build', 'root', { children: [held, next] });
    const latch = createLatch();
    await queues.add([root]);
    const worker = work(queues, 'task', () => latch.opened);
    await reach(queues, held, 'active');
    const closed = worker.close();
    expect(await queues.remove(root)).toBe(false);
    latch.open();
    await closed;
    expect(await queues.stateOf(held)).toBe('completed');
    expect(await queues.stateOf(next)).toMatch(/^(waiting|prioritized)$/);

    expect(await queues.remove(root)).toBe(true);
    for (const job of [root, held, next]) expect(await queues.stateOf(job)).toBe('unknown');
    expect(await queues.remove(root)).toBe(true);
  });

  it('keeps prefixes apart, and obliterates only its own', async () => {
    const [mine, shared] = [fresh(), store.queues(SHARED_PREFIX)];
    const chain = node('validate', 'v', {
      children: [node('write', 'w', { children: [node('generate', 'g')] })],
    });
    const task = node('task', 't', { children: [chain, node('gate', 'below', { delayMs: HOUR })] });
    const job = node('build', 'same', { children: [task] });
    await Promise.all([mine.add([job]), shared.add([job])]);
    await mine.obliterate();
    expect([await mine.stateOf(job), await shared.stateOf(job)]).toEqual(['unknown', 'waiting-children']);
    expect([await mine.stateOf(task), await mine.stateOf(chain)]).toEqual(['unknown', 'unknown']);
    expect(shared.bullQueue('generate').name).toBe('generate');
    expect(store.queues(SHARED_PREFIX)).toBe(shared);
  });
});
