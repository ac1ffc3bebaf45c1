// The types that describe where the repository's HEAD was over the course of a session.
import type { Commit } from '../../../../platform/git/objects';
import type { Span } from '../../../sessions/shared/events';
import type { LoggedGit } from '../logged-calls';

export interface HeadMove {
  commit: Commit;
  /** The reflog's word for it, such as `commit` or `checkout`. `found`: it was checked out when the evidence begins. */
  verb: string;
  time: number;
  /** The logged command that made the move. */
  call?: LoggedGit;
}

/** A commit that the log shows being made, and that the repository no longer has. */
export interface LostCommit {
  call: LoggedGit;
  /** As the command printed it. */
  id?: string;
}

/** Why a commit is taken to be the one that was checked out. */
export interface HeadChoice {
  /** What the author should know about how weak the evidence is. */
  warning?: string;
  chosenBy: 'reflog' | 'evidence' | 'author';
  /** In plain words, the strongest first. */
  evidence: string[];
  /** Commits on other branches that fit the evidence just as well. */
  ties: Commit[];
  /** The next best, for an author who wants to override the choice. */
  alternatives: Commit[];
  /** Set if the real HEAD is gone from the repository, and this is only its nearest known ancestor. */
  gone?: { id?: string; rebased?: Commit };
  /** Those of the `rewritten` commits that may also hold work which was in the folder by then. */
  mayHoldEarlierWork?: Commit[];
}

export interface HeadHistory {
  /** Oldest first. */
  moves: HeadMove[];
  lostCommits: LostCommit[];
  /** Rebased or squashed commits that hold the session's work. They were never checked out during it. */
  rewritten: Commit[];
  /** Each time that the log changes to another branch. `created`: from the commit that was checked out. */
  switches: { time: number; from?: string; to: string; created: boolean; call?: LoggedGit }[];
  branchAt(time: number): string | undefined;
  choiceAt(time: number): HeadChoice;
  /**
   * Undefined unless HEAD is known for certain at that time. Otherwise the span between that time and the evidence,
   * which is empty if the evidence is the reflog.
   */
  confirmedAt(time: number): Span | undefined;
}

/** Git rounds every time down to this. */
export const SECOND = 1000;

export const shortCommitId = ({ oid }: Pick<Commit, 'oid'>): string => oid.slice(0, 7);
