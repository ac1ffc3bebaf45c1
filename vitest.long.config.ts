import { defineConfig } from 'vitest/config';

const HALF_AN_HOUR = 1_800_000;

export default defineConfig({
  test: {
    include: ['test/**/*.long.js'],
    globalSetup: ['test/support/shared-folder.js'],
    setupFiles: ['test/support/isolate.js'],
    testTimeout: HALF_AN_HOUR,
    hookTimeout: HALF_AN_HOUR,
    // Each of them keeps the machine busy by itself.
    fileParallelism: false,
  },
});
