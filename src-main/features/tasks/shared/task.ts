// The schemas of a task: the text that its author types, and the provenance of its files.
import { z } from 'zod';
import { BaseChoice, WorkspaceFile } from '../../replay/shared/workspace';
import { Dialogue } from './dialogue';
import { MiningRecord } from './mined';

export const TASK_FORMAT = 1;
export const STAGES = ['survey', 'design', 'data-env', 'code', 'execution', 'analysis', 'writing'] as const;

export const BackgroundStatement = z.object({ text: z.string(), requests: z.array(z.int().positive()) });
export type BackgroundStatement = z.infer<typeof BackgroundStatement>;

/** What `instruction.md` is made from. */
export const Instruction = z.object({
  background: z.array(BackgroundStatement),
  inReplyTo: z.string(),
  request: z.string(),
  requirements: z.string(),
  environment: z.string(),
});
export type Instruction = z.infer<typeof Instruction>;

export const TaskLimits = z.object({ minutes: z.number().positive().optional() });

/** Prepares the environment before an agent starts. `hosts` are those that the command may reach. */
export const TaskSetup = z.object({ command: z.string(), hosts: z.array(z.string()).default([]) });

/** An edit gives this as its base where the task had none, since without a base it would replace another's. */
export const NO_SETUP: z.infer<typeof TaskSetup> = { command: '', hosts: [] };

/** The parts of a task that its author types. */
export const TaskText = Instruction.extend({
  title: z.string(),
  stages: z.array(z.enum(STAGES)),
  limits: TaskLimits,
  /** One with an empty command counts as none. */
  setup: TaskSetup.optional(),
  /** YAML. A draft may hold a broken one; a version may not. */
  rubric: z.string(),
});
export type TaskText = z.infer<typeof TaskText>;

/** What is known of a delivery that the task holds, besides its files. */
export const DeliveryRecord = z.object({
  label: z.string(),
  message: z.string().optional(),
  commands: z.array(z.string()).optional(),
  /** Files that changed in this delivery in a way that replay could not recover. */
  doubtful: z.array(z.string()).default([]),
  /** Files that this delivery changed, and that lack the author's repair of the workspace's copy. */
  unrepaired: z.array(z.string()).optional(),
});
export type DeliveryRecord = z.infer<typeof DeliveryRecord>;

export const describeUnrepaired = (path: string): string =>
  `The author’s repair of ${path} could not be merged into this delivery, so its diff also undoes that repair.`;

/** One private value that was replaced. The value itself is not stored. */
export const Redaction = z.object({
  kind: z.enum(['secret', 'email', 'home-path']),
  placeholder: z.string(),
  parts: z.array(z.string()),
  /** The credential file that held it, if it was replaced as it entered the task. */
  file: z.string().optional(),
  /** For a short value: which library's key made the placeholder. Only that library can recognize the value. */
  keyedBy: z.string().optional(),
});
export type Redaction = z.infer<typeof Redaction>;

export const Dismissal = z.object({ key: z.string(), reason: z.string() });
export type Dismissal = z.infer<typeof Dismissal>;

export const Provenance = z.object({
  session: z
    .object({ id: z.string(), format: z.string(), nativeId: z.string(), root: z.string(), scripted: z.boolean() })
    .optional(),
  /** The project folder that replay read, which a sandbox has to hide. */
  project: z.string().optional(),
  cut: z.object({ request: z.number(), time: z.string() }).optional(),
  /** Absent if Cutpoint 0.1.0 cut the task, whose request numbers may differ from its session's. */
  numbering: z.int().optional(),
  /** The request in the user's own words, whatever the instruction has since made of it. */
  request: z.string().optional(),
  base: BaseChoice.optional(),
  files: z.array(WorkspaceFile).default([]),
  /** Dependency and cache folders of the project: listed, not stored. */
  leftOut: z.array(z.string()).default([]),
  decisions: z
    .array(z.object({ path: z.string(), decision: z.enum(['supplied', 'dropped']), note: z.string() }))
    .default([]),
  warnings: z.array(z.string()).default([]),
  /** What the user said and accepted in each request up to the task's own, which citations are checked against. */
  sources: z.array(z.object({ request: z.number(), text: z.string() })).optional(),
  /** What was said before the cut, for the history arm. Absent if the task was not cut, or by an earlier Cutpoint. */
  dialogue: Dialogue.optional(),
  /** Paths and addresses outside the project that the recorded agent used. `attached` names one's attachment. */
  outside: z.array(z.object({ place: z.string(), attached: z.string().optional() })).optional(),
  redactions: z.array(Redaction).optional(),
  /** Problems that the author decided to live with. */
  dismissed: z.array(Dismissal).optional(),
  original: DeliveryRecord.optional(),
  reference: DeliveryRecord.optional(),
  mined: MiningRecord.optional(),
});
export type Provenance = z.infer<typeof Provenance>;

export const TASK_PARTS = ['workspace', 'attachments', 'checks', 'original', 'reference', 'controls'] as const;
export type TaskPart = (typeof TASK_PARTS)[number];

/** The deliveries that are part of a task, on which an author tries out its checks. */
export const BUILT_IN_DELIVERIES = ['workspace', 'original', 'reference'] as const satisfies TaskPart[];
export type BuiltInDelivery = (typeof BUILT_IN_DELIVERIES)[number];

export const DELIVERY_NAMES: Record<BuiltInDelivery, string> = {
  workspace: 'Untouched workspace',
  original: 'Recorded agent',
  reference: 'Reference',
};

export interface TaskSummary {
  id: string;
  title: string;
  /** The newest version. Edits since then are in the draft. */
  version: number;
  session?: string;
  request?: number;
  updated: number;
}

export type TaskStatus = 'draft' | 'checked' | 'approved';
