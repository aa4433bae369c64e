import { expect, test } from 'vitest';
import { writes } from '../../stand-ins/model/replies.ts';
import { chromiumPath, openPage } from '../../support/browser.ts';
import { createLatch, fileOf, openWorkingSite, SPEC } from '../working-site.ts';

const HINT = 'The word is "good".';

test.skipIf(!chromiumPath)('a build is started from the form, watched, and mended with a hint', async () => {
  const model = createLatch();
  const { url, repo } = await openWorkingSite(async (request) => {
    await model.opened;
    const knows = request.taskId === '1' || request.text.includes(HINT);
    return writes(request, { [fileOf(request)]: knows ? 'good\n' : `guess ${request.attempt}\n` });
  });
  const page = await openPage(url);
  let loads = 0;
  page.on('load', () => loads++);
  const node = (state: string) => page.locator(`.drawing .node[data-state=${state}]`);
  const panel = page.locator('.panel');

  await page.goto('/');
  await page.getByText('Paste a spec').click();
  await page.locator('[name=spec]').fill(SPEC.replace('**: Task 1', '**: Task 9'));
  await page.getByRole('alert').getByText('Task 9').waitFor();
  expect(await page.getByText('Start build').isDisabled()).toBe(true);
  await page.locator('[name=spec]').fill(SPEC);
  await page.getByText('breakdown, 2 tasks').waitFor();
  await page.getByLabel('Repository').fill(repo.path);
  await page.getByText('Options').click();
  await page.getByLabel('Refine at the end').uncheck();
  await page.getByText('Start build').click();

  await node('generating').getByText('Add <img src=x onerror=alert(1)>').waitFor();
  expect(await page.locator('main img').count()).toBe(0);
  model.open();
  await node('completed').waitFor();
  await node('escalated').click();

  await panel.getByRole('button', { name: 'Attempt 1' }).click();
  await panel.locator('.diff').getByText('+guess 1').waitFor();
  await panel.locator('.box').getByText('exited with code 1').waitFor();
  await panel.getByText('Transcript', { exact: true }).click();
  await panel.locator('.transcript summary').getByText('create two.txt').waitFor();
  await page.locator('.heading .state[data-state=partial]').waitFor();
  expect(await page.getByRole('button', { name: 'Resume' }).count()).toBe(0);
  await panel.getByLabel('Hint for the next attempt').fill(HINT);
  await panel.getByRole('button', { name: 'Retry' }).click();
  await page.locator('.heading .state[data-state=completed]').waitFor();
  expect(await repo.show('specmill/two-files', 'two.txt')).toBe('good\n');
  expect(loads).toBe(1);

  await page.getByText('Flow in Bull Board').click();
  await page.locator('.react-flow__node').nth(1).waitFor();
});
