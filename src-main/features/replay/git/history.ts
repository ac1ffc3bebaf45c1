// The project's git history, as it was at each position on the timeline.
import type { FolderEntry } from '../../../platform/folders/folder';
import type { Commit, GitObjectReader } from '../../../platform/git/objects';
import type { RepositoryState } from '../../../platform/git/pack';
import type { Repository } from '../../../platform/git/refs';
import type { Span } from '../../sessions/shared/events';
import { countBefore, type Sequenced } from '../evidence/steps';
import type { Moment } from '../timeline';
import type { HeadHistory, HeadMove } from './head/head-history';
import { LaterCommits } from './later-commits';
import { parseLfsPointer } from './lfs';
import type { LoggedGit } from './logged-calls';
import { findRefsAt, isBranchName } from './refs';
import type { GitRules } from './rules';
import { Submodules } from './submodules';
import { type TreeEntry, TreeSeries } from './trees';

/** Commits long after the session say little about it, and each costs time. */
const MAX_MOVES_AFTER = 20;

export interface GitStash {
  commit: Commit;
  made: Sequenced;
  gone?: Sequenced;
}

/** A file of the commit that was checked out. */
export interface TrackedFile {
  /** Absent if its object is missing. */
  entry?: FolderEntry;
  origin: Sequenced;
  /** The entry is as git stores it. The file on disk was made from it by a filter that is not available. */
  unfiltered?: boolean;
}

export class GitHistory {
  /** The moves of HEAD, from the one in effect when the evidence begins. */
  readonly moves: HeadMove[];
  /** Each move's position on the timeline. */
  readonly positions: Sequenced[] = [];
  readonly trees: TreeSeries;
  readonly submodules: Submodules;
  readonly later: LaterCommits;
  readonly stashes: GitStash[] = [];
  /** Where the log runs `git init`. */
  created?: Sequenced;

  constructor(
    readonly repository: Repository,
    readonly reader: GitObjectReader,
    readonly rules: GitRules,
    readonly head: HeadHistory,
    readonly log: Span & { calls: LoggedGit[] },
  ) {
    const first = head.moves.findLastIndex(({ time }) => time < log.start);
    const last = head.moves.findLastIndex(({ time }) => time <= log.end);
    this.moves = head.moves.slice(Math.max(0, first), last + 1 + MAX_MOVES_AFTER);
    this.submodules = new Submodules(reader);
    const scope = { prefix: repository.prefix, onSubmodule: this.submodules.notePin };
    const trees = this.moves.map(({ commit }) => commit.tree);
    this.trees = new TreeSeries(reader, trees, scope);
    this.later = new LaterCommits(repository, reader, head.rewritten, log.end);
  }

  /** Every file of a commit that was checked out, or that holds the session's work. */
  get paths(): string[] {
    const submodules = new Set(this.submodules.folders);
    return [...this.trees.paths.filter((path) => !submodules.has(path)), ...this.submodules.paths];
  }

  /** The index of the move in effect just before a position, or -1. */
  indexAt(seq: number): number {
    return countBefore(this.positions, seq) - 1;
  }

  commitAt(seq: number): Commit | undefined {
    return this.moves[this.indexAt(seq)]?.commit;
  }

  /** Undefined if the commit that was checked out does not have the file. */
  trackedAt(path: string, seq: number): TrackedFile | undefined {
    const index = this.indexAt(seq);
    const origin = this.positions[index];
    const stored = this.storedAt(path, index);
    if (!origin || stored === null) return undefined;
    const entry = stored && this.rules.checkedOut(path, stored);
    return entry || !stored || parseLfsPointer(stored)
      ? { entry, origin }
      : { entry: stored, origin, unfiltered: true };
  }

  /** The file in the commit that was checked out, as git would write it. */
  entryAt(path: string, seq: number): { entry: FolderEntry; origin: Sequenced } | undefined {
    const { entry, origin, unfiltered } = this.trackedAt(path, seq) ?? {};
    return entry && origin && !unfiltered ? { entry, origin } : undefined;
  }

  /** The submodules of the commit that was checked out, each with whether the project has its files. */
  submodulesAt(seq: number): { folder: string; found: boolean }[] {
    const index = this.indexAt(seq);
    return this.submodules.folders
      .filter((folder) => this.trees.at(folder, index) === undefined)
      .map((folder) => ({ folder, found: this.submodules.filesAt(folder, index) !== undefined }));
  }

  /** The branch, refs and stashes at a moment, with nothing later. Undefined if the project was no repository then. */
  stateAt({ seq, time }: Moment): RepositoryState | undefined {
    const { repository, reader, head } = this;
    const current = this.moves[this.indexAt(seq)];
    if (repository.prefix !== '' || (!current && !this.isUnborn(seq, time))) return undefined;
    const position = current ? head.moves.indexOf(current) + 1 : 0;
    const moves = { earlier: head.moves.slice(0, position), later: head.moves.slice(position) };
    const branch = this.branchAt(time);
    const refs = findRefsAt({ repository, reader, moves, calls: this.log.calls }, time);
    // Git stores each ref as a file, so no ref's name can be a folder of another's.
    const own = `refs/heads/${branch}`;
    for (const name of refs.keys()) if (name.startsWith(`${own}/`) || own.startsWith(`${name}/`)) refs.delete(name);
    return {
      head: current?.commit.oid,
      branch,
      refs,
      stashes: this.stashes
        .filter(({ made, gone }) => made.seq < seq && (gone?.seq ?? Infinity) >= seq)
        .map(({ commit }) => commit),
      exclude: (repository.excludeWritten ?? Infinity) < time ? repository.exclude : '',
      autocrlf: repository.autocrlf,
    };
  }

  branchAt(time: number): string | undefined {
    const name = this.head.branchAt(time);
    return name !== undefined && isBranchName(name) ? name : undefined;
  }

  /** Whether the log shows a repository before its first commit. */
  isUnborn(seq: number, time: number): boolean {
    if (this.created) return this.created.seq < seq;
    const next = this.moves[0];
    const isFirstOfAll =
      !next || (next.commit.parents.length === 0 && !this.repository.shallow.includes(next.commit.oid));
    const wasUsed = this.log.calls.some(
      ({ git, cause }) => cause.end < time && /^(status|add)$/.test(git.verb) && git.likelihood === 'certain',
    );
    return wasUsed && isFirstOfAll && (next !== undefined || this.repository.head === undefined);
  }

  private storedAt(path: string, index: number): TreeEntry {
    const folder = this.submodules.findContaining(path);
    if (folder === undefined || this.trees.at(folder, index) !== undefined) return this.trees.at(path, index);
    const files = this.submodules.filesAt(folder, index);
    const name = path.slice(folder.length + 1);
    return files?.has(name) ? files.get(name) : null;
  }
}
