// Stores the files that were produced by rerunning logged commands, and applies them to a workspace.
import { comparePaths } from '../../../lib/paths';
import { oneLine } from '../../../lib/words';
import { type FolderEntry, isSameEntry } from '../../../platform/folders/folder';
import { inTransaction, type Library } from '../../../platform/library/library';
import type { ReplayedWorkspace } from '../workspace';
import type { CutKey } from './decisions';

export interface RerunFile {
  path: string;
  /** Absent if the command removed the file. */
  entry?: FolderEntry & { kind: 'file' };
  command: string;
}

/** A verified file is never replaced, since a rerun may get another clock, seed or library than the first run did. */
export function withRerunFiles(workspace: ReplayedWorkspace, rerunFiles: RerunFile[]): ReplayedWorkspace {
  if (rerunFiles.length === 0) return workspace;
  const files = new Map(workspace.files.map((file) => [file.path, file]));
  for (const { path, entry, command } of rerunFiles) {
    const replayed = files.get(path);
    if (replayed?.certainty === 'verified' || (entry && isSameEntry(replayed?.entry, entry))) continue;
    const label = `Made by running \`${oneLine(command)}\` again`;
    if (!entry) files.delete(path);
    else {
      files.set(path, {
        ...replayed,
        path,
        entry,
        certainty: 'inferred',
        doubtful: false,
        needed: undefined,
        evidence: () => `${label}, in the sandbox. The first run may have given other bytes.`,
        candidates: () => [{ label, entry }, ...(replayed?.candidates() ?? [])],
      });
    }
  }
  return { ...workspace, files: [...files.values()].sort((a, b) => comparePaths(a.path, b.path)) };
}

export function saveRerunFiles(library: Library, { session, request }: CutKey, rerunFiles: RerunFile[]): void {
  const { db, objects } = library;
  const rows = rerunFiles.map(({ path, entry, command }) => {
    return [path, entry ? objects.writeBlob(entry.content) : null, Number(entry?.executable ?? false), command];
  });
  inTransaction(library, () => {
    db.prepare('DELETE FROM remade_files WHERE session = ? AND request = ?').run(session, request);
    for (const row of rows)
      db.prepare('INSERT INTO remade_files VALUES (?, ?, ?, ?, ?, ?)').run(session, request, ...row);
  });
}

export function loadRerunFiles({ db, objects }: Library, { session, request }: CutKey): RerunFile[] {
  type Row = { path: string; object: string | null; executable: number; command: string };
  return db
    .prepare<[string, number], Row>('SELECT * FROM remade_files WHERE session = ? AND request = ?')
    .all(session, request)
    .map(({ path, object, executable, command }) => ({
      path,
      command,
      entry:
        object === null ? undefined : { kind: 'file', content: objects.content(object), executable: executable === 1 },
    }));
}
