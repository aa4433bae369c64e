import { expect, test } from 'vitest';
import { deriveLimit } from '../../../../core/checks/time-limit.ts';
import { openTurns, type Wish } from '../../../../processors/validate/site/turns.ts';
import { latch } from '../../../support/spec.ts';

const CHECK: Wish = { heeds: ['cpu', 'memory'], needsPorts: false };
const FULL = { pod: 1, commands: 2 };

/** A pod whose measures the test gives, one look at a time. */
function openPod() {
  let asked = latch<(load: typeof FULL) => void>();
  const pod = {
    memory: 0,
    started: [] as string[],
    async look(load: typeof FULL) {
      const answer = await asked.opened;
      asked = latch();
      answer(load);
      await new Promise(setImmediate);
    },
    async take(name: string, wish = CHECK, signal = new AbortController().signal) {
      const turn = await takeTurn(wish, signal);
      pod.started.push(name);
      return Object.assign(turn, { pid: 1 });
    },
  };
  const takeTurn = openTurns({
    memory: () => pod.memory,
    cpu: () => new Promise((resolve) => asked.open(resolve)),
  });
  return pod;
}

test('a check waits while the CPU or the memory is full, and one may always run', async () => {
  const pod = openPod();
  pod.memory = 0.95;
  const first = await pod.take('first');
  const second = pod.take('second');
  await pod.look({ pod: 0, commands: 0 });
  pod.memory = 0.5;
  await pod.look(FULL);
  expect(pod.started).toEqual(['first']);
  await pod.look({ pod: 0.5, commands: 1 });
  expect([first.beside, (await second).beside]).toEqual([1, 1]);
});

test('load that is not the checks’ own holds none back', async () => {
  const pod = openPod();
  await pod.take('first');
  void pod.take('second');
  await pod.look({ pod: 1, commands: 0 });
  expect(pod.started).toEqual(['first', 'second']);
});

test('checks start at once on the last look at the CPU, until their number has doubled', async () => {
  const pod = openPod();
  await pod.take('first');
  await pod.look({ pod: 0.5, commands: 1 });
  await pod.take('second');
  void pod.take('third');
  await pod.look(FULL);
  expect(pod.started).toEqual(['first', 'second']);
});

test('a run for evidence keeps no check waiting, and a cancelled check leaves the line', async () => {
  const pod = openPod();
  await pod.take('evidence', { ...CHECK, isSpare: true });
  await pod.take('check');
  const cancel = new AbortController();
  const waiting = pod.take('cancelled', CHECK, cancel.signal);
  cancel.abort(new Error('Cancelled'));
  await expect(waiting).rejects.toThrow('Cancelled');
  expect(pod.started).toEqual(['evidence', 'check']);
});

test('a run for evidence lets eight later checks go first, and no more, on a pod that is always full', async () => {
  const pod = openPod();
  const first = await pod.take('first');
  const names = [...'0123456789'];
  const turns = [
    pod.take('evidence', { ...CHECK, isSpare: true }),
    ...names.map((name) => pod.take(name)),
  ].map(async (turn) => (await turn).end());
  first.end();
  await Promise.all(turns);
  expect(pod.started).toEqual(['first', ...'01234567', 'evidence', ...'89']);
});

test('a time limit follows the baseline, and the checks that run beside', () => {
  const baseline: any = [
    { command: 'slow', exitCode: 0, durationMs: 100_000 },
    { command: 'quick', exitCode: 1, durationMs: 1000 },
    { command: 'hung', exitCode: null, durationMs: 900_000 },
  ];
  expect(['slow', 'quick', 'hung', 'new'].map((command) => deriveLimit(command, baseline, 0))).toEqual([
    300, 120, 120, 300,
  ]);
  expect([deriveLimit('slow', baseline, 3), deriveLimit('slow', null, 0)]).toEqual([600, 900]);
});
