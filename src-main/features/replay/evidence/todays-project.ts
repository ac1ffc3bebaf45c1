// The project folder as it is today, and what its file times say.
import { groupBy } from '../../../lib/collections';
import { getOrCompute } from '../../../lib/maps';
import { foldersAbove, parentPath } from '../../../lib/paths';
import type { Folder } from '../../../platform/folders/folder';
import type { FileTimes } from '../../../platform/folders/scan';
import type { Span } from '../../sessions/shared/events';
import { FileBody } from '../content/file-body';
import { ABSENT, type ObservedFile, PRESENT } from './steps';

/** File systems take their time from a coarse clock, which lags the one that a log uses. */
const CLOCK_LAG_MS = 20;

export interface ProjectCopy extends Folder {
  root: string;
  times: Map<string, FileTimes>;
  /** Files and folders that are there, but cannot be read. */
  unreadable: string[];
  /** It was the very folder that the session worked in. A copy's ctimes say nothing. */
  original: boolean;
  /** Set if the session went on after this copy was taken: how far the log went then. */
  takenAt?: number;
}

/** Some archives and file systems keep whole seconds only. */
function toTimeSpan(time: number): Span {
  return { start: time, end: time + CLOCK_LAG_MS + (time % 1000 === 0 ? 1000 : 0) };
}

export class TodaysProject {
  private readonly hidden: Set<string>;
  private duplicates?: Set<string>;
  private readonly folderChanges = new Map<string, number>();

  constructor(readonly copy: ProjectCopy) {
    this.hidden = new Set([...copy.unreadable, ...copy.leftOut]);
  }

  seen(path: string): ObservedFile | undefined {
    const entry = this.copy.entries.get(path);
    if (entry) return { form: 'entry', entry, exact: true };
    if (this.copy.unreadable.includes(path)) return PRESENT;
    return path.startsWith('/') || foldersAbove(path).some((folder) => this.hidden.has(folder)) ? undefined : ABSENT;
  }

  body(path: string): FileBody | undefined {
    const entry = this.copy.entries.get(path);
    return entry?.kind === 'file' ? FileBody.of(entry.content) : undefined;
  }

  /** When a file's bytes, or a folder's list of names, last changed. */
  modified(path: string): Span | undefined {
    const times = this.copy.times.get(path);
    return times && toTimeSpan(times.mtime);
  }

  /** When anything about the file last changed, its path included. Unlike the mtime, it cannot be set back. */
  ctime(path: string): Span | undefined {
    const times = this.copy.original ? this.copy.times.get(path) : undefined;
    return times && toTimeSpan(times.ctime);
  }

  /** When the nearest folder above a path last gained or lost a name. */
  folderModified(path: string): Span | undefined {
    const folder = parentPath(path);
    return this.modified(folder) ?? (folder === '' ? undefined : this.folderModified(folder));
  }

  /** The latest time at which a folder, or one above it, may have gained or lost a name. */
  lastFolderChange(folder: string): number {
    return getOrCompute(this.folderChanges, folder, () => {
      const above = foldersAbove(folder)[0];
      return Math.max(this.modified(folder)?.end ?? Infinity, above === undefined ? 0 : this.lastFolderChange(above));
    });
  }

  /** Whether another file has the same bytes and time, so that one of the two may be a copy. */
  hasDuplicate(path: string): boolean {
    const { entries, times } = this.copy;
    this.duplicates ??= new Set(
      findDuplicates([...entries.keys()], (name) => `${this.body(name)?.content.size} ${times.get(name)?.mtime}`)
        .flatMap((names) => findDuplicates(names, (name) => this.body(name)?.oid ?? name))
        .flat(),
    );
    return this.duplicates.has(path);
  }
}

/** The groups of two or more names that have the same key. */
function findDuplicates(names: string[], toKey: (name: string) => string): string[][] {
  return [...groupBy(names, toKey).values()].filter((group) => group.length > 1);
}
