// A cut's files and base commit, as they are stored and shown: each with its certainty and its evidence.
import { z } from 'zod';
import { count, listSome, oneLine } from '../../../lib/words';

export const CERTAINTIES = ['verified', 'inferred', 'unknown'] as const;
export type Certainty = (typeof CERTAINTIES)[number];

export const WorkspaceFile = z.object({
  path: z.string(),
  certainty: z.enum(CERTAINTIES),
  proof: z.enum(['snapshot', 'untouched-since', 'agreed', 'git-status']).optional(),
  /** In plain words. */
  evidence: z.string(),
  /** The last earlier request in which the agent wrote this file. */
  writtenIn: z.number().optional(),
  /** Some evidence contradicts its content, or it has none, so a person should review it. Read with `isDoubtful`. */
  doubtful: z.boolean().optional(),
  /** It changed after the cut. */
  changedLater: z.boolean().optional(),
  /** It is left out, yet the recorded agent later read or edited it. `probably`: that turn may have created it. */
  needed: z.enum(['certainly', 'probably']).optional(),
  /** Why no task can be cut here until the author supplies or drops the file. */
  conflict: z.string().optional(),
  decision: z.enum(['supplied', 'dropped']).optional(),
});
export type WorkspaceFile = z.infer<typeof WorkspaceFile>;

export const CommitSummary = z.object({ commit: z.string(), subject: z.string(), time: z.number() });
export type CommitSummary = z.infer<typeof CommitSummary>;

export const BaseChoice = CommitSummary.extend({
  branch: z.string().optional(),
  chosenBy: z.enum(['reflog', 'evidence', 'author']),
  /** In plain words, the strongest first. */
  evidence: z.array(z.string()),
});

/** How a warning says that the base only stands in for the commit that was checked out. A task keeps its warnings. */
export const LOST_COMMIT = 'is no longer in the repository';

/** The commit that was checked out at a cut. */
export type ResolvedBase = z.infer<typeof BaseChoice> & {
  /** The next best, for an author who wants to overrule the choice. */
  alternatives: CommitSummary[];
  /** Problems with this choice. They are also among the workspace's warnings. */
  warnings: string[];
};

export function describeCommit({ commit, subject }: Pick<CommitSummary, 'commit' | 'subject'>): string {
  return `${commit.slice(0, 7)} (${oneLine(subject, 60)})`;
}

/** A line for the commit, and one for each piece of evidence. */
export function describeBase(base: z.infer<typeof BaseChoice>): string[] {
  const branch = base.branch === undefined ? '' : `, on ${base.branch}`;
  return [`Base commit: ${describeCommit(base)}${branch}`, ...base.evidence.map((line) => `  ${line}`)];
}

export const CERTAINTY_LIMITS = [
  '“Verified” assumes that no person or unseen program back-dated a file, or put earlier bytes back in mid-turn.',
  'Certainty covers files, not the folder: a file can have vanished without trace.',
];

/** Whether the file is left out of the written workspace. */
export function isWithheld(file: Pick<WorkspaceFile, 'certainty' | 'decision'>): boolean {
  return file.certainty === 'unknown' || file.decision === 'dropped';
}

/** Whether the file is unknown and the author has not yet dealt with it. */
export function needsDecision(file: Pick<WorkspaceFile, 'certainty' | 'decision'>): boolean {
  return file.certainty === 'unknown' && !file.decision;
}

/** Whether the author should review the file. If `doubtful` was not stored, inferred files that changed later count. */
export function isDoubtful(file: Pick<WorkspaceFile, 'certainty' | 'decision' | 'doubtful' | 'changedLater'>): boolean {
  const { certainty, decision, doubtful, changedLater } = file;
  return !decision && (doubtful ?? (certainty === 'unknown' || (certainty === 'inferred' && changedLater === true)));
}

export function describeCertainties(files: Parameters<typeof isDoubtful>[0][]): string {
  const labels = files.map((file) => file.decision ?? file.certainty);
  const doubtful = files.filter((file) => file.certainty === 'inferred' && isDoubtful(file)).length;
  const parts = [...CERTAINTIES, 'supplied', 'dropped']
    .map((label) => ({ label, total: labels.filter((other) => other === label).length }))
    .filter(({ total }) => total > 0)
    .map(({ label, total }) => {
      const aside = label === 'inferred' && doubtful > 0 ? ` (${doubtful.toLocaleString('en')} doubtful)` : '';
      return `${total.toLocaleString('en')} ${label}${aside}`;
    });
  return parts.join(', ') || 'no files';
}

export function describeUnknownFiles(files: Pick<WorkspaceFile, 'path' | 'certainty' | 'decision'>[]): string[] {
  const unknown = files.filter(needsDecision).map(({ path }) => path);
  if (unknown.length === 0) return [];
  return [`Left out, because replay cannot recover ${count(unknown.length, 'file')}: ${listSome(unknown, 50)}.`];
}
