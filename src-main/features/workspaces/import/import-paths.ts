// Imports whatever a user names: logs, folders of logs, projects, repositories that hold logs, and packs.
import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../../lib/collections';
import { badInput, CutpointError, isSkippable, notFound } from '../../../lib/errors';
import { isWithin, realPath, tryStat, withScratch } from '../../../lib/node/disk';
import { isWorkspacePath } from '../../../lib/paths';
import type { Progress } from '../../../lib/progress';
import type { Engine } from '../../../rpc/engine';
import { FETCH_CHECKPOINTS, findCheckpoints } from '../../sessions/discovery/entire';
import { defaultLogFolders, type FoundLogs } from '../../sessions/discovery/session-finder';
import type { SkippedLog } from '../../sessions/shared/session';
import { resolveProjectOption } from '../open-session';
import { importRepository } from './import-repository';
import { describeImport, type ImportedSession, type ImportInput, importSession } from './import-session';
import { isPack } from './pack-file';
import { importPack } from './session-pack';
import { sessionFinder, unchangedFinder } from './store';

export interface ImportReport {
  sessions: ImportedSession[];
  /** Files in a folder that were named like logs, but could not be imported. */
  passedOver: SkippedLog[];
}

const MAX_REFUSALS_LISTED = 10;

/** Why files were refused, such as for their agent, with one file for each reason. */
function listRefusals(passedOver: SkippedLog[]): string[] {
  const specific = passedOver.filter(({ reason }) => !reason.startsWith('It is not a session log'));
  const groups = groupBy(specific, ({ path: file, reason }) => reason.replaceAll(file, ''));
  return [...groups.values()].slice(0, MAX_REFUSALS_LISTED).map(([first]) => `  ${first?.reason}`);
}

/** A folder that holds no log is taken for a project, whose logs lie in the agents' own folders. */
function findProjectLogs(engine: Engine, folder: string): FoundLogs {
  const inside = sessionFinder(engine).find([folder]);
  if (inside.sessions.length > 0) return inside;
  const { sessions } = sessionFinder(engine).find(defaultLogFolders());
  const own = sessions.filter(({ root }) => path.isAbsolute(root) && isWithin(folder, realPath(root)));
  return own.length > 0 ? { sessions: own, passedOver: [] } : inside;
}

/** What is no session is skipped and reported. If that is all that was named, it is an error. */
export async function importPaths(
  engine: Engine,
  { paths, ...input }: ImportInput & { paths: string[] },
  progress: Progress,
): Promise<ImportReport> {
  input = { ...input, project: resolveProjectOption(input.project) };
  const missing = paths.find((given) => !tryStat(given));
  if (missing !== undefined) throw notFound(`${missing} does not exist.`);

  const report: ImportReport = { sessions: [], passedOver: [] };
  const ids = new Set<string>();
  const add = (session: ImportedSession): void => {
    if (!ids.has(session.id)) report.sessions.push(session);
    ids.add(session.id);
  };
  const importPath = async (given: string): Promise<void> => {
    if (isPack(given)) {
      for (const session of await importPack(engine, given, input, progress)) add(session);
      return;
    }
    if (!tryStat(given)?.isDirectory()) {
      add(await importSession(engine, given, input, progress));
      return;
    }
    const checkpoints = findCheckpoints(given);
    if (checkpoints) {
      const { sessions, passedOver } = await importRepository(engine, given, checkpoints, input, progress);
      sessions.forEach(add);
      report.passedOver.push(...passedOver);
      return;
    }
    const findUnchanged =
      input.project === undefined && engine.existingLibrary ? unchangedFinder(engine.library) : undefined;
    const { sessions, passedOver } = findProjectLogs(engine, given);
    report.passedOver.push(...passedOver);
    const wanted = sessions.filter(({ nativeId }) => input.nativeId === undefined || nativeId === input.nativeId);
    if (wanted.length === 0) {
      const usesEntire = tryStat(path.join(given, '.entire'));
      const hint = usesEntire ? ` It uses Entire, whose checkpoints a clone may lack. ${FETCH_CHECKPOINTS}` : '';
      const message = `No session log was found in ${given}, or in the agents’ folders for a project there.${hint}`;
      throw new CutpointError('not-a-session', [message, ...listRefusals(passedOver)].join('\n'));
    }
    for (const [index, found] of wanted.entries()) {
      const { log, nativeId } = found;
      const unchanged = findUnchanged?.(found);
      if (unchanged) {
        add(describeImport(engine.library, unchanged.id, 'unchanged', unchanged.remarks));
        continue;
      }
      progress.report(`Importing ${path.basename(log)}`, index / wanted.length);
      try {
        add(await importSession(engine, log, { ...input, nativeId }, progress));
      } catch (error) {
        if (!isSkippable(error) || wanted.length === 1) throw error;
        report.passedOver.push({ path: log, reason: error.message });
      }
    }
  };
  const refusals: CutpointError[] = [];
  for (const given of paths.map(realPath)) {
    await importPath(given).catch((error: unknown) => {
      if (!isSkippable(error)) throw error;
      refusals.push(error);
      report.passedOver.push({ path: given, reason: error.message });
    });
  }
  if (refusals[0] && report.sessions.length === 0)
    throw new CutpointError(refusals[0].code, refusals.map(({ message }) => message).join('\n'));
  return report;
}

/** For a browser, which knows the bytes of a dropped file but not its place. Each `path` is relative to the drop. */
export function importUpload(
  engine: Engine,
  { files, ...input }: ImportInput & { files: { path: string; file: Blob }[] },
  progress: Progress,
): Promise<ImportReport> {
  return withScratch(async (scratch) => {
    for (const { path: name, file } of files) {
      if (!isWorkspacePath(name)) throw badInput(`${name} is not a path inside the drop.`);
      fs.mkdirSync(path.dirname(path.join(scratch, name)), { recursive: true });
      await fs.promises.writeFile(path.join(scratch, name), file.stream());
    }
    const paths = [...new Set(files.map(({ path: name }) => path.join(scratch, name.split('/')[0] ?? '')))];
    const inDrop = (text: string): string => text.replaceAll(scratch + path.sep, '');
    const { sessions, passedOver } = await importPaths(engine, { ...input, paths }, progress).catch(
      (error: unknown) => {
        if (error instanceof CutpointError) error.message = inDrop(error.message);
        throw error;
      },
    );
    return { sessions, passedOver: passedOver.map((log) => ({ path: inDrop(log.path), reason: inDrop(log.reason) })) };
  });
}
