import path from 'node:path';
import { isWithin } from '../../lib/node/disk';
import { parentPath } from '../../lib/paths';
import type { FolderEntry } from '../../platform/folders/folder';

/** A link that names a file of its own folder by its absolute path becomes relative, so that it counts as inside. */
export function relativizeLink(root: string | undefined, name: string, entry: FolderEntry): FolderEntry {
  if (root === undefined || entry.kind !== 'link') return entry;
  if (!path.isAbsolute(entry.target) || !isWithin(root, entry.target)) return entry;
  return { kind: 'link', target: path.relative(path.join(root, parentPath(name)), entry.target) || '.' };
}
