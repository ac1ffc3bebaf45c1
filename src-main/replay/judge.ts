// The workspace at one moment: a guess at each file, then its proof if one holds.
import { posix } from 'node:path';
import { nameOf, parentOf, relativeToRoot } from '../model/paths';
import type { Certainty, WorkspaceFile } from '../model/workspace';
import { type FolderEntry, followLinks, sameEntry } from '../platform/folder';
import { isRedacted } from '../sessions/exactness';
import { entryOf, hasContent } from './belief';
import { certify, type Proof } from './certify';
import { describeCause, describeOrigin, explainGuess, explainProof } from './explain';
import { shortId } from './git/trail';
import { guess, type Guess, type Inquiry, sidesOf } from './guess';
import { heldByRewritten, objectionTo, withRedactionsMended } from './objections';
import type { Places } from './places';
import { undoRenames } from './renames';
import { changesContent } from './steps';
import { emptyFoldersAt, isExecutable, neededInTurn, writtenIn } from './traits';
import type { Candidate, ReplayedFile, Workspace } from './workspace';

/** A class, so that ten thousand files share their methods. */
class JudgedFile implements ReplayedFile {
  certainty: Certainty;
  proof?: WorkspaceFile['proof'];
  entry?: FolderEntry;
  writtenIn?: number;
  changedLater?: boolean;
  needed?: WorkspaceFile['needed'];
  conflict?: string;
  /** What speaks against its bytes. */
  private objection?: string;
  /** Why it is left out although its content is known. */
  private withheld?: string;

  constructor(
    private readonly inquiry: Inquiry,
    readonly path: string,
    private readonly guessed: Guess,
    private readonly proved: Proof | undefined,
  ) {
    const { line, sweeps, moment } = inquiry;
    const belief = proved?.belief ?? guessed.chosen;
    // Most files of a large project are never touched at all.
    const quiet =
      guessed.outcome === 'untouched' && belief === guessed.chosen && sweeps.tracks.actionsOn(path).length === 0;
    this.entry = quiet
      ? line.today?.copy.entries.get(path)
      : belief && entryOf(belief, isExecutable(line, sweeps, path, moment.seq));
    this.certainty = proved ? 'verified' : this.entry ? 'inferred' : 'unknown';
    this.proof = proved?.name;
    if (quiet) return;
    this.writtenIn = writtenIn(sweeps, path, moment.seq);
    if (guessed.outcome === 'untouched') return;
    if (!this.entry) this.needed = neededInTurn(inquiry, path, guessed);
    else if (!proved) this.objection = objectionTo(inquiry, path, guessed);

    const last = sweeps.tracks.actionsOn(path).findLast(changesContent);
    const today = line.today?.copy.entries.get(path);
    const differs = line.today !== undefined && this.entry !== undefined && !sameEntry(this.entry, today);
    if ((last?.seq ?? -1) >= moment.seq || differs) this.changedLater = true;
    const underWay = proved ? undefined : sweeps.tracks.changeDuring(path, moment.time, moment.time);
    const contradiction =
      guessed.outcome === 'unknown' || guessed.outcome === 'stale' ? guessed.earlier?.belief.contradiction : undefined;
    if (underWay?.cause.tool) this.conflict = `The cut falls inside ${describeCause(underWay.cause)}.`;
    else if (contradiction) this.conflict = `The replay contradicts the transcript: ${contradiction}.`;
  }

  get doubtful(): boolean {
    return this.certainty === 'unknown' || this.objection !== undefined || this.conflict !== undefined;
  }

  withhold(why: string): void {
    Object.assign(this, { withheld: why, entry: undefined, proof: undefined, certainty: 'unknown' });
  }

  evidence(): string {
    if (this.withheld !== undefined) return this.withheld;
    if (this.proved) return explainProof(this.proved);
    return `${this.objection ? `Doubtful, because ${this.objection}. ` : ''}${explainGuess(this.guessed)}`;
  }

  candidates(): Candidate[] {
    if (this.certainty === 'verified') return [];
    const { line, sweeps, moment, git } = this.inquiry;
    const { earlier, later } = sidesOf(this.inquiry, this.path);
    const executable = isExecutable(line, sweeps, this.path, moment.seq);
    const found: Candidate[] = [];
    const offer = (label: string, entry?: FolderEntry): void => {
      if (entry?.kind === 'file' && !found.some((other) => sameEntry(other.entry, entry))) found.push({ label, entry });
    };
    for (const [side, when, direction] of [
      [earlier, 'before', 'applied'],
      [later, 'after', 'undone'],
    ] as const) {
      if (!side?.belief.body || side.belief.state === 'link') continue;
      const { belief } = side;
      const label = hasContent(belief)
        ? `From ${when} the cut, ${describeOrigin(belief, direction)}`
        : `The nearest known version, from ${when} ${describeCause(belief.origin.cause)}`;
      offer(label, entryOf({ ...belief, state: 'file' }, executable));
    }
    const committed = line.history?.entryAt(this.path, moment.seq);
    offer(`From ${committed?.origin.cause.what}, which was checked out at the cut`, committed?.entry);
    for (const other of [git?.rivalVersion(this.path), git?.rewrittenVersion(this.path)])
      if (other?.entry) offer(`From commit ${shortId(other.commit)}, which may be later than the cut`, other.entry);
    offer('From the project as it is today, which may be later than the cut', line.today?.copy.entries.get(this.path));
    return found;
  }
}

/** Why a file is listed and not written, where the guess alone does not tell. */
function reasonToWithhold(inquiry: Inquiry, path: string, { outcome }: Guess): string | undefined {
  const { line, git } = inquiry;
  if (outcome === 'absent') {
    const held = git && !git.tracks(path) && git.rewrittenVersion(path)?.entry && heldByRewritten(inquiry, path);
    return held ? `Left out: ${held}.` : undefined;
  }
  if (outcome === 'unknown' && git?.tracks(path) && !git.entry(path))
    return 'Left out: the base commit has it, but the project lacks its object, as a partial clone or one without Git LFS does.';
  const isNameLost = isRedacted(path) && !git?.tracks(path) && !line.today?.copy.entries.has(path);
  return isNameLost ? 'Left out: the log’s publisher replaced a part of its name.' : undefined;
}

function judgeFile(inquiry: Inquiry, path: string, found: Guess): JudgedFile | undefined {
  const { line, sweeps, moment } = inquiry;
  // A file that is being made at the cut may be there in part.
  const underWay = found.outcome === 'absent' && sweeps.tracks.changeDuring(path, moment.time, moment.time);
  const guessed: Guess =
    underWay && underWay.cause.tool ? { ...found, outcome: 'unknown' } : withRedactionsMended(inquiry, path, found);
  const proof = certify(inquiry, path, guessed);
  const withheld = proof ? undefined : reasonToWithhold(inquiry, path, guessed);
  const isFolder = guessed.outcome === 'unknown' && line.places.isFolder(path);
  if (!proof && (isFolder || (guessed.outcome === 'absent' && !withheld))) return undefined;
  const file = new JudgedFile(inquiry, path, guessed, proof);
  if (withheld) file.withhold(withheld);
  return file;
}

/** No folder can hold a file and a folder of one name, and a workspace holds no link that leads out of it. */
function settleShapes(files: JudgedFile[], all: ReplayedFile[], places: Places): void {
  const { root } = places;
  for (const file of files.filter(({ entry, path }) => entry && places.isFolder(path))) {
    const filled = all.some(({ entry, path }) => entry && path.startsWith(`${file.path}/`));
    if (filled) file.withhold('It was a file at one time and a folder at another.');
  }
  const links = new Map<string, FolderEntry>();
  for (const file of files) {
    if (file.entry?.kind !== 'link') continue;
    const inside = relativeToRoot(root, file.entry.target);
    if (inside !== undefined)
      file.entry = { kind: 'link', target: posix.relative(`/${parentOf(file.path)}`, `/${inside}`) || '.' };
    links.set(file.path, file.entry);
  }
  for (const file of files) {
    if (file.entry?.kind === 'link' && followLinks(links, file.path) === undefined) {
      file.withhold(`It is a link to ${file.entry.target}, which lies outside the project.`);
    }
  }
}

/** A file that is proved untouched since one cut is so since every later one, and need not be judged again. */
export interface Subject {
  path: string;
  proved?: { from: number; file: ReplayedFile };
}

/** Whether no evidence could make a later cut say anything else of the file. */
function isBeyondChange({ line, sweeps }: Inquiry, path: string): boolean {
  const listedAlike = line.listings.length === 1 || (line.snapshots.size === 0 && line.history?.trees.isConstant(path));
  const bySnapshot = sweeps.tracks.stepsOf(path).some((step) => step.kind !== 'see' || step.snapshot);
  return listedAlike === true && !bySnapshot && !line.places.isFolder(path) && line.today?.copy.takenAt === undefined;
}

/** `subjects` are in the order of their paths. */
export function judge(inquiry: Inquiry, subjects: Subject[]): Pick<Workspace, 'files' | 'emptyFolders' | 'leftOut'> {
  const { line, sweeps, moment } = inquiry;
  const provedFile = ({ proved }: Subject): ReplayedFile | undefined =>
    proved && proved.from <= moment.request ? proved.file : undefined;
  const guesses = new Map<string, Guess>();
  for (const subject of subjects) if (!provedFile(subject)) guesses.set(subject.path, guess(inquiry, subject.path));
  undoRenames(inquiry, guesses);

  const files: ReplayedFile[] = [];
  const judged: JudgedFile[] = [];
  for (const subject of subjects) {
    const known = provedFile(subject);
    const file = known ?? judgeFile(inquiry, subject.path, guesses.get(subject.path) as Guess);
    if (file) files.push(file);
    if (known || !file) continue;
    judged.push(file as JudgedFile);
    if (file.proof === 'untouched-since' && isBeyondChange(inquiry, subject.path))
      subject.proved = { from: moment.request, file };
  }
  settleShapes(judged, files, line.places);
  return {
    files,
    emptyFolders: emptyFoldersAt(line, sweeps, moment, files),
    leftOut: line.today?.copy.leftOut.filter((path) => nameOf(path) !== '.git') ?? [],
  };
}
