import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: ['test/support/shared-folder.js'],
    setupFiles: ['test/support/isolate.js'],
    // Tests often wait for a process or a page, and one more worker than cores fills those gaps.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
