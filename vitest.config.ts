import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { V8_FLAGS } from './test/support/v8-flags.ts';

/** These wait on other processes, and take far longer than their size suggests. */
const WAITING = /\/test\/(bench|cli|compatibility|dashboards\/web|examples|fleet)\//;

/** Alternates those files with the rest, so that they neither come last nor all wait at once. */
class Alternating extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const sorted = await super.sort(files);
    const waiting = sorted.filter(({ moduleId }) => WAITING.test(moduleId));
    const busy = sorted.filter((file) => !waiting.includes(file));
    return sorted.flatMap((_, index) => [waiting[index] ?? [], busy[index] ?? []].flat());
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Many tests wait on other processes, so even two cores have room for four files at once.
    maxWorkers: Math.min(Math.max(4, availableParallelism() - 1), 8),
    sequence: { sequencer: Alternating },
    // Loading the libraries and compiling PGlite anew for each file would cost more than most files' tests.
    isolate: false,
    execArgv: V8_FLAGS,
    // A fork costs in proportion to the memory held, so glibc is to give large blocks back once they are free.
    env: { MALLOC_MMAP_THRESHOLD_: '262144', MALLOC_ARENA_MAX: '1' },
    unstubEnvs: true,
    // Limits for a hang, not for speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
