// What a log says about files. Paths are absolute, as `resolveRecorded` gives them. Times are epoch milliseconds.

/** An event took effect somewhere between `start` and `end`. One that was never seen to finish ends at Infinity. */
export interface Span {
  start: number;
  end: number;
}

/** What a log shows of a file's content. */
export type SeenContent =
  | { form: 'absent' }
  | { form: 'present' }
  | { form: 'bytes'; bytes: Uint8Array }
  /** The whole file, without its BOM and carriage returns. `trimmed`: whitespace at its ends may be missing too. */
  | { form: 'text'; text: string; trimmed?: boolean }
  | { form: 'lines'; first: number; lines: string[] };

export interface Observation extends Span {
  kind: 'observation';
  path: string;
  seen: SeenContent;
  /** A `snapshot` was saved for the request that was sent at `start`. */
  source: 'read' | 'pre-image' | 'backup' | 'snapshot';
  /** Set where a snapshot points to a copy from this earlier time, having found the file unchanged. */
  copiedAt?: number;
}

export interface Hunk {
  /** Where the hunk starts before and after the change, counted from 0. Absent if only its context places it. */
  at?: { before: number; after: number };
  /** A line that comes somewhere above the hunk. */
  below?: string;
  atEnd?: boolean;
  /** Each starts with ' ', '-' or '+', and ends with its line ending if it has one. */
  lines: string[];
}

export type FileEdit =
  /** A diff of the real bytes, which can be undone exactly. */
  | { form: 'exact-diff'; hunks: Hunk[] }
  /** A diff whose line endings and indentation may differ from the file's. `toLineFeeds`: it also converts CRLF. */
  | { form: 'loose-diff'; hunks: Hunk[]; toLineFeeds?: boolean }
  /** Replacements in order. `hunks` shows where they landed, if the log says. */
  | { form: 'replace'; replacements: { old: string; new: string; all: boolean }[]; hunks: Hunk[] };

/** A write that `keepsBom` leaves the byte order mark of a file that had one, although its `text` has none. */
export type ChangeEvent = Span &
  (
    | { kind: 'write'; path: string; text: string; probablyNew?: boolean; keepsBom?: boolean }
    | { kind: 'edit'; path: string; edit: FileEdit }
    | { kind: 'delete'; path: string }
    | { kind: 'move'; path: string; to: string }
  );

/** A shell command that ran, or may have. Replay decides what it did. */
export interface CommandEvent extends Span {
  kind: 'command';
  text: string;
  cwd: string;
  /** Absent if it was interrupted, or its end is not in the log. */
  exitCode?: number;
  /** What it printed, without the agent's wrapping. Absent unless it is complete, apart from whitespace at its ends. */
  output?: string;
  /** The files that the agent itself found changed afterwards. Ones that git ignores are not among them. */
  changed?: ReportedChange[];
}

export interface ReportedChange {
  path: string;
  change: 'added' | 'removed' | 'changed';
  hunks?: Hunk[];
}

/** The log says which commit or branch was checked out. */
export interface HeadEvent extends Span {
  kind: 'head';
  commit?: string;
  branch?: string;
  /** The working folder that this applies to, if it may differ from the session's. */
  folder?: string;
  /** The log neither names the commit nor dates the work, so replay looks for that work in the history. */
  undated?: boolean;
}

/** The agent saved the whole project, except what git ignores, as a tree in a repository of its own. */
export interface SavedTree extends Span {
  kind: 'saved-tree';
  tree: string;
  /** That repository, on this machine. It may borrow objects from the project's. */
  gitdir: string;
  /** Saved for the request that was sent at `start`, before anything was done for it. */
  forRequest: boolean;
}

/** Something whose effect on files is unknown, so that replay cannot assume they stayed the same across it. */
export interface Barrier extends Span {
  kind: 'barrier';
  /** A noun phrase for the evidence, such as "a line that could not be read". */
  what: string;
  /** The files that it most likely changed. */
  paths: string[];
  /** The log has a gap here, so anything may have happened, including moves and copies that keep file times. */
  gap: boolean;
}

/** What a file tool saw or changed. */
export type FileEvent = Observation | ChangeEvent;

export type SessionEvent = FileEvent | CommandEvent | Barrier | HeadEvent | SavedTree;
