// Imports the sessions that a repository holds, with that repository as their project.
import path from 'node:path';
import { CutpointError, messageOf } from '../../model/errors';
import type { Progress } from '../../model/job';
import { count } from '../../model/words';
import { inScratch } from '../../platform/disk';
import { keepProject, type KeptCopy } from '../../replay/kept-project';
import type { CheckpointLog, Checkpoints } from '../../sessions/entire';
import { importCopiedLog, packedPlace } from '../../sessions/pack';
import type { Engine } from '../engine';
import type { ImportReport } from './import-paths';
import { type ImportedSession, importedSession, type ImportOrder } from './importing';
import { notProjectFolders } from './open-session';

const LATER_IS_MISSING =
  'The repository lacks the log of a later checkpoint, as a partial clone does, so the session ends early.';

export async function importRepository(
  engine: Engine,
  repository: string,
  { logs, lacking }: Checkpoints,
  order: ImportOrder,
  progress: Progress,
): Promise<ImportReport> {
  const { library } = engine;
  const copies = new Map<string, KeptCopy>();
  const importOne = (log: CheckpointLog): Promise<ImportedSession> =>
    inScratch(async (scratch) => {
      const file = log.write(scratch);
      const place = packedPlace(library, path.join(repository, path.basename(file)));
      const { id, status, session } = await importCopiedLog(library, { file, place }, progress).catch(
        (error: unknown) => {
          if (error instanceof CutpointError) error.message = error.message.replaceAll(file, 'It');
          throw error;
        },
      );
      const { project = repository } = order;
      const choice = { project, isLogsRepository: order.project === undefined, except: notProjectFolders(engine) };
      const remarks = await keepProject(library, id, session, { ...choice, grown: true, progress, copies });
      return importedSession(library, id, status, [...remarks, ...(log.hasLater ? [LATER_IS_MISSING] : [])]);
    });

  const wanted = logs.filter(({ sessionId }) => (order.nativeId ?? sessionId) === sessionId);
  const absent = `${count(lacking.length, 'session')} whose logs it lacks, as a partial clone does`;
  if (wanted.length === 0) {
    const which = order.nativeId === undefined ? 'no session log' : `no log of the session ${order.nativeId}`;
    throw new CutpointError(
      'not-a-session',
      `The checkpoints in ${repository} hold ${which}.${lacking.length > 0 ? ` It has ${absent}.` : ''}`,
    );
  }
  const report: ImportReport = { sessions: [], passedOver: [] };
  if (lacking.length > 0 && order.nativeId === undefined)
    report.passedOver.push({ path: repository, reason: `It has ${absent}.` });
  try {
    for (const [index, log] of wanted.entries()) {
      progress.report(`Importing ${log.place}`, index / wanted.length);
      try {
        report.sessions.push(await importOne(log));
      } catch (error) {
        if (!(error instanceof CutpointError) || error.code === 'cancelled' || wanted.length === 1) throw error;
        report.passedOver.push({ path: log.place, reason: messageOf(error) });
      }
    }
  } finally {
    engine.sessions.forget();
  }
  return report;
}
