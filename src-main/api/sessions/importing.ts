// Import spans two features: the log goes to sessions/, and the project that it worked on to replay/.
import type { Progress } from '../../model/job';
import type { Notice } from '../../model/session';
import type { Library } from '../../platform/library/library';
import { keepProject } from '../../replay/kept-project';
import { importLog, type Imported } from '../../sessions/import';
import { stampOf } from '../../sessions/open-database';
import { getSession } from '../../sessions/store';
import type { Engine } from '../engine';
import { notProjectFolders } from './open-session';
import { saveReading } from './read-logs';

export interface ImportOrder {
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
  status: Imported['status'];
  notices: Notice[];
}

export async function importSession(
  engine: Engine,
  log: string,
  { project, nativeId, scripted, following }: ImportOrder,
  progress: Progress,
): Promise<ImportedSession> {
  const { library } = engine;
  const stamp = stampOf(log);
  const { id, status, session, sources } = await importLog(library, log, progress, {
    scripted,
    following,
    session: nativeId,
  });
  const grown = status === 'new' || status === 'grown';
  const remarks = await keepProject(library, id, session, {
    project,
    grown,
    except: notProjectFolders(engine),
    progress,
  });
  saveReading(library, id, { stamp, sources: status === 'older' ? undefined : sources, remarks });
  engine.sessions.forget();
  return importedSession(library, id, status, remarks);
}

/** `remarks` are about its project. */
export function importedSession(
  library: Library,
  id: string,
  status: Imported['status'],
  remarks: string[],
): ImportedSession {
  const { format, requests, title, log, notices } = getSession(library, id);
  const aboutProject = remarks.map((message): Notice => ({ kind: 'project', message, count: 1, where: [] }));
  return { id, format, requests, title, log, status, notices: [...notices, ...aboutProject] };
}
