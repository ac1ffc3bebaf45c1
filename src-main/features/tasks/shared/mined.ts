// What `mine` found out about a task when it made it. It stays in the provenance, whatever is edited later.
import { z } from 'zod';

export const DroppedTest = z.object({
  test: z.string(),
  reason: z.string(),
  /** Only the assertions at fault were taken out. */
  inPart: z.boolean().optional(),
});
export type DroppedTest = z.infer<typeof DroppedTest>;

/** The reference with the change at one place undone. */
export const NearMiss = z.object({ path: z.string(), line: z.int(), caught: z.boolean() });
export type NearMiss = z.infer<typeof NearMiss>;

export const MiningRecord = z.object({
  /** The last request of the work unit. */
  last: z.int(),
  dropped: z.array(DroppedTest),
  /** What each control gave in each of its runs. */
  controls: z.array(
    z.object({ label: z.string(), shouldPass: z.boolean(), runs: z.int(), failed: z.array(z.string()) }),
  ),
  nearMisses: z.array(NearMiss),
  /** What a reviewer should look at. */
  concerns: z.array(z.string()),
  /** How many of those are problems that `check` reports. */
  openProblems: z.int(),
  /** The setup that wrote the tests, if the recorded agent did not. */
  author: z.string().optional(),
});
export type MiningRecord = z.infer<typeof MiningRecord>;
