// Supplying or dropping a file of a task that is already cut.
import { mergeText } from '../../lib/merge';
import { comparePaths, foldersAbove } from '../../lib/paths';
import {
  type Folder,
  type FolderEntry,
  isLarge,
  isSameEntry,
  toContent,
  toFolder,
} from '../../platform/folders/folder';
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

/** Latin-1 gives every byte back as it was, whatever the file's encoding. */
function readLines(entry: FolderEntry | undefined): string | undefined {
  const bytes = entry?.kind === 'file' && !isLarge(entry.content) ? entry.content.read() : undefined;
  return bytes?.includes(0) ? undefined : bytes?.toString('latin1');
}

/**
 * A delivered file with the author's change from `was` to `repaired` made in it too, since the delivery would otherwise
 * seem to undo that change. Undefined if the two changes cannot be merged.
 */
export function carryRepair(
  was: FolderEntry,
  repaired: FolderEntry | undefined,
  delivered: FolderEntry,
): FolderEntry | undefined {
  if (isSameEntry(repaired, was) || isSameEntry(repaired, delivered)) return delivered;
  const [base, mine, theirs] = [was, repaired, delivered].map(readLines);
  if (base === undefined || mine === undefined || theirs === undefined || delivered.kind !== 'file') return undefined;
  const conflicts: unknown[] = [];
  const merged = mergeText('', { base, mine, theirs }, (conflict) => (conflicts.push(conflict), 'theirs'));
  return conflicts.length > 0 ? undefined : { ...delivered, content: toContent(Buffer.from(merged, 'latin1')) };
}

/** Supplies or drops a file in the workspace, and makes the same change in each of the task's deliveries. */
export function decideTaskFile({ parts, provenance }: Task, decided: FileDecision): void {
  const { path, supplied, note } = decided;
  const workspace = (parts.workspace ??= toFolder());
  const listed = provenance.files.filter((file) => !file.decision).map((file) => file.path);
  checkDecision(decided, [...workspace.entries.keys(), ...listed, ...workspace.emptyFolders.map((name) => `${name}/`)]);

  const was = workspace.entries.get(path);
  const replayed = provenance.files.find((file) => file.path === path);
  const replace = (folder: Folder): void => {
    if (!supplied) folder.entries.delete(path);
    else if (canAddFile(folder, path)) folder.entries.set(path, supplied);
  };
  replace(workspace);
  for (const name of ['original', 'reference'] as const) {
    const folder = parts[name];
    const record = provenance[name];
    if (!folder) continue;
    const delivered = folder.entries.get(path);
    // Where only the file at the cut was in doubt, the delivered one was not derived from it.
    const standsAlone = replayed?.doubtful && !record?.doubtful.includes(path);
    if (isSameEntry(delivered, was)) replace(folder);
    else if (was && delivered && !standsAlone && !record?.unrepaired?.includes(path)) {
      const merged = carryRepair(was, supplied, delivered);
      if (merged) folder.entries.set(path, merged);
      else if (record) (record.unrepaired ??= []).push(path);
    }
  }

  const decision = supplied ? 'supplied' : 'dropped';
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
