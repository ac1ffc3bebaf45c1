// The replies of backup, restore and verification, and how they are put in words.
import { count } from '../../../lib/words';

export interface RestoreReport {
  library: string;
  /** When the backup was made. */
  created: number;
  sessions: number;
  tasks: number;
  results: number;
}

export interface Verification {
  /** Ready to show. */
  problems: string[];
  /** How many of each were read. */
  checked: { objects: number; logBlocks: number; histories: number };
}

export interface DiskUsage {
  folder: string;
  bytes: number;
  /** Largest first. */
  parts: { name: string; holds: string; bytes: number }[];
}

export function describeRestored({ library, sessions, tasks, results }: RestoreReport): string {
  return `Restored ${count(sessions, 'session')}, ${count(tasks, 'task')} and ${count(results, 'result')} into ${library}.`;
}

export function describeVerified({ problems, checked: { objects, logBlocks, histories } }: Verification): string {
  if (problems.length > 0)
    return `Found ${count(problems.length, 'problem')}. Restore a backup into a new library, or remove what is damaged and import it again.`;
  const read = `${count(objects, 'object')}, ${count(logBlocks, 'block')} of logs and ${count(histories, 'pack')} of git history`;
  return `The database, ${read} are sound.`;
}
