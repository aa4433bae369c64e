import { expect, test } from 'vitest';
import { readTask } from '../../../dashboards/views/task.ts';
import { readAttemptTranscript } from '../../../dashboards/views/transcript.ts';
import { calls, create, says, view, withThinking } from '../../stand-ins/model/replies.ts';
import { useGeneration } from '../../support/generation.ts';
import { oneBackend } from '../../support/store.ts';

const startBuild = useGeneration(oneBackend);

test('an attempt shows its conversation in order, and what it cost', async () => {
  const edits = withThinking(calls(view('missing.txt'), create('1.txt', 'a\nb\n')), 'Let me look.');
  const { id, db, addTask, row } = await startBuild(({ turn }) => (turn === 1 ? edits : says('Done.')));
  await (await addTask()).generate();

  expect((await readAttemptTranscript(db, id, '1', 1)).entries).toMatchObject([
    { title: 'System prompt' },
    { title: 'Prompt', text: expect.stringContaining('Write 1') },
    { kind: 'thinking', text: 'Let me look.' },
    { title: 'view missing.txt' },
    { title: 'create 1.txt', text: 'command: create\npath: 1.txt\nfile_text:\na\nb\n' },
    { kind: 'error', title: 'Tool error' },
    { kind: 'result' },
    { kind: 'text', text: 'Done.' },
  ]);
  const { costUsd, outputTokens } = await row();
  const [attempt] = (await readTask(db, id, '1')).attempts;
  expect(costUsd).toBeGreaterThan(0);
  expect(attempt!.costUsd).toBeCloseTo(costUsd!, 9);
  expect(attempt!.usage.outputTokens).toBe(outputTokens);
});
