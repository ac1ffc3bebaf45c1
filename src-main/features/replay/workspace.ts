// Replay's result for one moment. Explanations and content are computed lazily, since most are never asked for.
import type { Folder, FolderEntry } from '../../platform/folders/folder';
import type { ResolvedBase, WorkspaceFile } from './shared/workspace';

export interface FileCandidate {
  /** Where these bytes come from, in plain words. */
  label: string;
  entry: FolderEntry;
}

export interface ReplayedFile extends Omit<WorkspaceFile, 'evidence'> {
  doubtful: boolean;
  /** Absent if the file is unknown or dropped. */
  entry?: FolderEntry;
  evidence(): string;
  /** The versions that an author may choose from. */
  candidates(): FileCandidate[];
}

export interface ReplayedWorkspace {
  /** In the order of their paths. */
  files: ReplayedFile[];
  emptyFolders: string[];
  leftOut: string[];
  /** Absent if no commit is known to have been checked out. */
  base?: ResolvedBase;
  warnings: string[];
}

export function toWorkspaceFile(file: ReplayedFile): WorkspaceFile {
  const { path, certainty, doubtful, proof, writtenIn, changedLater, needed, conflict, decision } = file;
  const evidence = file.evidence();
  return { path, certainty, doubtful, proof, evidence, writtenIn, changedLater, needed, conflict, decision };
}

export function workspaceFiles({ files, emptyFolders, leftOut }: ReplayedWorkspace): Folder {
  const entries = new Map<string, FolderEntry>();
  for (const { path, entry } of files) if (entry) entries.set(path, entry);
  return { entries, emptyFolders, leftOut };
}

export function findReplayedFile({ files }: ReplayedWorkspace, path: string): ReplayedFile | undefined {
  return files.find((file) => file.path === path);
}
