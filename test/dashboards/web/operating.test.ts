import { expect, onTestFinished, test } from 'vitest';
import { readWaiting } from '../../../db/views/waiting.ts';
import { httpError, writes } from '../../stand-ins/model/replies.ts';
import { chromiumPath, openPage } from '../../support/browser.ts';
import { canStartServers, startPostgres, startRedis } from '../../support/servers.ts';
import { createLatch, fileOf, openWorkingSite, SPEC } from '../working-site.ts';

test.skipIf(!chromiumPath || !canStartServers)(
  'the pages tell of a pause, an outage and a rate limit',
  async () => {
    const [redis, postgres] = await Promise.all([startRedis(), startPostgres()]);
    onTestFinished(() => Promise.all([redis.cleanup(), postgres.cleanup()]).then(() => {}));
    const [asked, model] = [createLatch(), createLatch()];
    const { url, repo, call, store } = await openWorkingSite(
      async (request) => {
        asked.open();
        await model.opened;
        return request.taskId === '2'
          ? httpError(429, { retryAfterSeconds: 300 })
          : writes(request, { [fileOf(request)]: 'good\n' });
      },
      { backend: 'embedded', env: { SPECMILL_REDIS_URL: redis.url, SPECMILL_DATABASE_URL: postgres.url } },
    );
    const page = await openPage(url);
    const generate = store.queues('specmill').bullQueue('generate');
    await generate.pause();
    const { buildId } = (await call('/api/builds', { spec: SPEC, repo: repo.path, refine: false })).body;
    await page.goto(`/builds/${buildId}`);
    await page.getByText('The generate queue is paused').waitFor();
    await page.getByRole('link', { name: 'Open the queues' }).waitFor();
    expect(await readWaiting(store, buildId)).toContain(
      'The generate queue is paused. Resume it in Bull Board.',
    );

    await page.getByRole('link', { name: 'Workers' }).click();
    const row = page.getByRole('row', { name: 'generate' });
    const cells = () => row.getByRole('cell').allInnerTexts();
    await expect
      .poll(cells, { timeout: 60_000 })
      .toEqual([expect.stringMatching(/paused/), '0', '1', '0', '0']);
    await generate.resume();
    await asked.opened;
    await expect
      .poll(cells, { timeout: 60_000 })
      .toEqual([expect.not.stringMatching(/paused/), '1', '0', '0', '0']);
    await page.getByRole('region', { name: 'generate' }).getByText('1 of 4 jobs in hand').waitFor();
    await page.getByRole('region', { name: 'write' }).getByText('0 of 4 jobs in hand').waitFor();

    const outage = page.locator('.outage .notice');
    await redis.stop();
    await outage.getByText(/^Redis does not answer.*stale, from/).waitFor();
    await page.getByLabel('Queues').getByText('stale').waitFor();
    expect((await cells())[1]).toBe('1');
    await page.goBack();
    await page.locator('main').getByText('Redis does not answer').waitFor();
    await redis.start();
    await outage.waitFor({ state: 'detached' });

    await postgres.stop();
    await outage.getByText(/^Postgres does not answer.*stale, from/).waitFor();
    await page.locator('.stale').getByText('Add the second').first().waitFor();
    expect(await call('/api/builds')).toMatchObject({
      status: 503,
      body: { error: expect.stringMatching(/^Postgres/) },
    });
    await postgres.start();
    await outage.waitFor({ state: 'detached' });

    model.open();
    await page.getByText(/limiting the rate of requests.*Next try at/).waitFor();
    expect(await page.locator('.stale').count()).toBe(0);
  },
);
