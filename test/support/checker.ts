import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { openMirrors } from '../../adapters/git/mirrors.ts';
import { findProgram } from '../../adapters/sandbox/find-program.ts';
import type { Verdict } from '../../core/checks/verdict.ts';
import { buildOptionsSchema } from '../../core/config/build-options.ts';
import { configSchema } from '../../core/config/config.ts';
import { readSettings } from '../../core/config/settings.ts';
import type { Store } from '../../db/base/store.ts';
import { listWarnings } from '../../db/builds/warnings.ts';
import { openStore } from '../../db/open-store.ts';
import { builds } from '../../db/schema/builds.ts';
import { changeBuild } from '../../processors/base/change-build.ts';
import { openChecker } from '../../processors/validate/checker/checker.ts';
import type { CheckRequest } from '../../processors/validate/checker/request.ts';
import { testsEverything } from './everything.ts';
import type { Repo } from './repo.ts';
import { createTestEnv, oneBackend } from './store.ts';

export const has = (program: string) => testsEverything || findProgram(program, process.env) !== undefined;

/** Gives a file's tests a real checker over one store. */
export function useChecker() {
  let store: Store;
  let cleanup: () => Promise<void>;
  beforeAll(async () => {
    const made = await createTestEnv(oneBackend);
    cleanup = made.cleanup;
    store = await openStore(readSettings(made.env), { role: 'run' });
  });
  afterAll(async () => {
    await store?.close();
    await cleanup?.();
  });

  return async function open(
    repo: Repo,
    config: object = {},
    options: { env?: Record<string, string>; requireSandbox?: boolean } = {},
  ) {
    const made = await createTestEnv('embedded');
    const env = { ...made.env, ...options.env };
    const home = env.SPECMILL_HOME!;
    await mkdir(home, { recursive: true });
    const mirrors = openMirrors(home);
    const checker = openChecker({ home, env, requireSandbox: options.requireSandbox ?? false });
    onTestFinished(async () => {
      await checker.close();
      await mirrors.close();
      await made.cleanup();
    });
    const [build] = await store.db
      .insert(builds)
      .values({
        ...{
          id: randomUUID(),
          specId: 's',
          specPath: 's.md',
          title: 'S',
          branch: randomUUID(),
          queuePrefix: 'none',
        },
        ...{ repo: repo.path, baseCommit: repo.head, headCommit: repo.head },
        options: buildOptionsSchema.parse({}),
        config: configSchema.parse(config),
      })
      .returning();
    const controller = new AbortController();
    const run: any = {
      pod: { db: store.db, mirrors },
      build,
      log: pino({ level: 'silent' }),
      signal: controller.signal,
      async mirrorWith(...commits: string[]) {
        const mirror = await mirrors.open(repo.path);
        for (const commit of commits) await mirror.fetch(commit);
        return mirror;
      },
      record: (act: any) => changeBuild(store, build!.id, act),
    };
    const check = (request: Partial<CheckRequest> = {}) =>
      checker.check(run, {
        ...{ commit: repo.head, parent: build!.baseCommit, purpose: 'candidate', mayAmend: true },
        ...{ ownChecks: [], projectChecks: true, knownChecks: [], commands: [] },
        ...request,
      });
    const verdicts = async (request: Partial<CheckRequest> = {}): Promise<Verdict[]> => {
      const outcome = await check(request);
      if (outcome.type !== 'checked') expect.fail(`Amended: ${outcome.files.map(({ path }) => path)}`);
      return outcome.verdicts;
    };
    return {
      ...{ checker, run, controller, env, home, check, verdicts, db: store.db, buildId: build!.id },
      pools: join(home, 'worktrees'),
      baseline: () => verdicts({ purpose: 'baseline', parent: null }),
      warnings: () => listWarnings(store.db, build!.id),
      /** One command as a task's own check. */
      sh: async (command: string, expected: string | null = null) =>
        (await verdicts({ ownChecks: [{ command, expected }], projectChecks: false }))[0]!,
      async amendment(request: Partial<CheckRequest> = {}) {
        const outcome = await check(request);
        if (outcome.type !== 'amended') expect.fail(`Not amended: ${JSON.stringify(outcome.verdicts)}`);
        return Object.fromEntries(
          outcome.files.map(({ path, content }) => [
            path,
            content && Buffer.from(content, 'base64').toString(),
          ]),
        );
      },
    };
  };
}
