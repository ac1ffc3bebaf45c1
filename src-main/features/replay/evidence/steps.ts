// The items on the timeline: steps (an observation or change of one path), listings of the whole folder, and doubts.
// A path is relative to the project, or absolute if it lies outside, since a file may be moved out and back in.
import { bisect } from '../../../lib/collections';
import type { FolderEntry } from '../../../platform/folders/folder';
import type { SeenContent, Span } from '../../sessions/shared/events';
import type { FileBody } from '../content/file-body';

/** The event or other evidence that a step comes from. All steps of one event share it. */
export interface StepCause extends Span {
  /** A noun phrase for the evidence, such as "a read". */
  what: string;
  /** The request in whose turn it happened, or 0 if it is no part of this session. */
  request: number;
  /** A file tool, as against a command or outside evidence. */
  tool?: boolean;
}

export function describeCause({ what, request }: StepCause): string {
  return request > 0 ? `${what} in request ${request}` : what;
}

export type ObservedFile =
  | SeenContent
  /** `exact`: these are the bytes that were on disk. A commit's may have been converted on the way in. */
  | { form: 'entry'; entry: FolderEntry; exact: boolean }
  | { form: 'other-than'; entry: FolderEntry };

export interface FileVersion {
  body: FileBody;
  exact: boolean;
}

/** Another file's content at the moment of a step, if it is known. */
export type ReadVersion = (path: string) => FileVersion | undefined;

export type StepAction =
  /** `isRead`: the agent opened the file itself. */
  | { kind: 'see'; seen(): ObservedFile; snapshot?: { copiedAt?: number }; isRead?: boolean }
  /** `make` gives undefined where the content is not known. */
  | { kind: 'write'; make(read: ReadVersion): FileVersion | undefined; probablyNew?: boolean }
  /** `creates`: it also works on a file that is not there, as an append does. */
  | {
      kind: 'edit';
      apply(body: FileBody, read: ReadVersion): FileVersion | undefined;
      undo(body: FileBody): FileVersion | undefined;
      creates?: boolean;
      optional?: boolean;
    }
  | { kind: 'link'; target: string }
  | { kind: 'chmod'; executable: boolean }
  // The rest also apply to every file below their path. An `optional` one does nothing where there is no file.
  | { kind: 'delete'; optional?: boolean }
  | { kind: 'transfer'; to: string; move: boolean; optional?: boolean }
  | { kind: 'mkdir'; wasAbsent: boolean }
  /** Git set files from a commit, or a rerun made them. `seen` gives undefined for one that was left alone. */
  | { kind: 'restore'; seen(path: string): ObservedFile | undefined; rerun?: boolean }
  /** Git put back the changes that `stash` had put away. */
  | { kind: 'unstash'; stash: FileStep };

export interface Sequenced {
  cause: StepCause;
  /** Its position on the timeline. */
  seq: number;
}

export type FileStep = StepAction &
  Sequenced & {
    path: string;
    /** It is likely, not certain, that this happened as described. */
    unsure?: boolean;
  };
export type StepOf<Kind extends FileStep['kind']> = FileStep & { kind: Kind };

/** An observation of the whole folder: a commit, a snapshot, or the project as it is today. */
export interface FolderListing extends Sequenced {
  /** Undefined for a path that it says nothing about, such as one that git ignores. */
  seen(path: string): ObservedFile | undefined;
  /** The request that it was saved for. */
  snapshotFor?: number;
  /** Set for a `git status`: whether it shows that a tracked file had no uncommitted change. */
  showsClean?(path: string): boolean;
}

/** The levels of doubt: how likely it is that something changed a file without the log showing it. */
export const DOUBT = {
  none: 0,
  command: 1,
  mention: 1.5,
  pause: 2,
  /** A stretch of the agent's work that the log lacks. */
  gap: 2.1,
  /** Of a commit's version, as the folder may have been dirty. */
  commitOnly: 2.25,
  formatter: 2.5,
  writer: 3,
  /** The time since the session, in which the project has moved on. */
  laterWork: 3.5,
  /** The file's mtime shows that it did change. */
  changed: 4,
} as const;

export interface Doubt extends Sequenced {
  level: number;
}

/** A path and all below it, or the paths that a glob matches. */
export type PathTarget = { path: string } | { glob: string };

export const ABSENT: ObservedFile = { form: 'absent' };
export const PRESENT: ObservedFile = { form: 'present' };

export function changesContent(step: FileStep): boolean {
  return step.kind !== 'see' && step.kind !== 'chmod' && step.kind !== 'mkdir';
}

/** The rest of `path` below `folder`, with its leading slash: '' for the folder itself, undefined if elsewhere. */
export function subpathUnder(folder: string, path: string): string | undefined {
  if (folder === '') return path.startsWith('/') ? undefined : `/${path}`;
  return path === folder || path.startsWith(`${folder}/`) ? path.slice(folder.length) : undefined;
}

export function joinSubpath(folder: string, rest: string): string {
  return folder === '' ? rest.slice(1) : folder + rest;
}

/** How many of the items, which are in order, come before `seq`. */
export function countBefore(items: readonly { seq: number }[], seq: number): number {
  return bisect(items.length, (index) => (items[index] as { seq: number }).seq < seq);
}

/** How many of the numbers, which are in order, are less than `limit`. */
export function countBelow(numbers: readonly number[], limit: number): number {
  return bisect(numbers.length, (index) => (numbers[index] as number) < limit);
}
