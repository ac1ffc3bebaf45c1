import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: ['test/support/shared-folder.js'],
    setupFiles: ['test/support/isolate.js'],
    // Vitest leaves a core to itself, which on two cores would run one file at a time.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
