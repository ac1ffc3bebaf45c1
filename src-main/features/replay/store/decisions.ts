// The author's overrides for a cut: its base commit, a file's content, or a file to leave out.
import { badInput, CutpointError, notFound } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { comparePaths, foldersAbove, isWorkspacePath } from '../../../lib/paths';
import { formatBytes } from '../../../lib/words';
import { type FolderEntry, isLarge } from '../../../platform/folders/folder';
import type { Library } from '../../../platform/library/library';
import type { ReplayedFile, ReplayedWorkspace } from '../workspace';

export interface FileDecision {
  path: string;
  /** Absent to drop the file. */
  supplied?: FolderEntry & { kind: 'file' };
  /** Where the bytes came from, or why the file goes. */
  note: string;
}

export interface CutKey {
  session: string;
  request: number;
}

/** Throws if the decision does not fit the workspace, whose files are `paths`. */
export function checkDecision({ path, supplied }: FileDecision, paths: string[]): void {
  if (!isWorkspacePath(path)) throw badInput(`${path} is not a path inside the workspace.`);
  if (!supplied) {
    if (!paths.includes(path)) throw notFound(`The workspace has no file ${path} to drop.`);
    return;
  }
  if (isLarge(supplied.content)) {
    throw new CutpointError('too-large', `A supplied file can be ${formatBytes(LIMITS.storedFileBytes)} at most.`);
  }
  const above = foldersAbove(path);
  const clash = paths.find((other) => above.includes(other) || other.startsWith(`${path}/`));
  if (clash) throw badInput(`${path} cannot be a file while the workspace holds ${clash}.`);
}

export function describeDecision({ supplied, note }: FileDecision): string {
  return `The author ${supplied ? 'supplied' : 'dropped'} this file${note ? `: ${note}` : ''}.`;
}

export function withFileDecisions(workspace: ReplayedWorkspace, decisions: FileDecision[]): ReplayedWorkspace {
  if (decisions.length === 0) return workspace;
  const files = new Map(workspace.files.map((file) => [file.path, file]));
  for (const decision of decisions) {
    const { path, supplied } = decision;
    const replayed = files.get(path);
    const decided: ReplayedFile = {
      path,
      // Only a proof makes a file verified.
      certainty: supplied ? 'inferred' : 'unknown',
      decision: supplied ? 'supplied' : 'dropped',
      doubtful: false,
      needed: supplied ? undefined : replayed?.needed,
      entry: supplied,
      writtenIn: replayed?.writtenIn,
      evidence: () => `${describeDecision(decision)}${replayed ? ` Replay had found: ${replayed.evidence()}` : ''}`,
      candidates: () => replayed?.candidates() ?? [],
    };
    files.set(path, decided);
  }
  return { ...workspace, files: [...files.values()].sort((a, b) => comparePaths(a.path, b.path)) };
}

export function saveDecision({ db, objects }: Library, cut: CutKey, { path, supplied, note }: FileDecision): void {
  const object = supplied ? objects.writeBlob(supplied.content) : null;
  const size = supplied?.content.size ?? null;
  const executable = Number(supplied?.executable ?? false);
  const insert = db.prepare('INSERT OR REPLACE INTO cut_decisions VALUES (?, ?, ?, ?, ?, ?, ?)');
  insert.run(cut.session, cut.request, path, object, size, executable, note);
}

export function clearDecision({ db }: Library, { session, request }: CutKey, path: string): void {
  const remove = db.prepare('DELETE FROM cut_decisions WHERE session = ? AND request = ? AND path = ?');
  if (remove.run(session, request, path).changes === 0) {
    throw notFound(`Nothing was decided about ${path} at request ${request}.`);
  }
}

interface DecisionRow {
  path: string;
  object: string | null;
  size: number;
  executable: number;
  note: string;
}

export function loadDecisions({ db, objects }: Library, { session, request }: CutKey): FileDecision[] {
  return db
    .prepare<[string, number], DecisionRow>('SELECT * FROM cut_decisions WHERE session = ? AND request = ?')
    .all(session, request)
    .map(({ path, object, size, executable, note }) => ({
      path,
      note,
      supplied:
        object === null
          ? undefined
          : { kind: 'file', content: objects.content(object, size), executable: executable === 1 },
    }));
}

/** Without a commit, it removes the override, so that replay chooses again. */
export function saveBase({ db }: Library, { session, request }: CutKey, commit: string | undefined): void {
  if (commit === undefined) db.prepare('DELETE FROM cut_bases WHERE session = ? AND request = ?').run(session, request);
  else db.prepare('INSERT OR REPLACE INTO cut_bases VALUES (?, ?, ?)').run(session, request, commit);
}

export function loadBase({ db }: Library, { session, request }: CutKey): string | undefined {
  const query = 'SELECT commit_id FROM cut_bases WHERE session = ? AND request = ?';
  return db.prepare<[string, number], string>(query).pluck().get(session, request);
}
