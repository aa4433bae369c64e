import { expect, test } from 'vitest';
import { auditCalls, nameTurn } from '../../bench/chaos/audit.ts';
import { runChaos } from '../../bench/chaos/run.ts';
import { canStartServers } from '../support/servers.ts';

test.skipIf(!canStartServers || process.platform !== 'linux')(
  'a short chaos run breaks no promise',
  async () => {
    const faults: string[] = [];
    const report = await runChaos({ tasks: 16, kills: 3, seed: 1 }, (line) => faults.push(line));
    expect(report.violations, faults.join('\n')).toEqual([]);
    expect(report).toMatchObject({
      landed: 16,
      faults: { kill: 3, freeze: 1, 'redis flush': 1, 'redis restart': 1, 'postgres restart': 1 },
    });
  },
);

test('the audit excuses a repeated call only if it was in flight at a strike', () => {
  const turn = { taskId: '1', attempt: 1, turn: 1 };
  const audit = (struckAt: number[], storedAt: number) =>
    auditCalls(
      [10_000, 20_000].map((at) => ({ ...turn, at, sender: { struckAt } })),
      new Map([[nameTurn(turn), storedAt]]),
    );
  expect(audit([10_100], 20_100)).toEqual([]);
  expect(audit([30_000], 20_100).join()).toContain('nothing struck its sender');
  expect(audit([10_100], 10_050).join()).toContain('after its reply was stored');
});
