// The proofs that make a file `verified`. Nothing else in replay's inference may do so, and every guard has to pass.
import { isWindowsPath, parentPath } from '../../../lib/paths';
import {
  entryEstimate,
  type FileEstimate,
  hasContent,
  isConclusive,
  isSameVersion,
  observe,
} from '../estimate/estimate';
import { countBefore, type ObservedFile, type Sequenced } from '../evidence/steps';
import type { WorkspaceFile } from '../shared/workspace';
import type { CutContext, FileGuess } from './guess';

export interface FileProof {
  name: NonNullable<WorkspaceFile['proof']>;
  /** The bytes that it proves. */
  estimate: FileEstimate;
}

type Prove = (context: CutContext, path: string, guess: FileGuess) => FileEstimate | undefined;

function findSnapshot(
  { timeline, estimator, moment }: CutContext,
  path: string,
): { origin: Sequenced; seen?: ObservedFile; copiedAt?: number } | undefined {
  const steps = estimator.index.stepsFor(path);
  const own = steps[countBefore(steps, moment.seq)];
  if (own?.kind === 'see' && own.snapshot && own.cause.request === moment.request) {
    return { origin: own, seen: own.seen(), copiedAt: own.snapshot.copiedAt };
  }
  const listing = timeline.snapshots.get(moment.request);
  return listing && { origin: listing, seen: listing.seen(path) };
}

/** Exact bytes were saved for this request, before its first change, with no command running. */
const proveBySnapshot: Prove = (context, path) => {
  const { timeline, estimator, moment } = context;
  const saved = findSnapshot(context, path);
  if (!saved?.seen || !isConclusive(saved.seen)) return undefined;
  const until = Math.max(saved.origin.cause.end, moment.time);
  if (timeline.barriers.during(moment.earliest, until)) return undefined;
  if (estimator.index.changeDuring(path, saved.copiedAt ?? moment.earliest, until)) return undefined;
  return observe(undefined, saved.seen, saved.origin);
};

/** Today's file predates the cut, and was at this path then. */
const proveUntouched: Prove = ({ timeline, estimator, moment }, path) => {
  const { today } = timeline;
  if (timeline.backdatingAnywhere.during(moment.earliest, Infinity)) return undefined;
  // This checks the mtime, and that the log has no change, move or differing observation of it after the cut.
  const estimate = estimator.mtimes.untouchedSince(path, moment.seq, moment.earliest);
  if (!estimate || !today) return undefined;
  if ((today.ctime(path)?.end ?? 0) >= moment.earliest) return undefined;
  if (today.hasDuplicate(path)) return undefined;
  if (today.lastFolderChange(parentPath(path)) < moment.earliest) return estimate;
  const known = estimator.forward(path, moment.seq);
  return known && isSameVersion(known, estimate) ? estimate : undefined;
};

/** Exact bytes from before the cut equal exact bytes from after it, with only reversible changes in between. */
const proveByAgreement: Prove = ({ timeline, moment }, path, { earlier, later }) => {
  const before = earlier?.estimate;
  const after = later?.estimate;
  if (!hasContent(before) || !before.exact) return undefined;
  if (!hasContent(after) || !after.exact) return undefined;
  if (!before.body.equals(after.body)) return undefined;
  const seenIn = after.exactSource?.cause;
  if (!seenIn || seenIn.end >= moment.nextPause) return undefined;
  if (timeline.barriers.during(moment.earliest, seenIn.end)) return undefined;
  // An identical file may be a hard link, through which this one was written.
  if (timeline.today?.hasDuplicate(path)) return undefined;
  return after;
};

/** A `git status` in the same turn, before anything could have changed the file, shows it to be as HEAD has it. */
const proveByGitStatus: Prove = ({ timeline, estimator, moment, git }, path) => {
  const { history, pathIndex } = timeline;
  const status = git?.status;
  if (!history || !status?.showsClean?.(path)) return undefined;
  // Git calls a file clean whose line endings it would convert, as it does by default on Windows.
  const mayConvert =
    history.repository.autocrlf !== undefined || isWindowsPath(pathIndex.root) || pathIndex.root.startsWith('/mnt/');
  if (mayConvert || history.rules.converted.matches(path) || history.rules.filtered.matches(path)) return undefined;
  if (estimator.index.changeDuring(path, moment.earliest, status.cause.end)) return undefined;
  const entry = history.trees.at(path, history.indexAt(status.seq));
  return entry ? entryEstimate(status, entry, true) : undefined;
};

const PROOFS = [
  ['snapshot', proveBySnapshot],
  ['untouched-since', proveUntouched],
  ['agreed', proveByAgreement],
  ['git-status', proveByGitStatus],
] as const;

export function findProof(context: CutContext, path: string, guess: FileGuess): FileProof | undefined {
  const { timeline, estimator, moment } = context;
  if (moment.request === 0 || timeline.pathIndex.resolveLinks(path) !== path) return undefined;
  if (estimator.index.changeDuring(path, moment.earliest, moment.time)) return undefined;
  for (const [name, prove] of PROOFS) {
    const estimate = prove(context, path, guess);
    if (estimate?.state === 'file') return { name, estimate };
  }
  return undefined;
}
