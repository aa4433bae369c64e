import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { BuildStop, RetryLater } from '../../../../core/base/errors.ts';
import { configSchema } from '../../../../core/config/config.ts';
import { readSettings } from '../../../../core/config/settings.ts';
import { promptTokens } from '../../../../core/model/cost.ts';
import { withBuild } from '../../../../db/builds/build-tx.ts';
import { storeCall } from '../../../../db/model/calls.ts';
import { findAttemptConversation, startConversation } from '../../../../db/model/conversations.ts';
import { takeRequestSlot } from '../../../../db/model/throttles.ts';
import { reservations } from '../../../../db/schema/model.ts';
import { askModel } from '../../../../processors/generate/ask.ts';
import { askModelDirectly } from '../../../../processors/generate/ask-directly.ts';
import {
  delayed,
  httpError,
  resets,
  says,
  stoppedBy,
  withUsage,
  writes,
} from '../../../stand-ins/model/replies.ts';
import { type ModelRequest, startModel } from '../../../stand-ins/model/server.ts';
import { obeyingWaits, useGeneration } from '../../../support/generation.ts';
import { backends } from '../../../support/store.ts';

const solve = (request: ModelRequest) => writes(request, { [`${request.taskId}.txt`]: 'done\n' });
const ids = (count: number) => Array.from({ length: count }, (_, index) => String(index + 1));

/** A call's worst case is exactly $1. */
const DOLLAR_A_CALL = { model: 'm', maxOutputTokens: 1000, prices: { m: { input: 0, output: 1000 } } };

describe.each(backends)('%s', (backend) => {
  const startBuild = useGeneration(backend);

  test('calls that race never pass the budget, and a higher one lets them go on', async () => {
    const build = await startBuild((request) => withUsage(solve(request), { output_tokens: 1000 }), {
      ...DOLLAR_A_CALL,
      budgetUsd: 5.5,
    });
    const tasks = await Promise.all(ids(6).map((id) => build.addTask(id)));
    const results = await Promise.allSettled(tasks.map((task) => task.generate()));
    const stop = results.find((result) => result.status === 'rejected')?.reason;
    expect(stop).toBeInstanceOf(BuildStop);
    expect(stop.message).toMatch(/budget of \$5\.50 is reached: \$5\.00 is spent.*resume .* --budget/);
    expect((await build.row()).costUsd).toBe(5);

    await withBuild(build.db, build.id, async (tx) =>
      tx.update({ config: { ...tx.build.config, budgetUsd: 12 } }),
    );
    await Promise.all(tasks.map((task) => task.generate()));
    expect(build.model.requests).toHaveLength(12);
  });

  test("a call waits where only others' reservations are in the way", async () => {
    let [inFlight, most] = [0, 0];
    const build = await startBuild(
      async (request) => {
        most = Math.max(most, ++inFlight);
        await build.row();
        inFlight--;
        return withUsage(solve(request), { output_tokens: 10 });
      },
      { ...DOLLAR_A_CALL, budgetUsd: 1.5 },
    );
    const results = await Promise.all(ids(4).map(async (id) => (await build.addTask(id)).generate()));
    expect(results.map(({ type }) => type)).toEqual(Array(4).fill('change'));
    expect(most).toBe(1);
  });

  test('an expired reservation counts as spent', async () => {
    const build = await startBuild(solve, { ...DOLLAR_A_CALL, budgetUsd: 1.5 });
    await build.db
      .insert(reservations)
      .values({ callId: build.id, buildId: build.id, usd: 1, expiresAt: new Date(0) });
    await expect((await build.addTask()).generate()).rejects.toThrow('$1.00 is set aside');
    expect(build.model.requests).toEqual([]);
  });

  test('a call that is stored twice is charged once', async () => {
    const build = await startBuild(solve);
    const task = await build.addTask();
    await task.generate();
    const before = await build.row();
    const [call] = (await findAttemptConversation(build.db, task.attemptId))!.calls;
    const payer = { buildId: build.id, task: await task.row(), attempt: 1, model: 'm' };
    expect(await storeCall(build.db, payer, call!)).toEqual(call);
    expect(await build.row()).toEqual(before);
  });

  test('a failed query does not quote the prompt', async () => {
    const { db } = await startBuild(solve);
    const start = {
      buildId: 'gone',
      name: 'n',
      attemptId: null,
      model: 'm',
      system: ['confidential'],
      opening: [],
    };
    const error = await startConversation(db, start).catch((caught) => caught);
    expect(error.stack).toContain('foreign key');
    expect(error.stack).not.toContain('confidential');
  });

  test('a 429 pauses every pod for its retry-after, and holds no money', async () => {
    const build = await startBuild(() => httpError(429, { retryAfterSeconds: 600 }), {
      ...DOLLAR_A_CALL,
      budgetUsd: 1,
    });
    for (const id of ids(3)) {
      const wait = await (await build.addTask(id)).generate().catch((error) => error);
      expect(wait).toBeInstanceOf(RetryLater);
      expect(wait.message).toContain('429');
      expect(wait.delayMs).toBeGreaterThan(400_000);
    }
    expect(build.model.requests).toHaveLength(1);
  });

  test('an outage is waited out, until it outlasts outageSeconds', async () => {
    const faults = [httpError(529), httpError(503), httpError(429, { retryAfterSeconds: 0 })];
    const build = await startBuild((request) => faults.shift() ?? solve(request), {
      retry: { baseDelaySeconds: 0 },
    });
    const task = await build.addTask();
    expect(await obeyingWaits(task.generate)).toMatchObject({ type: 'change' });

    const gone = await startBuild(solve, { retry: { baseDelaySeconds: 0, outageSeconds: 0.3 } });
    await gone.model.close();
    expect(await obeyingWaits((await gone.addTask()).generate)).toMatchObject({
      failure: {
        class: 'transient',
        message: expect.stringMatching(/cannot be reached.*ANTHROPIC_BASE_URL.*outageSeconds/),
      },
    });
  });

  test('requestsPerMinute gives out one slot at a time', async () => {
    const build = await startBuild(solve, { requestsPerMinute: 1 });
    for (const id of ids(2))
      await expect((await build.addTask(id)).generate()).rejects.toBeInstanceOf(RetryLater);
    expect(build.model.requests).toHaveLength(1);

    const pace = { gapMs: 3_600_000, withinMs: 9_000_000 };
    const slots = await Promise.all(ids(5).map(() => takeRequestSlot(build.db, `other ${build.id}`, pace)));
    const hours = slots.filter(({ taken }) => taken).map(({ waitMs }) => Math.round(waitMs / pace.gapMs));
    expect(hours.sort()).toEqual([0, 1, 2]);
  });

  test('twenty tasks at once write a long spec to the cache once, and read over 70% of their input', async () => {
    const spec = ids(300).map(
      (id) =>
        `## Rule ${id}\n\nAn invoice of kind ${id} is rounded to the nearest cent before tax is added.\n`,
    );
    const build = await startBuild((request) => delayed(solve(request), 50), {}, spec.join('\n'));
    const tasks = await Promise.all(ids(20).map((id) => build.addTask(id)));
    await Promise.all(tasks.map((task) => task.generate()));

    const rows = await Promise.all(tasks.map((task) => task.row()));
    expect(rows.filter(({ cacheWriteTokens }) => cacheWriteTokens > 4096)).toHaveLength(1);
    const usage = await build.row();
    expect(usage.cacheReadTokens / promptTokens(usage)).toBeGreaterThan(0.7);
  });

  test('a question gets one repair turn, is retried, and is bought once', async () => {
    const script = [
      says('{"count": "two"}'),
      resets(says('Sorry')),
      says('Here:\n```json\n{"count": 2}\n```'),
    ];
    const build = await startBuild(() => script.shift() ?? says('No idea'), {
      retry: { baseDelaySeconds: 0 },
    });
    const run = await (await build.addTask()).makeRun();
    for (const _ of ids(2))
      expect(await obeyingWaits(() => askModel(run, QUESTION))).toEqual({
        type: 'answer',
        value: { count: 2 },
      });
    expect(build.model.requests.map(({ taskId, turn }) => `${taskId} ${turn}`)).toEqual([
      'judge 1',
      'judge 2',
      'judge 2',
    ]);
    expect(build.model.requests[1]!.text).toContain('expected number');

    expect(await askModel(run, { ...QUESTION, name: 'other' })).toMatchObject({
      failure: { class: 'permanent' },
    });
    expect(build.model.requests).toHaveLength(5);
  });

  test("an answer that a budget cut takes none of a question's retries", async () => {
    const script = [stoppedBy(says('{"cou'), 'max_tokens'), httpError(500), says('{"count": 2}')];
    const build = await startBuild(() => script.shift()!, {
      model: 'm',
      prices: { m: { input: 0, output: 100 } },
      budgetUsd: 10,
      retry: { baseDelaySeconds: 0, maxRetries: 1 },
    });
    const run = await (await build.addTask()).makeRun();
    expect(await obeyingWaits(() => askModel(run, QUESTION))).toMatchObject({ value: { count: 2 } });
    expect(build.model.requests.map(({ body }) => body.max_tokens < 64_000)).toEqual([true, false, false]);
  });
});

const QUESTION = {
  name: 'judge',
  system: 'You count.',
  prompt: 'How many?',
  schema: z.object({ count: z.number() }),
};

test('a question can be asked with no store', async ({ onTestFinished }) => {
  const script = [httpError(529), says('Two'), says('It is {"count": 2}.')];
  const model = await startModel(() => script.shift() ?? httpError(529));
  onTestFinished(model.close);
  const ask = (config: object) =>
    askModelDirectly(
      readSettings(model.env).model,
      configSchema.parse({ retry: { baseDelaySeconds: 0 }, ...config }),
      QUESTION,
    );

  const { value, spend } = await ask({});
  expect(value).toEqual({ count: 2 });
  expect(spend.costUsd).toBeGreaterThan(0);
  await expect(ask({ budgetUsd: 0.01 })).rejects.toThrow('budget of $0.0100 is reached');
  await expect(ask({ budgetUsd: 9, escalationModel: 'constructor' })).rejects.toThrow(
    'price of constructor is unknown',
  );
  expect(model.requests).toHaveLength(3);
  await expect(ask({})).rejects.toThrow('Try again later');
});
