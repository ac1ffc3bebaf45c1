// Turns a list of paths into a tree, and the tree into the rows that are on screen.
import { baseName, comparePaths, parentPath } from '../../../src-main/lib/paths';

interface Folder<File> {
  path: string;
  folders: Folder<File>[];
  files: File[];
  /** Of all the files below it, at any depth. */
  total: number;
  flagged: number;
}

export type TreeRow<File> = { path: string; name: string; depth: number } & (
  { kind: 'file'; file: File } | { kind: 'folder'; open: boolean; total: number; flagged: number }
);

export function buildTree<File extends { path: string }>(
  files: readonly File[],
  isFlagged?: (file: File) => boolean,
): Folder<File> {
  const folders = new Map<string, Folder<File>>();
  function folderAt(path: string): Folder<File> {
    let folder = folders.get(path);
    if (!folder) {
      folders.set(path, (folder = { path, folders: [], files: [], total: 0, flagged: 0 }));
      if (path !== '') folderAt(parentPath(path)).folders.push(folder);
    }
    return folder;
  }
  function sum(folder: Folder<File>): void {
    folder.total = folder.files.length;
    folder.flagged = isFlagged ? folder.files.filter(isFlagged).length : 0;
    for (const child of folder.folders) {
      sum(child);
      folder.total += child.total;
      folder.flagged += child.flagged;
    }
  }
  for (const file of files) folderAt(parentPath(file.path)).files.push(file);
  sum(folderAt(''));
  return folderAt('');
}

/** The rows on screen, folders first. Closed folders cost nothing, not even sorting. */
export function listVisibleRows<File extends { path: string }>(
  root: Folder<File>,
  isOpen: (folder: { path: string; total: number }) => boolean,
): TreeRow<File>[] {
  const rows: TreeRow<File>[] = [];
  const byPath = (a: { path: string }, b: { path: string }): number => comparePaths(a.path, b.path);
  function visit(folder: Folder<File>, depth: number): void {
    for (const child of folder.folders.toSorted(byPath)) {
      const { path, total, flagged } = child;
      const open = isOpen(child);
      rows.push({ kind: 'folder', path, name: baseName(path), depth, open, total, flagged });
      if (open) visit(child, depth + 1);
    }
    for (const file of folder.files.toSorted(byPath)) {
      rows.push({ kind: 'file', path: file.path, name: baseName(file.path), depth, file });
    }
  }
  visit(root, 0);
  return rows;
}
