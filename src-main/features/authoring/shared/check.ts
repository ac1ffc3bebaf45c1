// What `check` says about a task.
import type { Instruction, TaskPart, TaskStatus } from '../../tasks/shared/task';

/** Each kind of problem, with its group. */
export const PROBLEM_KINDS = {
  'leaked-wording': 'leak',
  'leaked-answer': 'leak',
  'leaked-future': 'leak',
  'leaked-solution': 'leak',
  'unclear-request': 'unfairness',
  'unfair-name': 'unfairness',
  'unfair-value': 'unfairness',
  'unfair-basis': 'unfairness',
  'absent-reference': 'unfairness',
  'outside-workspace': 'unfairness',
  'bad-rubric': 'fault',
  'missing-quote': 'fault',
  'dead-citation': 'fault',
  'cannot-run': 'fault',
  'missing-file': 'fault',
  'doubtful-file': 'fault',
  secret: 'privacy',
  email: 'privacy',
  'home-path': 'privacy',
} as const;
export type ProblemKind = keyof typeof PROBLEM_KINDS;

export interface ProblemLocation {
  part: TaskPart | 'instruction' | 'rubric' | 'details' | 'history' | 'provenance' | 'dialogue';
  section?: keyof Instruction;
  /** The index of a statement of the Background, counted from 0. */
  statement?: number;
  /** A file of the part. In the history, a file or a commit. */
  path?: string;
  line?: number;
  /** In the history: the part whose `.git` it is. */
  of?: TaskPart;
}

export interface TaskProblem {
  /** Stays the same while the problem does, so that it can be dismissed. */
  key: string;
  /** Stands for it in the project's other tasks, where that is not `key`. */
  projectKey?: string;
  kind: ProblemKind;
  message: string;
  remedy: string;
  place: ProblemLocation;
  /** The id of the item that it concerns. */
  item?: string;
  /** It has to be fixed, and cannot be dismissed. */
  binding?: boolean;
  /** The action that fixes it, where there is one. */
  action?: { name: 'redact' } | { name: 'attach'; outside: string } | { name: 'scrub'; path: string };
}

export interface CheckReport {
  problems: TaskProblem[];
  /** People's addresses and home folders, which matter only once the task is shared. */
  sharing: TaskProblem[];
  /** Problems that the author decided to live with, in this task or in its whole `project`. */
  dismissed: (TaskProblem & { reason: string; project?: boolean })[];
  /** What could not be looked at, and why. */
  unchecked: string[];
  status: TaskStatus;
}

export function describeProblemLocation({ part, section, statement, path, line }: ProblemLocation): string {
  if (part === 'instruction') {
    if (statement !== undefined) return `statement ${statement + 1} of the Background`;
    return section === 'inReplyTo' ? 'the instruction’s In reply to' : `the instruction’s ${section ?? 'text'}`;
  }
  if (part === 'history') return `the git history${path ? ` (${path})` : ''}`;
  return `${path ? `${part}/${path}` : `the ${part}`}${line ? `:${line}` : ''}`;
}
