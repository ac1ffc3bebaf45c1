// What a user names for import: logs, folders of logs, repositories that hold logs, and packs.
import path from 'node:path';
import { CutpointError, messageOf } from '../../model/errors';
import type { Progress } from '../../model/job';
import type { PassedOver } from '../../model/session';
import { realPath, requireFolder, statOf } from '../../platform/disk';
import { FETCH_CHECKPOINTS, findCheckpoints } from '../../sessions/entire';
import type { Engine } from '../engine';
import { importRepository } from './import-repository';
import { type ImportedSession, importedSession, type ImportOrder, importSession } from './importing';
import { importPack } from './pack';
import { isPack } from './pack-file';
import { unchangedFinder } from './read-logs';

export interface ImportReport {
  sessions: ImportedSession[];
  /** Files in a folder that were named like logs, but could not be imported. */
  passedOver: PassedOver[];
}

/** A file that is named has to be a session. In a folder, one that is not is passed over and reported. */
export async function importPaths(
  engine: Engine,
  paths: string[],
  order: ImportOrder,
  progress: Progress,
): Promise<ImportReport> {
  if (order.project !== undefined) order = { ...order, project: requireFolder(order.project, 'The project folder') };
  const missing = paths.find((given) => !statOf(given));
  if (missing !== undefined) throw new CutpointError('not-found', `${missing} does not exist.`);

  const report: ImportReport = { sessions: [], passedOver: [] };
  const ids = new Set<string>();
  const add = (session: ImportedSession): void => {
    if (!ids.has(session.id)) report.sessions.push(session);
    ids.add(session.id);
  };
  for (const given of paths.map(realPath)) {
    if (isPack(given)) {
      for (const session of await importPack(engine, given, order, progress)) add(session);
      continue;
    }
    if (!statOf(given)?.isDirectory()) {
      add(await importSession(engine, given, order, progress));
      continue;
    }
    const checkpoints = findCheckpoints(given);
    if (checkpoints) {
      const { sessions, passedOver } = await importRepository(engine, given, checkpoints, order, progress);
      sessions.forEach(add);
      report.passedOver.push(...passedOver);
      continue;
    }
    const unchangedAs =
      order.project === undefined && engine.existingLibrary ? unchangedFinder(engine.library) : undefined;
    const { sessions, passedOver } = engine.finder.find([given]);
    report.passedOver.push(...passedOver);
    const wanted = sessions.filter(({ nativeId }) => order.nativeId === undefined || nativeId === order.nativeId);
    if (wanted.length === 0)
      throw new CutpointError(
        'not-a-session',
        `No session log was found in ${given}.${statOf(path.join(given, '.entire')) ? ` It uses Entire, whose checkpoints a clone may lack. ${FETCH_CHECKPOINTS}` : ''}`,
      );
    for (const [index, found] of wanted.entries()) {
      const { log, nativeId } = found;
      const unchanged = unchangedAs?.(found);
      if (unchanged) {
        add(importedSession(engine.library, unchanged.id, 'unchanged', unchanged.remarks));
        continue;
      }
      progress.report(`Importing ${path.basename(log)}`, index / wanted.length);
      try {
        add(await importSession(engine, log, { ...order, nativeId }, progress));
      } catch (error) {
        if (!(error instanceof CutpointError) || error.code === 'cancelled' || wanted.length === 1) throw error;
        report.passedOver.push({ path: log, reason: messageOf(error) });
      }
    }
  }
  return report;
}
