// What a log format has to implement. To add one, see `formats/index.ts`.
// Nothing outside `formats/` parses a log: discovery, import and replay all work from this interface.
import { CutpointError } from '../../lib/errors';
import type { Database } from '../../platform/library/sqlite';
import type { JsonFields } from './files/json';
import type { LogFiles } from './files/log-files';
import type { SessionBuilder, SessionHeader } from './reading/builder';

/** The root of a session whose log names none. With `/` instead, replay would scan the whole disk. */
export const UNKNOWN_ROOT = '/unknown-project';

/** Refuses a log that may hold requests in a form that its reader would miss. `sign` is what gives that away. */
export const newerFormatError = (log: string, sign: string): CutpointError =>
  new CutpointError('not-a-session', `${log} is in a newer format than Cutpoint knows: ${sign}. Upgrade Cutpoint.`);

/** What the first records of a log say about its session. */
export interface LogPreview {
  nativeId: string;
  root: string;
  title?: string;
  /** The log of a sub-agent, which is read as part of its parent's session. */
  subAgent: boolean;
}

/** For an agent that keeps all its sessions in one SQLite file. */
export interface DatabaseFormat {
  /** The names under which discovery looks for it. */
  fileName: RegExp;
  /** The sessions that a person started, newest first. Undefined if this is another program's database. */
  sessions(db: Database): (LogPreview & { modified: number })[] | undefined;
  /** One session as log records, which are then passed to `detect` and `read`, and copied on import. */
  records(db: Database, id: string): Iterable<JsonFields>;
}

export interface LogFormat {
  /** Stored with each session and printed as its `format`, so it must never change. */
  name: string;
  /** The agent's data folder on this machine. Its logs hold tasks' answers, so sandboxes hide it. */
  home?(): string;
  /** The folders under `home` that hold logs. */
  logFolders?: string[];
  /** Matches folders among the logs that discovery and watching need not enter. Paths have forward slashes. */
  skippedFolders?: RegExp;
  /** For logs that are one `.json` document: matches near its start, so that discovery parses no other JSON file. */
  documentMark?: RegExp;
  database?: DatabaseFormat;
  /** Given a log's first records, returns undefined if they are not of this format. */
  detect(rows: JsonFields[], log: string, files: LogFiles): LogPreview | undefined;
  /** Reads the whole log with `builder.readFile`, and adds its requests, transcript entries and file events. */
  read(log: string, builder: SessionBuilder): Promise<SessionHeader>;
}
