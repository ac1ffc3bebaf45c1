// Imports the sessions that Entire has stored in a git repository, with that repository as their project.
import path from 'node:path';
import { CutpointError, isSkippable } from '../../../lib/errors';
import { withScratch } from '../../../lib/node/disk';
import type { Progress } from '../../../lib/progress';
import { oneLine } from '../../../lib/words';
import type { Engine } from '../../../rpc/engine';
import { type StoredCopy, storeProject } from '../../replay/store/stored-project';
import { type CheckpointLog, type EntireCheckpoints, FETCH_CHECKPOINTS } from '../../sessions/discovery/entire';
import { detectLogFormat } from '../../sessions/read';
import type { SkippedLog } from '../../sessions/shared/session';
import { importCopiedLog, toPackedPath } from '../../sessions/store/pack-log';
import { nonProjectFolders } from '../open-session';
import type { ImportReport } from './import-paths';
import { describeImport, type ImportedSession, type ImportInput } from './import-session';

const LATER_IS_MISSING =
  'The repository lacks the log of a later checkpoint, as a partial clone does, so the session ends early.';

function listMissingLogs({ lacking, lacksRefs }: EntireCheckpoints): SkippedLog[] {
  const reason = 'The repository lacks its log, as a partial clone does.';
  const refs = `The project keeps checkpoints there, which a clone lacks. ${FETCH_CHECKPOINTS}`;
  return [
    ...lacking.map((sessionId) => ({ path: sessionId, reason })),
    ...(lacksRefs ? [{ path: 'refs/entire/checkpoints', reason: refs }] : []),
  ];
}

export async function importRepository(
  engine: Engine,
  repository: string,
  checkpoints: EntireCheckpoints,
  input: ImportInput,
  progress: Progress,
): Promise<ImportReport> {
  const { library } = engine;
  const { nativeId, project = repository } = input;
  const choice = { project, isLogsRepository: input.project === undefined, except: nonProjectFolders(engine) };
  const copies = new Map<string, StoredCopy>();
  const importOne = async (log: CheckpointLog, file: string): Promise<ImportedSession> => {
    const place = toPackedPath(library, path.join(repository, path.basename(file)));
    const { id, status, session } = await importCopiedLog(library, { file, place }, progress);
    const remarks = await storeProject(library, id, session, { ...choice, grown: true, progress, copies });
    return describeImport(library, id, status, [...remarks, ...(log.hasLater ? [LATER_IS_MISSING] : [])]);
  };

  const missing = listMissingLogs(checkpoints);
  const wanted = checkpoints.logs.filter(({ sessionId }) => (nativeId ?? sessionId) === sessionId);
  if (wanted.length === 0) {
    const which = nativeId === undefined ? 'no session log' : `no log of the session ${nativeId}`;
    const why = missing.find((log) => (nativeId ?? log.path) === log.path)?.reason ?? '';
    throw new CutpointError('not-a-session', `The checkpoints in ${repository} hold ${which}. ${why}`.trimEnd());
  }
  const report: ImportReport = { sessions: [], passedOver: nativeId === undefined ? missing : [] };
  await withScratch(async (scratch) => {
    // Entire files a fork or a sub-agent as a session of its own, and a reader looks for those beside the log.
    const files = new Map(checkpoints.logs.map((log) => [log, log.write(scratch)]));
    for (const [index, log] of wanted.entries()) {
      const file = files.get(log) ?? '';
      progress.report(`Importing ${log.place}`, index / wanted.length);
      try {
        if (wanted.length === 1 || !detectLogFormat(file)?.subAgent) report.sessions.push(await importOne(log, file));
      } catch (error) {
        if (!isSkippable(error)) throw error;
        const named = error.code === 'not-a-session' && log.agent && !error.message.includes(log.agent);
        const origin = named ? ` Entire recorded it from ${oneLine(log.agent ?? '', 60)}.` : '';
        const reason = error.message.replaceAll(file, log.place) + origin;
        if (wanted.length === 1) throw new CutpointError(error.code, reason);
        report.passedOver.push({ path: log.place, reason });
      }
    }
  }).finally(() => engine.invalidateCaches());
  return report;
}
