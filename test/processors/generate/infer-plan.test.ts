import { expect, test } from 'vitest';
import { inferenceQuestion } from '../../../processors/generate/infer-plan.ts';

test('an answer that cannot be run is refused with the cause and no place', () => {
  const { schema } = inferenceQuestion({ path: 'idea.md', text: 'An idea', companions: [] }, null);
  const { error } = schema.safeParse({ title: 'Idea', tasks: [{ id: 1, title: 'Do it', dependsOn: [9] }] });
  expect(error?.issues).toMatchObject([{ message: expect.stringMatching(/^Task 1 depends on Task 9/) }]);
});
