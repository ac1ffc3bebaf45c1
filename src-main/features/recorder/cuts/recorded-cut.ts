// What the recorder gives to replay.
import type { Folder } from '../../../platform/folders/folder';

/** The project as the prompt hook found it, just before one request of a session. */
export interface RecordedCut {
  request: number;
  /** When the hook began and finished the snapshot, in epoch milliseconds. */
  start: number;
  end: number;
  /** Undefined if the snapshot was pruned or is damaged. Called only for the cuts that replay needs. */
  load(): RecordedFolder | undefined;
}

export interface RecordedFolder extends Folder {
  /** Files that were there but are not stored: unreadable, changing meanwhile, or large and since changed. */
  lost: string[];
}
