import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { calls, finish, writes } from '../../stand-ins/model/replies.ts';
import { chromiumPath, openPage } from '../../support/browser.ts';
import { createLatch, fileOf, openWorkingSite, SPEC } from '../working-site.ts';

const HINT = 'The word is "good".';
const QUESTION = 'Which <b>word</b> is wanted?';

test.skipIf(!chromiumPath)('a build is started from the form, stopped, mended, and taken home', async () => {
  const model = createLatch();
  const { url, repo, call } = await openWorkingSite(async (request) => {
    await model.opened;
    const knows = request.taskId === '1' || request.text.includes(HINT);
    if (!knows && request.attempt > 1) return calls(finish('blocked', QUESTION));
    return writes(request, { [fileOf(request)]: knows ? 'good\n' : 'guess\n' });
  });
  const page = await openPage(url, { permissions: ['clipboard-read', 'clipboard-write'] });
  let loads = 0;
  page.on('load', () => loads++);
  const node = (state: string) => page.locator(`.drawing .node[data-state=${state}]`);
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const status = (state: string) => page.locator(`.heading .state[data-state=${state}]`).waitFor();
  const panel = page.locator('.panel');
  async function isRefused(reason: string) {
    await button('Start build').click();
    await page.locator('form').getByRole('alert').getByText(reason).waitFor();
  }

  await page.goto('/');
  await page.getByText('Paste a spec').click();
  await isRefused('Paste a spec first');
  await page.locator('[name=spec]').fill(SPEC.replace('**: Task 1', '**: Task 9'));
  await isRefused('Give the Repository');
  await page.getByLabel('Repository').fill(repo.path);
  await isRefused('Task 9');
  await page.locator('[name=spec]').fill(SPEC);
  await page.getByText('Options').click();
  await page.getByLabel('Only these tasks').fill('1');
  await page.getByText('breakdown, 1 of 2 tasks').waitFor();
  await page.getByText('skipped: not among the chosen tasks').waitFor();
  await page.getByLabel('Only these tasks').fill('');
  await page.getByLabel('Refine at the end').uncheck();
  await page.getByLabel('Tasks in flight').fill('0');
  await page.getByText('Options').click();
  await isRefused('“Tasks in flight”, under Options');
  await page.locator('summary').click();
  await page.getByLabel('Tasks in flight').fill('2');
  await button('Start build').dblclick();

  await node('generating').getByText('Add <img src=x onerror=alert(1)>').waitFor();
  expect(await page.locator('main img').count()).toBe(0);
  await page.locator('.facts').getByText('no branch yet').waitFor();
  const { builds } = (await call('/api/builds')).body;
  expect(builds).toHaveLength(1);

  // The second click comes in the very moment that Resume takes Cancel's place.
  await page.evaluate(`new MutationObserver((_, self) => {
    const resume = document.querySelector('.heading .primary');
    if (resume) self.disconnect(), resume.click();
  }).observe(document.body, { childList: true, subtree: true, attributes: true })`);
  await button('Cancel').dblclick();
  await status('cancelled');
  await page.getByLabel('Result').getByText('Nothing was committed').waitFor();
  await button('Resume').dblclick();
  await status('running');
  const { events } = (await call(`/api/builds/${builds[0].buildId}/events`)).body;
  expect(events.flatMap(({ type }: any) => /^build\.(ended|resumed)/.exec(type)?.[1] ?? [])).toEqual([
    'ended',
    'resumed',
  ]);
  await page.locator('.track [data-kind=stopped]').first().waitFor();

  model.open();
  await page.getByText(`Task 2 asks: ${QUESTION}`).getByRole('link').click();
  await panel.getByRole('button', { name: 'Attempt 1' }).click();
  await panel.locator('.diff').getByText('+guess').waitFor();
  await panel.locator('.box').getByText('exited with code 1').waitFor();
  await panel.getByText('Transcript', { exact: true }).click();
  await panel.locator('.transcript summary').getByText('create two.txt').waitFor();
  await status('partial');
  expect(await button('Resume').count()).toBe(0);
  await button('Answer').click();
  await panel.getByText('Type an answer first').waitFor();
  await panel.getByLabel('Your answer').fill(HINT);
  await button('Answer').dblclick();
  await status('completed');
  expect(loads).toBe(1);

  const result = page.getByLabel('Result');
  await result.getByText('2 of 2 tasks landed').getByText('on the branch specmill/two-files').waitFor();
  await page.getByText('The whole diff').click();
  await page.locator('.whole').getByText('two.txt').waitFor();
  expect(await page.locator('.whole .diff .added').allTextContents()).toEqual(['+good\n', '+good\n']);
  await result.getByTitle(/ merge /).click();
  await result.getByText('Copied').waitFor();
  execSync(await page.evaluate<string>('navigator.clipboard.readText()'));
  expect(await repo.show('HEAD', 'two.txt')).toBe('good\n');

  execSync('git branch -d specmill/two-files', { cwd: repo.path });
  await page.reload();
  await result.getByText('Its branch has been deleted').waitFor();
  expect(await result.locator('code').allInnerTexts()).toEqual([`specmill checkout ${builds[0].buildId}`]);

  await page.getByText('Flow in Bull Board').click();
  await page.locator('.react-flow__node').getByText('Task 2: Add the second').first().waitFor();
});
