// Importing a session: its log is copied into the library, and so is the project that it worked on.
import { realPath, requireFile } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import type { Library } from '../../../platform/library/library';
import type { Engine } from '../../../rpc/engine';
import { storeProject } from '../../replay/store/stored-project';
import { readLogStamp } from '../../sessions/files/agent-database';
import { type Notice, requestAt, type Session } from '../../sessions/shared/session';
import { type ImportedLog, importLog, type ImportLogOptions } from '../../sessions/store/import-log';
import { getSession } from '../../sessions/store/store';
import {
  nonProjectFolders,
  type OpenSession,
  refusePack,
  resolveProjectOption,
  sessionCache,
  type SessionInput,
} from '../open-session';
import { saveImportState } from './store';

export interface ImportInput {
  project?: string;
  nativeId?: string;
  scripted?: boolean;
  following?: string;
}

export interface ImportedSession {
  id: string;
  format: string;
  requests: number;
  title: string;
  log: string;
  status: ImportedLog['status'];
  notices: Notice[];
}

async function importWithProject(
  engine: Engine,
  log: string,
  { project, nativeId, scripted, following, validate }: ImportInput & Pick<ImportLogOptions, 'validate'>,
  progress: Progress,
): Promise<ImportedLog & { remarks: string[] }> {
  const { library } = engine;
  const stamp = readLogStamp(log);
  const imported = await importLog(library, log, progress, { scripted, following, validate, session: nativeId });
  const { id, status, session, sources } = imported;
  const grown = status === 'new' || status === 'grown';
  const except = nonProjectFolders(engine);
  const remarks = await storeProject(library, id, session, { project, grown, except, progress });
  saveImportState(library, id, { stamp, sources: status === 'older' ? undefined : sources, remarks });
  engine.invalidateCaches();
  return { ...imported, remarks };
}

export async function importSession(
  engine: Engine,
  log: string,
  input: ImportInput,
  progress: Progress,
): Promise<ImportedSession> {
  const { id, status, remarks } = await importWithProject(engine, log, input, progress);
  return describeImport(engine.library, id, status, remarks);
}

/** Imports a log and opens it, parsing it only once. Nothing is stored if the log has no request `at`. */
export async function importAndOpen(
  engine: Engine,
  input: SessionInput & { at: number },
  progress: Progress,
): Promise<OpenSession> {
  const { session: log, nativeId, at } = input;
  const project = resolveProjectOption(input.project);
  refusePack(log);
  requireFile(log, 'The log');
  const validate = (session: Session): void => void requestAt(session, at);
  const options = { project, nativeId, validate };
  const { id, status, session } = await importWithProject(engine, realPath(log), options, progress);
  // An `older` log holds less than the library does, so it cannot stand in for the stored copy.
  return sessionCache(engine).open(getSession(engine.library, id), status === 'older' ? undefined : session);
}

/** `remarks` are about the copy of its project. */
export function describeImport(
  library: Library,
  id: string,
  status: ImportedLog['status'],
  remarks: string[],
): ImportedSession {
  const { format, requests, title, log, notices } = getSession(library, id);
  const aboutProject = remarks.map((message): Notice => ({ kind: 'project', message, count: 1, where: [] }));
  return { id, format, requests, title, log, status, notices: [...notices, ...aboutProject] };
}
