// Supplying or dropping a file of a task that is already cut.
import { comparePaths, foldersAbove } from '../../lib/paths';
import { type Folder, isSameEntry, toFolder } from '../../platform/folders/folder';
import type { WorkspaceFile } from '../replay/shared/workspace';
import { checkDecision, describeDecision, type FileDecision } from '../replay/store/decisions';
import type { Task } from './task';

/** A name is a file or a folder, never both. */
export function canAddFile({ entries, emptyFolders }: Folder, path: string): boolean {
  const below = (other: string): boolean => other.startsWith(`${path}/`);
  return !(
    foldersAbove(path).some((folder) => entries.has(folder)) ||
    [...entries.keys()].some(below) ||
    emptyFolders.some((folder) => below(`${folder}/`))
  );
}

/** Supplies or drops a file in the workspace, and in each of the task's deliveries that had not changed it. */
export function decideTaskFile({ parts, provenance }: Task, decided: FileDecision): void {
  const { path, supplied, note } = decided;
  const workspace = (parts.workspace ??= toFolder());
  const listed = provenance.files.filter((file) => !file.decision).map((file) => file.path);
  checkDecision(decided, [...workspace.entries.keys(), ...listed, ...workspace.emptyFolders.map((name) => `${name}/`)]);

  const was = workspace.entries.get(path);
  for (const folder of [workspace, parts.original, parts.reference]) {
    if (!folder || !isSameEntry(folder.entries.get(path), was)) continue;
    if (!supplied) folder.entries.delete(path);
    else if (canAddFile(folder, path)) folder.entries.set(path, supplied);
  }

  const decision = supplied ? 'supplied' : 'dropped';
  const replayed = provenance.files.find((file) => file.path === path);
  const record: WorkspaceFile = {
    path,
    certainty: supplied ? 'inferred' : 'unknown',
    doubtful: false,
    evidence: describeDecision(decided),
    writtenIn: replayed?.writtenIn,
    needed: supplied ? undefined : replayed?.needed,
    decision,
  };
  provenance.files = [...provenance.files.filter((file) => file.path !== path), record];
  provenance.files.sort((a, b) => comparePaths(a.path, b.path));
  provenance.decisions.push({ path, decision, note });
}
