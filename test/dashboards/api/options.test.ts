import { expect, test } from 'vitest';
import { createRepo } from '../../support/repo.ts';
import { openSite } from '../site.ts';
import { SPEC } from '../working-site.ts';

test('a refusal names the option to change, for a form to point at', async () => {
  const { call } = await openSite();
  const repo = await createRepo({ 'README.md': '' });
  const cases: [object, string | undefined][] = [
    [{ branch: 'main/sub' }, 'branch'],
    [{ branch: 'a b' }, 'branch'],
    [{ only: '7' }, 'only'],
    [{ pr: true }, 'pr'],
    [{ includeWip: true, base: 'HEAD' }, 'includeWip'],
    [{ workers: 0 }, 'workers'],
    [{ spec: 'No task here.' }, undefined],
  ];
  for (const [options, option] of cases) {
    const { status, body } = await call('/api/builds', { spec: SPEC, repo: repo.path, ...options });
    expect([status, body], body.error).toEqual([400, { error: expect.any(String), option }]);
  }
});
