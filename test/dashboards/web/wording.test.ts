import { expect, test } from 'vitest';
import { noSuchBuild } from '../../../core/base/errors.ts';
import { escalationOf } from '../../../core/builds/escalation.ts';
import { describeWaiting } from '../../../core/builds/waiting.ts';
import { describeFault } from '../../../dashboards/web/builds/options.tsx';
import { inPageWords } from '../../../dashboards/web/common/wording.ts';
import { branchIsBusy } from '../../../producer/submit.ts';
import { createRepo } from '../../support/repo.ts';
import { openSite } from '../site.ts';
import { SPEC } from '../working-site.ts';

const TERMINAL = /--[a-z]|specmill (resume|retry|cancel|status|run)/;

test('a remedy that a page has a control for is not worded for a terminal', async () => {
  const { call } = await openSite();
  const repo = await createRepo({ 'README.md': '' });
  const refusal = async (options: object) =>
    (await call('/api/builds', { spec: SPEC, repo: repo.path, ...options })).body.error;
  const orphaned: any = {
    buildId: 'b1',
    shared: false,
    liveStages: [],
    attempts: [],
    leases: [],
    pausedQueues: [],
  };
  const messages = [
    noSuchBuild('b1').message,
    branchIsBusy('main', 'b1').message,
    describeWaiting(orphaned).holdUps[0]!.reason,
    escalationOf('', [{ attempt: 1, failure: { cause: 'blocked' } as any }]).advice,
    await refusal({ branch: 'main/sub' }),
    await refusal({ branch: 'a b' }),
    await refusal({ only: '7' }),
    await refusal({ pr: true }),
    await refusal({ includeWip: true, base: 'HEAD' }),
  ];
  for (const message of messages) {
    expect(message).toMatch(TERMINAL);
    expect(inPageWords(message)).not.toMatch(TERMINAL);
  }
});

test('the form names the field to change by its label, and never as a request does', async () => {
  const { call } = await openSite();
  const shown = async (options: object) => {
    const { error, option } = (await call('/api/builds', { spec: SPEC, ...options })).body;
    return describeFault(Object.assign(new Error(error), { option }));
  };
  expect(await shown({})).toMatch(/^“Repository”: .+$/);
  const twoWrong = await shown({ repo: '.', workers: 0, budget: -1 });
  expect(twoWrong).toMatch(/^“[^”]+”, under Options: .+$/);
  expect(twoWrong).not.toContain('body.');
});

test("the user's own commands stay as they are", () => {
  const message = '`make test --only --pr --model x --branch y` exited with code 1.';
  expect(inPageWords(message)).toBe(message);
});
