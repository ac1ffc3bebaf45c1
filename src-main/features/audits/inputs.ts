// The input schemas of the audit routes.
import { z } from 'zod';
import { ModelName } from '../../platform/llm/shared/settings';
import { RESULT_DIRECTIONS, RunLabels } from './shared/audit';

/** A path on the engine's machine, or a file that the page uploads. */
export const TableSource = z.union([z.string().min(1), z.instanceof(File)]);

export const ResultsInput = z.object({
  file: TableSource.optional(),
  /** Instead of `file`: a regular expression over the tools' output. */
  pattern: z.string().min(1).optional(),
  /** The file's column of values. */
  column: z.string().min(1).optional(),
  better: z.enum(RESULT_DIRECTIONS, { error: 'Say whether higher or lower results are better' }),
  /** Marks the results as noisy: one counts as an improvement only if it beats the best by this much. */
  margin: z.number().nonnegative().optional(),
});
export type ResultsInput = z.infer<typeof ResultsInput>;

export const AuditEstimateInput = z.object({
  /** A session's id, a rollout's id or a log's path. */
  target: z.string().min(1),
  /** By default the model with the audit role. */
  judge: ModelName.optional(),
  cheap: z.boolean().default(false),
});
export type AuditEstimateInput = z.infer<typeof AuditEstimateInput>;

export const AuditInput = AuditEstimateInput.extend({
  labels: RunLabels.default({}),
  results: ResultsInput.optional(),
});
export type AuditInput = z.infer<typeof AuditInput>;
