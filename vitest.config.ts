import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Many tests wait on other processes, so even two cores have room for three files at once.
    maxWorkers: Math.min(Math.max(3, availableParallelism() - 1), 8),
    // Loading the libraries and compiling PGlite anew for each file would cost more than most files' tests.
    isolate: false,
    unstubEnvs: true,
    // Limits for a hang, not for speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
