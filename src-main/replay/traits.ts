// Resolves what is not file content: who wrote a file, whether it is needed or executable, and which folders are empty.
import { foldersAbove, isWorkspacePath, parentOf } from '../model/paths';
import type { WorkspaceFile } from '../model/workspace';
import { type Guess, type Inquiry, isChangedAfterCut } from './guess';
import { changesContent, countBefore, joinRest, restBelow, type Step } from './steps';
import type { Sweeps } from './sweeps';
import type { Moment, Timeline } from './timeline';
import type { ReplayedFile } from './workspace';

/** The path that a transfer brought this file from, if it brought it here. */
function transferSource(step: Step, path: string): string | undefined {
  const rest = step.kind === 'transfer' ? restBelow(step.to, path) : undefined;
  return rest === undefined ? undefined : joinRest(step.path, rest);
}

/** The last request before `seq` in which the agent wrote the file, under this name or an earlier one. */
export function writtenIn(sweeps: Sweeps, path: string, seq: number): number | undefined {
  const steps = sweeps.tracks.actionsOn(path);
  for (let at = countBefore(steps, seq) - 1; at >= 0; at--) {
    const step = steps[at] as Step;
    const source = transferSource(step, path);
    if (step.kind === 'delete') return undefined;
    if (step.kind === 'transfer' && step.move)
      return source === undefined ? undefined : writtenIn(sweeps, source, step.seq);
    const wrote =
      step.kind === 'transfer'
        ? source !== undefined
        : changesContent(step) && step.kind !== 'restore' && step.kind !== 'unstash';
    if (wrote && step.cause.request > 0) return step.cause.request;
  }
  return undefined;
}

/** Whether the agent went on to read or edit a file in the turn after the cut, without first making it. */
export function neededInTurn(inquiry: Inquiry, path: string, { earlier }: Guess): WorkspaceFile['needed'] {
  const { line, sweeps, moment, git } = inquiry;
  const steps = sweeps.tracks.stepsOf(path);
  const uses = (step: Step): boolean =>
    step.kind === 'edit' ? !step.creates : step.kind === 'see' && step.seen().form !== 'absent';
  // A listing names a file, and a snapshot or a commit copies it, without the agent having any need of it.
  const first = steps.slice(countBefore(steps, moment.seq)).find((step) => step.kind !== 'see' || step.isRead);
  if (!first || first.cause.end >= moment.turnEnd || !uses(first)) return undefined;
  const wasThere = git?.tracks(path) === true || earlier?.belief.state === 'lost';
  if (wasThere || !line.doubts.between(path, moment.seq - 0.5, first.seq)) return 'certainly';
  return isChangedAfterCut(inquiry, path, first.seq) ? undefined : 'probably';
}

export function isExecutable(line: Timeline, sweeps: Sweeps, path: string, seq: number, lookBack = true): boolean {
  const steps = sweeps.tracks.actionsOn(path);
  const split = countBefore(steps, seq);
  for (let at = lookBack ? split - 1 : -1; at >= 0; at--) {
    const step = steps[at] as Step;
    if (step.kind === 'chmod') return step.executable;
    if (step.kind === 'delete') break;
    const source = transferSource(step, path);
    if (source !== undefined && line.places.isFile(source)) return isExecutable(line, sweeps, source, step.seq);
  }
  for (let at = split; at < steps.length; at++) {
    const step = steps[at] as Step;
    if (step.kind === 'chmod')
      return line.history?.entryAt(path, seq) ? isCommittedExecutable(line, path, seq) : !step.executable;
    const rest = step.kind === 'transfer' && step.move ? restBelow(step.path, path) : undefined;
    if (step.kind === 'transfer' && rest !== undefined)
      return isExecutable(line, sweeps, joinRest(step.to, rest), step.seq + 1, false);
  }
  // Today's mode may be later work, unless the file has not been touched since.
  const entry = line.today?.copy.entries.get(path);
  const changed = line.today?.touched(path) ?? line.today?.modified(path);
  const isUntouched = line.timesHold && (changed?.start ?? Infinity) < line.sessionEnd;
  if (line.history?.entryAt(path, seq) && !isUntouched) return isCommittedExecutable(line, path, seq);
  return entry?.kind === 'file' && entry.executable;
}

function isCommittedExecutable(line: Timeline, path: string, seq: number): boolean {
  const entry = line.history?.entryAt(path, seq)?.entry;
  return entry?.kind === 'file' && entry.executable;
}

/** Folders that a command made or emptied before the cut, and today's empty ones that are old enough. */
export function emptyFoldersAt(line: Timeline, sweeps: Sweeps, moment: Moment, workspace: ReplayedFile[]): string[] {
  const { today, places } = line;
  const since = new Map<string, number>();
  for (const folder of today?.copy.emptyFolders ?? []) {
    if (line.timesHold && (today?.modified(folder)?.start ?? Infinity) < moment.time) since.set(folder, -1);
  }
  // Git makes a folder for a submodule whether or not it is checked out.
  for (const { folder } of line.history?.submodulesAt(moment.seq) ?? []) since.set(folder, -1);
  for (const step of line.folderSteps.slice(0, countBefore(line.folderSteps, moment.seq))) {
    if (step.kind === 'mkdir') since.set(step.path, step.seq);
    else if (today?.copy.times.has(parentOf(step.path)) ?? true) since.set(parentOf(step.path), step.seq);
  }
  if (since.size === 0) return [];
  const files = workspace.flatMap(({ path, entry }) => (entry ? path : []));

  const gone = (folder: string, seq: number): boolean =>
    sweeps.tracks.actionsOn(folder).some((step) => {
      if (step.seq >= moment.seq) return seq < 0 && step.kind === 'mkdir' && step.path === folder;
      const leaves =
        step.kind === 'delete' || (step.kind === 'transfer' && step.move && restBelow(step.path, folder) !== undefined);
      return leaves && step.seq > seq && seq >= 0;
    });
  const standing = [...since]
    .filter(([folder, seq]) => isWorkspacePath(folder) && places.isStored(folder) && !gone(folder, seq))
    .map(([folder]) => folder);
  const taken = new Set(files);
  const filled = new Set(
    [...new Set([...files, ...standing].map(parentOf))].flatMap((folder) => [folder, ...foldersAbove(folder)]),
  );
  return standing
    .filter((folder) => !filled.has(folder) && ![folder, ...foldersAbove(folder)].some((path) => taken.has(path)))
    .sort();
}
