import { once } from 'node:events';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { writes } from '../stand-ins/model/replies.ts';
import { startModel } from '../stand-ins/model/server.ts';
import { createRepo } from '../support/repo.ts';
import { latch, specOf } from '../support/spec.ts';
import { createTestEnv, oneBackend } from '../support/store.ts';

// Bash gives its place to the command, which then gets the signal from npm as well.
test('`npm start --open` serves the page, and one Ctrl-C leaves a summary and a cancelled build', async () => {
  const asked = latch();
  const model = await startModel(async (request) => {
    asked.open();
    await once(request.signal, 'abort');
    return writes(request, {});
  });
  const { env, cleanup } = await createTestEnv(oneBackend);
  const { path } = await createRepo({ 'plan.md': specOf([{}]) });
  const flags = [`${path}/plan.md`, '--repo', path, '--open'];
  const npm = execa('npm', ['start', '--script-shell=bash', '--', ...flags], {
    env: { ...env, ...model.env, BROWSER: 'none' },
    extendEnv: false,
    detached: true,
    reject: false,
  });
  const signalGroup = (signal: string) => process.kill(-npm.pid!, signal);
  onTestFinished(async () => {
    if (npm.exitCode === null && npm.signalCode === null) signalGroup('SIGKILL');
    await npm;
    await model.close();
    await cleanup();
  });

  for await (const line of npm.iterable({ from: 'stderr' })) {
    const page = /page: (http\S+)/.exec(line)?.[1];
    if (!page) continue;
    expect(await (await fetch(page.replace('/builds', '/api/builds'))).json()).toMatchObject({
      tasksTotal: 1,
    });
    await asked.opened;
    signalGroup('SIGINT');
  }
  expect(await npm).toMatchObject({
    stdout: expect.stringMatching(/cancelled: 0 of 1[\s\S]*specmill resume/),
    stderr: expect.stringContaining('`specmill serve` shows it again'),
  });
});
