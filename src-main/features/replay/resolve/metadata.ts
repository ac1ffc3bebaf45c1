// Resolves all but file content: who wrote a file, whether it is needed or executable, and which folders are empty.
import { foldersAbove, isWorkspacePath, parentPath } from '../../../lib/paths';
import type { FolderEntry } from '../../../platform/folders/folder';
import type { FileEstimator } from '../estimate/estimator';
import type { StepIndex } from '../estimate/step-index';
import { changesContent, countBefore, type FileStep, joinSubpath, subpathUnder } from '../evidence/steps';
import type { WorkspaceFile } from '../shared/workspace';
import type { ReplayedFile } from '../workspace';
import { type CutContext, doubtAfterCut, type FileGuess, isChangedAfterCut } from './guess';

/** The path that a transfer brought this file from, if it brought it here. */
function transferSource(step: FileStep, path: string): string | undefined {
  const rest = step.kind === 'transfer' ? subpathUnder(step.to, path) : undefined;
  return rest === undefined ? undefined : joinSubpath(step.path, rest);
}

/** The last request before `seq` in which the agent wrote the file, under this name or an earlier one. */
export function findLastWrite(estimator: FileEstimator, path: string, seq: number): number | undefined {
  const steps = estimator.index.actionsOn(path);
  for (let at = countBefore(steps, seq) - 1; at >= 0; at--) {
    const step = steps[at] as FileStep;
    const source = transferSource(step, path);
    if (step.kind === 'delete') return undefined;
    if (step.kind === 'transfer' && step.move)
      return source === undefined ? undefined : findLastWrite(estimator, source, step.seq);
    const wrote =
      step.kind === 'transfer'
        ? source !== undefined
        : changesContent(step) && step.kind !== 'restore' && step.kind !== 'unstash';
    if (wrote && step.cause.request > 0) return step.cause.request;
  }
  return undefined;
}

/** Whether the agent went on to read or edit a file in the turn after the cut, without first making it. */
export function findNeed(context: CutContext, path: string, { earlier }: FileGuess): WorkspaceFile['needed'] {
  const { estimator, moment, git } = context;
  const steps = estimator.index.stepsFor(path);
  const uses = (step: FileStep): boolean =>
    step.kind === 'edit' ? !step.creates : step.kind === 'see' && step.seen().form !== 'absent';
  // A listing names a file, and a snapshot or a commit copies it, without the agent having any need of it.
  const first = steps.slice(countBefore(steps, moment.seq)).find((step) => step.kind !== 'see' || step.isRead);
  if (!first || first.cause.end >= moment.turnEnd || !uses(first)) return undefined;
  const wasThere = git?.tracks(path) === true || earlier?.estimate.state === 'lost';
  if (wasThere || !doubtAfterCut(context, path, first.seq)) return 'certainly';
  return isChangedAfterCut(context, path, first.seq) ? undefined : 'probably';
}

/** From the nearest `chmod` on either side, following moves, or else from the commit or today's file. */
export function isExecutable(index: StepIndex, path: string, seq: number, lookBack = true): boolean {
  const { timeline } = index;
  const steps = index.actionsOn(path);
  const split = countBefore(steps, seq);
  for (let at = lookBack ? split - 1 : -1; at >= 0; at--) {
    const step = steps[at] as FileStep;
    if (step.kind === 'chmod') return step.executable;
    if (step.kind === 'delete') break;
    const source = transferSource(step, path);
    if (source !== undefined && timeline.pathIndex.isFile(source)) return isExecutable(index, source, step.seq);
  }
  const committed = timeline.history?.entryAt(path, seq)?.entry;
  for (let at = split; at < steps.length; at++) {
    const step = steps[at] as FileStep;
    if (step.kind === 'chmod') return committed ? hasExecutableBit(committed) : !step.executable;
    const rest = step.kind === 'transfer' && step.move ? subpathUnder(step.path, path) : undefined;
    if (step.kind === 'transfer' && rest !== undefined)
      return isExecutable(index, joinSubpath(step.to, rest), step.seq + 1, false);
  }
  // Today's mode may be later work, unless the file has not been touched since.
  const changed = timeline.today?.ctime(path) ?? timeline.today?.modified(path);
  const isUntouched = timeline.timesReliable && (changed?.start ?? Infinity) < timeline.sessionEnd;
  return hasExecutableBit(committed && !isUntouched ? committed : timeline.today?.copy.entries.get(path));
}

const hasExecutableBit = (entry?: FolderEntry): boolean => entry?.kind === 'file' && entry.executable;

/** Folders that a command made or emptied before the cut, and today's empty ones that are old enough. */
export function findEmptyFolders({ timeline, estimator, moment }: CutContext, workspace: ReplayedFile[]): string[] {
  const { today, pathIndex } = timeline;
  const since = new Map<string, number>();
  for (const folder of today?.copy.emptyFolders ?? []) {
    if (timeline.timesReliable && (today?.modified(folder)?.start ?? Infinity) < moment.time) since.set(folder, -1);
  }
  // Git makes a folder for a submodule whether or not it is checked out.
  for (const { folder } of timeline.history?.submodulesAt(moment.seq) ?? []) since.set(folder, -1);
  for (const step of timeline.folderSteps.slice(0, countBefore(timeline.folderSteps, moment.seq))) {
    if (step.kind === 'mkdir') since.set(step.path, step.seq);
    else if (today?.copy.times.has(parentPath(step.path)) ?? true) since.set(parentPath(step.path), step.seq);
  }
  if (since.size === 0) return [];
  const files = workspace.flatMap(({ path, entry }) => (entry ? path : []));

  const gone = (folder: string, seq: number): boolean =>
    estimator.index.actionsOn(folder).some((step) => {
      if (step.seq >= moment.seq) return seq < 0 && step.kind === 'mkdir' && step.path === folder;
      const leaves =
        step.kind === 'delete' ||
        (step.kind === 'transfer' && step.move && subpathUnder(step.path, folder) !== undefined);
      return leaves && step.seq > seq && seq >= 0;
    });
  const standing = [...since]
    .filter(([folder, seq]) => isWorkspacePath(folder) && pathIndex.isStored(folder) && !gone(folder, seq))
    .map(([folder]) => folder);
  const taken = new Set(files);
  const filled = new Set(
    [...new Set([...files, ...standing].map(parentPath))].flatMap((folder) => [folder, ...foldersAbove(folder)]),
  );
  return standing
    .filter((folder) => !filled.has(folder) && ![folder, ...foldersAbove(folder)].some((path) => taken.has(path)))
    .sort();
}
