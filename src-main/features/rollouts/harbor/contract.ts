// The paths, names and file formats that the Harbor export, the verifier and the import share.
import { z } from 'zod';
import { FAILURE_REASONS, ModelSettings } from '../../../platform/llm/shared/settings';
import { Item } from '../../grading/shared/rubric';
import { VERDICTS } from '../../grading/shared/verdict';
import { type Arm, ARMS } from '../shared/arms';

export const HARBOR_FORMAT = 1;

/** Inside Harbor's containers. */
export const HARBOR_PATHS = {
  workspace: '/app',
  tests: '/tests',
  logs: '/logs',
  environment: '/opt/cutpoint/environment',
  /** The names of the image's own variables, one a line. */
  variables: '/opt/cutpoint/variables',
  /** Holds a Node for the verifier, where the task's own is too old for it. */
  node: '/opt/cutpoint/node',
};
export type HarborPaths = typeof HARBOR_PATHS;

/** Under `/logs` in a container, and under a trial's folder afterwards. */
export const HARBOR_LOGS = {
  trajectory: 'agent/trajectory.json',
  verdicts: 'verifier/verdicts.json',
  reward: 'verifier/reward.json',
} as const;

/** Checks run as this user, which both images have. */
export const CHECK_USER_ID = 61_000;

export const DIGEST_LENGTH = 12;

/** What a task's name in Harbor encodes. A trial that never reached the verifier records nothing else of its task. */
export interface HarborNameParts {
  digest: string;
  arm: Arm;
}

export function formatHarborName(title: string, { digest, arm }: HarborNameParts): string {
  const words = title
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? ['task'];
  const slug = words.join('-').slice(0, 32).replace(/-$/, '');
  return `${slug}-${digest}${arm === 'shown' ? '' : `-${arm}`}`;
}

export function parseHarborName(name: string): HarborNameParts | undefined {
  const [, digest, suffix] = new RegExp(`-([\\da-f]{${DIGEST_LENGTH}})(?:-(withheld|history))?$`).exec(name) ?? [];
  return digest === undefined ? undefined : { digest, arm: ARMS.find((arm) => arm === suffix) ?? 'shown' };
}

const ExportedPanel = z.object({ models: z.array(ModelSettings), votes: z.int().positive() });
export type ExportedPanel = z.infer<typeof ExportedPanel>;

/** `tests/task.json`. */
export const VerifierTask = z.object({
  format: z.literal(HARBOR_FORMAT),
  digest: z.string(),
  items: z.array(Item),
  /** For the judges, with the Background in every arm. */
  instruction: z.string(),
  panel: ExportedPanel.optional(),
  /** The task's set-up command. */
  setup: z.string().optional(),
  /** Compiles the dependencies after it, so that this does not count towards a check's time limit. */
  warmUp: z.string().optional(),
  /** The workspace's dependency folders, which are listed but not exported. */
  leftOut: z.array(z.string()),
  /** Fingerprints of the files that the agent gets besides the workspace, such as attachments. */
  staged: z.array(z.object({ path: z.string(), stamp: z.string().optional() })),
});
export type VerifierTask = z.infer<typeof VerifierTask>;

const Finding = z.object({ verdict: z.enum(VERDICTS), evidence: z.string() });
const Vote = Finding.extend({ judge: z.string(), model: z.string(), failure: z.enum(FAILURE_REASONS).optional() });

/** `verifier/verdicts.json`. */
export const VerdictFile = z.object({
  format: z.literal(HARBOR_FORMAT),
  digest: z.string(),
  items: z.array(
    Finding.extend({
      id: z.string(),
      file: z.string().optional(),
      line: z.number().optional(),
      reviewable: z.literal(true).optional(),
      votes: z.array(Vote).optional(),
    }),
  ),
  message: z.string().optional(),
  commands: z.array(z.string()).optional(),
  /** Files that were added for the agent, and that it left alone. They are graded as the workspace has them. */
  restored: z.array(z.string()),
  warnings: z.array(z.string()),
});
export type VerdictFile = z.infer<typeof VerdictFile>;
