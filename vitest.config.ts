import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    // Limits for a hang, not for speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
