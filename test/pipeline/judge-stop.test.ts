import { expect, test } from 'vitest';
import { writes } from '../stand-ins/model/replies.ts';
import { startPipeline } from '../support/pipeline.ts';
import { createRepo } from '../support/repo.ts';
import { specOf, tasksOn } from '../support/spec.ts';

test('a refine that cannot be pushed is dropped', async () => {
  const repo = await createRepo({ 'README.md': 'hi\n' });
  const { build } = await startPipeline({
    script: async (request) => {
      if (request.taskId === 'refine') await repo.git('switch', '--quiet', 'specmill/test-plan');
      return writes(request, { 'a.txt': request.taskId });
    },
  });

  const result = await build(repo, specOf([{ check: 'true' }]), { refine: true });

  expect(result).toMatchObject({ status: 'completed', error: null, tasksTotal: 1 });
  expect(result.warnings).toEqual([expect.stringMatching(/^The refine was dropped.*checked out/s)]);
  expect(await tasksOn(repo, result.branch)).toEqual(['1']);
});
