// The inputs of grading, shared by every kind of check.
import type { Progress } from '../../lib/progress';
import type { Folder } from '../../platform/folders/folder';
import type { Model } from '../../platform/llm/model';
import type { SandboxPolicy } from '../../platform/sandbox/sandbox';
import type { SpareFiles } from './execution/spare-files';
import type { PathSelector } from './select';

export interface Delivery {
  /** In memory, or a scan of a folder on disk, with `root` set. */
  files: Folder;
  message?: string;
  commands?: string[];
  /** The agent's log, from `formatTranscript`. Without it the judge gets the commands. */
  log?: string;
  /** The version that the LLM judge is shown, if this one contains an agent's API keys. */
  masked?: Delivery;
  /** What the agent left alone of the copy that it worked in. The first command's copy takes it. */
  spare?: SpareFiles;
}

/** The LLM judges. Each model is asked `votes` times. */
export interface Panel {
  models: Model[];
  votes: number;
}

export interface GradingContext {
  instruction?: string;
  workspace: Folder;
  attachments?: Folder;
  /** The task's `private/checks` folder. */
  checks: Folder;
  /** A delivery that is known to be right, if the task has one. */
  reference?: Folder;
  sandbox: SandboxPolicy;
  /** Without one, judged items stay ungraded. */
  panel?: Panel;
  progress?: Progress;
}

/** What a check's implementation can draw on. */
export interface CheckInput {
  delivery: Delivery;
  task: GradingContext;
  selector: PathSelector;
  signal: AbortSignal;
}

/** The parts of a task that the LLM judge may read. */
export type JudgedTask = Pick<GradingContext, 'instruction' | 'workspace' | 'attachments'>;
