import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isSuspect } from '../../../core/builds/suspicion.ts';
import { decideTrain, isBehindAll } from '../../../core/builds/train.ts';
import { WHOLE_CHECK } from '../../../core/checks/failures.ts';
import { decideWindow, hasRoom, listDue } from '../../../core/speculation/window.ts';
import { baseline, candidateOf, plain } from '../checks/runs.ts';

const ledger = baseline(plain(true));
const checked = (passed: boolean) => candidateOf([plain(passed)]);

const TASKS = [...'abcdefg'];
const task = fc.constantFrom(...TASKS);

const worlds = fc.record({
  /** A commit's check fails if it holds a whole bad set. */
  bad: fc.array(fc.uniqueArray(task, { minLength: 1, maxLength: 3 }), { maxLength: 4 }),
  /** Of each task, those of the earlier ones that it depends on. */
  needs: fc.tuple(
    ...TASKS.map((_, index) => fc.subarray(TASKS.slice(0, index), { maxLength: Math.min(index, 2) })),
  ),
  changesNothing: fc.subarray(TASKS, { maxLength: 2 }),
  vetoed: fc.subarray(TASKS, { maxLength: 2 }),
  /** Each is taken off the train once, as by a conflict or a cancel. */
  calledOff: fc.subarray(TASKS, { maxLength: 2 }),
  /** The first run of each one's checks is red, whatever its commit holds. */
  flakes: fc.subarray(TASKS, { maxLength: 3 }),
  window: fc.integer({ min: 1, max: TASKS.length }),
});

// A commit is named by the tasks that it holds, in order.
test('under any order of events, only green commits land, behind their dependencies, and only the guilty are blamed', () => {
  fc.assert(
    fc.property(worlds, fc.infiniteStream(fc.nat()), (world, choices) => {
      const isGreen = (commit: string) =>
        !world.bad.some((set) => set.every((member) => commit.includes(member)));
      const [vetoed, calledOff, waiting] = [new Set(world.vetoed), new Set(world.calledOff), new Set(TASKS)];
      const flakes = new Set(world.flakes);
      const [landed, blamed]: string[][] = [[], []];
      const needsOf = (name: string) => world.needs[TASKS.indexOf(name)]!;
      const openNeeds = (name: string) =>
        needsOf(name)
          .filter((one) => !landed.includes(one))
          .map((one) => ({ key: TASKS.indexOf(one) }));
      const isBlocked = (name: string): boolean =>
        needsOf(name).some((one) => blamed.includes(one) || isBlocked(one));
      let tip = '';
      let train: any[] = [];
      const leave = (candidate: any) => {
        train = train.filter((other) => other !== candidate);
      };
      const comeAgain = (candidate: any) => {
        leave(candidate);
        waiting.add(candidate.task);
      };

      for (let step = 0; ; step++) {
        expect(step).toBeLessThan(2000);
        for (const candidate of train) candidate.needs = openNeeds(candidate.task);
        const decision = decideTrain({ tip, ledger }, train, ({ task }) => (vetoed.has(task) ? {} : null));
        for (const { candidate } of decision.blame) {
          expect([candidate.parent, candidate.needs, isGreen(candidate.commit)]).toEqual([tip, [], false]);
          blamed.push(candidate.task);
          leave(candidate);
        }
        for (const { candidate } of decision.sendBack) vetoed.delete(candidate.task) && comeAgain(candidate);
        decision.restack.forEach(comeAgain);
        for (const { attempt } of listDue(decision.line, world.window)) attempt.state = 'checking';
        const running = train.filter(({ attempt, hasRun }) => attempt.state === 'checking' && !hasRun);
        const rests = (one: any, on: any) => on.commit !== on.parent && one.parent.startsWith(on.commit);
        for (const suspect of train.filter((one) => one.isSuspect))
          expect(running.filter((one) => rests(one, suspect))).toEqual([]);

        const push = () => {
          for (const { candidate } of decision.land) {
            expect([candidate.parent, openNeeds(candidate.task), vetoed.has(candidate.task)]).toEqual([
              tip,
              [],
              false,
            ]);
            expect(candidate.checked).not.toBeNull();
            expect(isGreen(candidate.commit)).toBe(true);
            const stranded = train.filter((one) => one.id < candidate.id && one.parent === tip);
            expect(stranded, 'their runs would be for nothing').toEqual([]);
            tip = candidate.commit;
            landed.push(candidate.task);
            leave(candidate);
          }
        };
        const join = (name: string) => () => {
          waiting.delete(name);
          const commit = decision.tail + (world.changesNothing.includes(name) ? '' : name);
          const attempt = { state: hasRoom(decision.line, world.window) ? 'checking' : 'queued' };
          const key = TASKS.indexOf(name);
          train.push({ id: step, task: name, key, parent: decision.tail, commit, checked: null, attempt });
        };
        const run = (one: any) => () => {
          const isRed = flakes.delete(one.task) || !isGreen(one.commit);
          if (isRed && !one.isSuspect) one.isSuspect = true;
          else Object.assign(one, { checked: checked(!isRed), hasRun: true, isSuspect: false });
        };
        const moves = [
          ...[...waiting].filter((name) => isBehindAll(openNeeds(name), decision.line)).map(join),
          ...running.map(run),
          ...train
            .filter((one) => calledOff.has(one.task))
            .map((one) => () => calledOff.delete(one.task) && comeAgain(one)),
          ...(decision.land.length > 0 ? [push] : []),
        ];
        if (moves.length === 0) break;
        moves[choices.next().value % moves.length]!();
      }
      expect(train, 'the train is stuck').toEqual([]);
      expect([...landed, ...blamed, ...TASKS.filter(isBlocked)].sort()).toEqual(TASKS);
    }),
    { seed: 20261225, numRuns: 400 },
  );
});

test('nothing lands before the baseline is in', () => {
  const candidates = [{ parent: '', commit: 'a', checked: checked(true) }];
  expect(decideTrain({ tip: '', ledger: null }, candidates)).toMatchObject({
    land: [],
    blame: [],
    tail: 'a',
  });
});

test('a check that the candidate ahead turns green is enforced on the one behind', () => {
  const candidates = [
    { parent: '', commit: 'a', checked: checked(true) },
    { parent: 'a', commit: 'ab', checked: checked(false) },
  ];
  const { land, tail } = decideTrain({ tip: '', ledger: baseline(plain(false)) }, candidates);
  expect(land.map(({ candidate }) => candidate.commit)).toEqual(['a']);
  expect(tail).toBe('a');
});

test('a red run makes a suspect, unless the ledger or a candidate ahead may account for it', () => {
  const candidate = { parent: 'a', commit: 'ab', checked: null };
  const suspects = (ledger: any, first = {}) =>
    isSuspect<any>(
      { tip: '', ledger },
      { ahead: [{ parent: '', commit: 'a', checked: null, ...first }], candidate, soFar: checked(false) },
      ({ mayOwe }) => mayOwe,
    );
  const owing = { ...checked(false), testFirst: true };

  expect({
    steady: suspects(ledger),
    mendedAhead: suspects(baseline(plain(false)), { checked: checked(true) }),
    nothingOwed: suspects(ledger, { mayOwe: true, checked: checked(true) }),
    noBaseline: suspects(null),
    excused: suspects(baseline(plain(false))),
    flaky: suspects(baseline({ ...plain(true), flaky: [WHOLE_CHECK] })),
    mayBeOwed: suspects(ledger, { mayOwe: true }),
    owed: suspects(ledger, { mayOwe: true, checked: owing }),
  }).toEqual({
    steady: true,
    mendedAhead: true,
    nothingOwed: true,
    noBaseline: false,
    excused: false,
    flaky: false,
    mayBeOwed: false,
    owed: false,
  });
});

test('the more often first attempts fail, the fewer candidates are checked at once, unless the config says how many', () => {
  const history = (failed: number, of = 48) => [
    ...Array(of - failed).fill('landed'),
    ...Array(failed).fill('failed'),
  ];
  expect([0, 1, 2, 4, 48].map((failed) => decideWindow(history(failed)))).toEqual([Infinity, 8, 5, 3, 2]);
  expect([history(1, 1), history(1, 16), history(2, 16)].map((one) => decideWindow(one))).toEqual([3, 3, 2]);
  expect([0, 12].map((failed) => decideWindow(history(failed), 8))).toEqual([8, 8]);
});
