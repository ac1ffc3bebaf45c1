import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** On a first run Vitest starts with the largest files. These are small and slow, and would run last, on one core. */
class SurfaceFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (moduleId.includes('/test/surface/') ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: ['test/support/shared-folder.js'],
    setupFiles: ['test/support/isolate.js'],
    // Tests often wait for a process or a page, and one more worker than cores fills those gaps.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SurfaceFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
