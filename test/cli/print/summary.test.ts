import { expect, test } from 'vitest';
import { formatSummary } from '../../../cli/print/summary.ts';
import { newsOf } from '../../../core/events/event-text.ts';
import { NO_REPOSITORY } from '../../../core/modification/modification.ts';
import { branchOf } from '../../../core/plan/names.ts';
import { withBuild } from '../../../db/builds/build-tx.ts';
import { warn, warnOfTask } from '../../../db/builds/warnings.ts';
import { readBuild } from '../../../db/views/report.ts';
import { readWaiting, readWaitingByKind } from '../../../db/views/waiting.ts';
import { seedBuild } from '../../dashboards/seed.ts';
import { oneBackend, openTestStore } from '../../support/store.ts';

test('a build whose run has gone is to be resumed, and one on the pools waited for', async () => {
  const store = await openTestStore(oneBackend);
  const { db } = store;
  const createdAt = new Date(0);
  await seedBuild(db, 'own', [{ tries: ['generating'] }], { createdAt, queuePrefix: 'specmill-run-own' });
  await seedBuild(db, 'shared', [{ tries: ['generating'] }], { createdAt });
  const summarise = async (id: string) =>
    formatSummary(await readBuild(db, id), await readWaiting(store, id), await readWaitingByKind(store, id));

  expect(await summarise('own')).toContain('Next: specmill resume own');
  expect(await summarise('shared')).toContain('Next: specmill status shared --wait');
});

test('a build with no repository has no branch to show or merge', async () => {
  const { db } = await openTestStore(oneBackend);
  const fields = { repo: NO_REPOSITORY, status: 'completed', headCommit: 'a'.repeat(40) };
  await seedBuild(db, 'sent', [{ tries: ['landed'] }], fields);
  const summary = formatSummary(await readBuild(db, 'sent'), []);

  expect(summary).toContain('specmill checkout sent');
  expect(summary).not.toMatch(/specmill\/sent|git /);
});

test('the longest branch that a title gives fits 80 columns', async () => {
  const { db } = await openTestStore(oneBackend);
  const branch = branchOf('A very long title '.repeat(9), {});
  await seedBuild(db, 'long', [{ tries: ['landed'] }], { branch, headCommit: 'a'.repeat(40) });

  expect(formatSummary(await readBuild(db, 'long'), [])).toContain(`Branch: ${branch} at\n        aaaaaaa\n`);
});

test('a build that stopped says how to go on after an edit, and offers a budget only if that ran out', async () => {
  const { db } = await openTestStore(oneBackend);
  await seedBuild(db, 'b1', [{ tries: ['landed'] }], {
    status: 'partial',
    specPath: 'my plan.md',
    branch: 'mine',
  });
  const build = { ...(await readBuild(db, 'b1')), budgetUsd: 5 };

  const red = formatSummary({ ...build, error: "On the branch's tip, `npm test -- budget` failed." }, []);
  expect(red).toContain("specmill run 'my plan.md' -c --branch mine ");
  expect(red).not.toContain('--budget');
  const stopped = { ...build, error: 'Stopped.', repo: '/srv/a b', headCommit: 'c'.repeat(40) };
  expect(formatSummary(stopped, [], { isElsewhere: true })).toMatch(
    /-c --branch mine --repo '\/srv\/a b' .*git -C '\/srv\/a b' log/s,
  );
  const spent = formatSummary({ ...build, error: 'The budget is reached.', overBudget: true }, []);
  expect(spent).toMatch(/ specmill resume b1 --budget USD$/m);
  expect(formatSummary({ ...build, error: 'Stopped.', specPath: 'stdin' }, [])).not.toContain(' -c');
});

test('sixty tasks fit one screen, which opens with their evidence and what to read first', async () => {
  const { db } = await openTestStore(oneBackend);
  const long = 'It goes on and on. '.repeat(40);
  const landed = (count: number, fields: object) => Array(count).fill({ status: 'completed', ...fields });
  const tasks = [
    ...landed(40, { evidence: 'proved', proof: 'a.test.js: adds' }),
    ...landed(12, { evidence: 'checked' }),
    ...landed(1, { evidence: 'none' }),
    ...landed(6, { evidence: 'checked', title: long, doubts: [long, 'A stub.'] }),
    ...landed(1, { evidence: 'proved', review: 'doubted', doubts: ['It does not sort.'] }),
  ];
  await seedBuild(db, 'b1', tasks, { status: 'completed', headCommit: 'a'.repeat(40) });
  const build = await readBuild(db, 'b1');

  const lines = formatSummary(build, []).split('\n');

  expect(lines.slice(0, 4)).toEqual([
    '60 landed: 40 proved, 12 checked, 1 unchecked, 7 doubted',
    'Read first:',
    '  ! 60 A task',
    '      It does not sort.',
  ]);
  expect(lines).toContain('  Then Tasks 56, 57, 58, 59 and 53.');
  expect(lines.length).toBeLessThanOrEqual(24);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  const all = formatSummary(build, [], { all: true });
  expect(all.match(/✔/g)).toHaveLength(60);
  expect(all).toMatch(/A stub\..*Proof: a\.test\.js: adds/s);
});

test('a long plan that is stuck shows why, and only names the tasks that wait', async () => {
  const { db } = await openTestStore(oneBackend);
  const tasks = [{ status: 'escalated', error: 'It broke.' }, ...Array(59).fill({ status: 'blocked' })];
  await seedBuild(db, 'b1', tasks, { status: 'failed' });

  expect(formatSummary(await readBuild(db, 'b1'), [])).toContain(
    '  ✖ 1 A task (escalated)\n      It broke.\n  ⊘ Tasks 2, 3, 4, 5, 6, 7, 8, 9 and 51 more: blocked\n',
  );
});

test('a task that was added and came to nothing is accounted for', () => {
  const event: any = { type: 'task.dropped', taskId: 'refine', data: { error: null } };
  expect(newsOf(event)).toBe('Task refine found nothing to change');
});

test('tasks that changed the same test share one warning', async () => {
  const { db } = await openTestStore(oneBackend);
  await seedBuild(db, 'same', [{ tries: ['landed'] }]);
  await withBuild(db, 'same', async (tx) => {
    await warnOfTask(tx, '1', 'changed a.test.js.');
    await warn(tx, 'Another.');
    for (const id of ['2', '1']) await warnOfTask(tx, id, 'changed a.test.js.');
  });
  expect(formatSummary(await readBuild(db, 'same'), [])).toContain(
    'Warning: Tasks 1 and 2 changed a.test.js.\nWarning: Another.\n',
  );
});
