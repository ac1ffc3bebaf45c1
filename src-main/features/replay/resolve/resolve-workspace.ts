// Resolves the workspace at one moment: guesses each file, then looks for a proof of it.
import { posix } from 'node:path';
import { baseName, parentPath, relativeToRoot } from '../../../lib/paths';
import { type FolderEntry, followLinks, isSameEntry } from '../../../platform/folders/folder';
import { isRedacted } from '../../sessions/reading/exactness';
import { hasContent, toFolderEntry } from '../estimate/estimate';
import type { PathIndex } from '../evidence/path-index';
import { changesContent, describeCause } from '../evidence/steps';
import { shortCommitId } from '../git/head/head-history';
import type { Certainty, WorkspaceFile } from '../shared/workspace';
import type { FileCandidate, ReplayedFile, ReplayedWorkspace } from '../workspace';
import { findDoubtReason, findRewriteDoubt, unredactGuess } from './doubt-reasons';
import { describeOrigin, explainGuess, explainProof } from './explain';
import { type CutContext, estimateSides, type FileGuess, guessFile } from './guess';
import { findEmptyFolders, findLastWrite, findNeed, isExecutable } from './metadata';
import { type FileProof, findProof } from './proofs';
import { undoRenames } from './renames';

/** A class, so that ten thousand files share their methods. */
class ResolvedFile implements ReplayedFile {
  certainty: Certainty = 'unknown';
  proof?: WorkspaceFile['proof'];
  entry?: FolderEntry;
  writtenIn?: number;
  changedLater?: boolean;
  needed?: WorkspaceFile['needed'];
  conflict?: string;
  private doubtReason?: string;
  /** Why it is left out although its content is known. */
  private withheld?: string;

  constructor(
    private readonly context: CutContext,
    readonly path: string,
    private readonly guessed: FileGuess,
    private readonly proved: FileProof | undefined,
  ) {
    const { timeline, estimator, moment } = context;
    const estimate = proved?.estimate ?? guessed.chosen;
    // Most files of a large project are never touched at all.
    const isUntouched =
      guessed.outcome === 'untouched' && estimate === guessed.chosen && estimator.index.actionsOn(path).length === 0;
    this.entry = isUntouched
      ? timeline.today?.copy.entries.get(path)
      : estimate && toFolderEntry(estimate, isExecutable(estimator.index, path, moment.seq));
    if (proved) this.certainty = 'verified';
    else if (this.entry) this.certainty = 'inferred';
    this.proof = proved?.name;
    if (isUntouched) return;
    this.writtenIn = findLastWrite(estimator, path, moment.seq);
    if (guessed.outcome === 'untouched') return;
    if (!this.entry) this.needed = findNeed(context, path, guessed);
    else if (!proved) this.doubtReason = findDoubtReason(context, path, guessed);

    const last = estimator.index.actionsOn(path).findLast(changesContent);
    const today = timeline.today?.copy.entries.get(path);
    const differs = timeline.today !== undefined && this.entry !== undefined && !isSameEntry(this.entry, today);
    if ((last?.seq ?? -1) >= moment.seq || differs) this.changedLater = true;
    const inProgress = proved ? undefined : estimator.index.changeDuring(path, moment.time, moment.time);
    const isLost = guessed.outcome === 'unknown' || guessed.outcome === 'stale';
    const contradiction = isLost ? guessed.earlier?.estimate.contradiction : undefined;
    if (inProgress?.cause.tool) this.conflict = `The cut falls inside ${describeCause(inProgress.cause)}.`;
    else if (contradiction) this.conflict = `The replay contradicts the transcript: ${contradiction}.`;
  }

  get doubtful(): boolean {
    return this.certainty === 'unknown' || this.doubtReason !== undefined || this.conflict !== undefined;
  }

  withhold(why: string): void {
    Object.assign(this, { withheld: why, entry: undefined, proof: undefined, certainty: 'unknown' });
  }

  evidence(): string {
    if (this.withheld !== undefined) return this.withheld;
    if (this.proved) return explainProof(this.proved);
    return `${this.doubtReason ? `Doubtful, because ${this.doubtReason}. ` : ''}${explainGuess(this.guessed)}`;
  }

  candidates(): FileCandidate[] {
    if (this.certainty === 'verified') return [];
    const { timeline, estimator, moment, git } = this.context;
    const { earlier, later } = estimateSides(this.context, this.path);
    const executable = isExecutable(estimator.index, this.path, moment.seq);
    const found: FileCandidate[] = [];
    const offer = (label: string, entry?: FolderEntry): void => {
      if (entry?.kind === 'file' && !found.some((other) => isSameEntry(other.entry, entry)))
        found.push({ label, entry });
    };
    for (const [side, when, direction, caution] of [
      [earlier, 'before', 'applied', ''],
      [later, 'after', 'undone', ', which is later than the cut'],
    ] as const) {
      if (!side?.estimate.body || side.estimate.state === 'link') continue;
      const { estimate } = side;
      const label = hasContent(estimate)
        ? `From ${when} the cut, ${describeOrigin(estimate, direction)}`
        : `The nearest known version, from ${when} ${describeCause(estimate.origin.cause)}${caution}`;
      offer(label, toFolderEntry({ ...estimate, state: 'file' }, executable));
    }
    const committed = timeline.history?.entryAt(this.path, moment.seq);
    offer(`From ${committed?.origin.cause.what}, which was checked out at the cut`, committed?.entry);
    for (const other of [git?.tiedVersion(this.path), git?.rewrittenVersion(this.path)])
      if (other?.entry)
        offer(`From commit ${shortCommitId(other.commit)}, which may be later than the cut`, other.entry);
    const today = timeline.today?.copy.entries.get(this.path);
    offer('From the project as it is today, which may be later than the cut', today);
    return found;
  }
}

/** Why a file is listed and not written, where the guess alone does not tell. */
function reasonToWithhold(context: CutContext, path: string, { outcome }: FileGuess): string | undefined {
  const { timeline, git } = context;
  if (outcome === 'absent') {
    const doubt = git && !git.tracks(path) && git.rewrittenVersion(path)?.entry && findRewriteDoubt(context, path);
    return doubt ? `Left out: ${doubt}.` : undefined;
  }
  if (outcome === 'unknown' && git?.tracks(path) && !git.entry(path))
    return 'Left out: the base commit has it, but the project lacks its object, as a partial clone or one without Git LFS does.';
  const isNameLost = isRedacted(path) && !git?.tracks(path) && !timeline.today?.copy.entries.has(path);
  return isNameLost ? 'Left out: the log’s publisher replaced a part of its name.' : undefined;
}

function resolveFile(context: CutContext, path: string, found: FileGuess): ResolvedFile | undefined {
  const { timeline, estimator, moment } = context;
  // A file that is being made at the cut may be there in part.
  const inProgress = found.outcome === 'absent' && estimator.index.changeDuring(path, moment.time, moment.time);
  const guessed: FileGuess =
    inProgress && inProgress.cause.tool ? { ...found, outcome: 'unknown' } : unredactGuess(context, path, found);
  const proof = findProof(context, path, guessed);
  const withheld = proof ? undefined : reasonToWithhold(context, path, guessed);
  const isFolder = guessed.outcome === 'unknown' && timeline.pathIndex.isFolder(path);
  if (!proof && (isFolder || (guessed.outcome === 'absent' && !withheld))) return undefined;
  const file = new ResolvedFile(context, path, guessed, proof);
  if (withheld) file.withhold(withheld);
  return file;
}

/** Withholds a file whose path is also a folder, or a link that leads outside. Other absolute links become relative. */
function withholdInvalidEntries(files: ResolvedFile[], all: ReplayedFile[], pathIndex: PathIndex): void {
  for (const file of files.filter(({ entry, path }) => entry && pathIndex.isFolder(path))) {
    const filled = all.some(({ entry, path }) => entry && path.startsWith(`${file.path}/`));
    if (filled) file.withhold('It was a file at one time and a folder at another.');
  }
  const links = new Map<string, FolderEntry>();
  for (const file of files) {
    if (file.entry?.kind !== 'link') continue;
    const inside = relativeToRoot(pathIndex.root, file.entry.target);
    if (inside !== undefined)
      file.entry = { kind: 'link', target: posix.relative(`/${parentPath(file.path)}`, `/${inside}`) || '.' };
    links.set(file.path, file.entry);
  }
  for (const file of files) {
    if (file.entry?.kind === 'link' && followLinks(links, file.path) === undefined) {
      file.withhold(`It is a link to ${file.entry.target}, which lies outside the project.`);
    }
  }
}

/** `proved` caches a proof: a file that is untouched since one cut is also untouched since every later one. */
export interface PathToResolve {
  path: string;
  proved?: { from: number; file: ReplayedFile };
}

/** Whether no evidence could give the file another result at a later cut. */
function isProofReusable({ timeline, estimator }: CutContext, path: string): boolean {
  const { listings, snapshots, history, pathIndex, today } = timeline;
  const listedAlike = listings.length === 1 || (snapshots.size === 0 && history?.trees.isConstant(path));
  const bySnapshot = estimator.index.stepsFor(path).some((step) => step.kind !== 'see' || step.snapshot);
  return listedAlike === true && !bySnapshot && !pathIndex.isFolder(path) && today?.copy.takenAt === undefined;
}

/** `items` are sorted by path. */
export function resolveWorkspace(
  context: CutContext,
  items: PathToResolve[],
): Pick<ReplayedWorkspace, 'files' | 'emptyFolders' | 'leftOut'> {
  const { timeline, moment } = context;
  const provedFile = ({ proved }: PathToResolve): ReplayedFile | undefined =>
    proved && proved.from <= moment.request ? proved.file : undefined;
  const guesses = new Map<string, FileGuess>();
  for (const item of items) if (!provedFile(item)) guesses.set(item.path, guessFile(context, item.path));
  undoRenames(context, guesses);

  const files: ReplayedFile[] = [];
  const resolved: ResolvedFile[] = [];
  for (const item of items) {
    const known = provedFile(item);
    const file = known ?? resolveFile(context, item.path, guesses.get(item.path) as FileGuess);
    if (file) files.push(file);
    if (known || !file) continue;
    resolved.push(file as ResolvedFile);
    if (file.proof === 'untouched-since' && isProofReusable(context, item.path))
      item.proved = { from: moment.request, file };
  }
  withholdInvalidEntries(resolved, files, timeline.pathIndex);
  return {
    files,
    emptyFolders: findEmptyFolders(context, files),
    leftOut: timeline.today?.copy.leftOut.filter((path) => baseName(path) !== '.git') ?? [],
  };
}
