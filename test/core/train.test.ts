import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Ledger } from '../../core/ledger.ts';
import { decideTrain } from '../../core/train.ts';

const ledger: Ledger = [{ command: 'test', standing: 'enforced' }];

function checked(passed: boolean) {
  const verdict = {
    command: 'test',
    source: 'project' as const,
    passed,
    reason: null,
    exitCode: 0,
    output: '',
    durationMs: 0,
    cached: false,
  };
  return { verdicts: [verdict], testFirst: false, didNothing: false, projectChecks: true };
}

const TASKS = [...'abcdefg'];
const task = fc.constantFrom(...TASKS);

// A commit is named by the tasks that it holds, in order. Its check fails if it holds a whole bad set.
test('under any order of events, only green commits land and only the guilty are blamed', () => {
  const badSets = fc.array(fc.uniqueArray(task, { minLength: 1, maxLength: 3 }), { maxLength: 4 });
  fc.assert(
    fc.property(badSets, fc.infiniteStream(fc.nat()), (bad, choices) => {
      const isGreen = (commit: string) => !bad.some((set) => set.every((member) => commit.includes(member)));
      let tip = '';
      let cars: any[] = [];
      const waiting = new Set(TASKS);
      const blamed: string[] = [];

      for (let step = 0; waiting.size > 0 || cars.length > 0; step++) {
        expect(step).toBeLessThan(2000);
        const decision = decideTrain({ tip, ledger }, cars);
        for (const { car } of decision.blame) {
          expect(car.parent).toBe(tip);
          expect(isGreen(tip + car.task)).toBe(false);
          blamed.push(car.task);
        }
        for (const car of decision.restack) waiting.add(car.task);
        const gone = new Set([...decision.restack, ...decision.blame.map(({ car }) => car)]);
        cars = cars.filter((car) => !gone.has(car));

        const push = () => {
          for (const { car } of decision.land) {
            expect(car.parent).toBe(tip);
            expect(car.checked).not.toBeNull();
            expect(isGreen(car.commit)).toBe(true);
            tip = car.commit;
            cars = cars.filter((other) => other !== car);
          }
        };
        const moves = [
          ...[...waiting].map((name) => () => {
            waiting.delete(name);
            cars.push({ task: name, parent: decision.tail, commit: decision.tail + name, checked: null });
          }),
          ...cars
            .filter((car) => !car.checked)
            .map((car) => () => Object.assign(car, { checked: checked(isGreen(car.commit)) })),
          ...(decision.land.length > 0 ? [push] : []),
        ];
        if (moves.length === 0) expect(cars, 'the train is stuck').toEqual([]);
        else moves[choices.next().value % moves.length]!();
      }
      expect([...tip, ...blamed].sort()).toEqual(TASKS);
    }),
    { seed: 20261225, numRuns: 300 },
  );
});

test('nothing lands before the baseline is in', () => {
  const cars = [{ parent: '', commit: 'a', checked: checked(true) }];
  expect(decideTrain({ tip: '', ledger: null }, cars)).toMatchObject({ land: [], blame: [], tail: 'a' });
});

test('a check that the candidate ahead turns green is enforced on the one behind', () => {
  const cars = [
    { parent: '', commit: 'a', checked: checked(true) },
    { parent: 'a', commit: 'ab', checked: checked(false) },
  ];
  const { land, tail } = decideTrain({ tip: '', ledger: [{ command: 'test', standing: 'excused' }] }, cars);
  expect(land.map(({ car }) => car.commit)).toEqual(['a']);
  expect(tail).toBe('a');
});
