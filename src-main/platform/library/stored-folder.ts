// A stored folder is a git tree, plus a manifest for what a tree cannot hold.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import type { TreeEntry } from 'isomorphic-git';
import { CutpointError } from '../../model/errors';
import { foldersAbove, nameOf, parentOf } from '../../model/paths';
import { statOf } from '../disk';
import {
  blocksOf,
  checkNames,
  type Content,
  contentOf,
  type Folder,
  folderOf,
  hashContent,
  isLarge,
  sha256Of,
} from '../folder';
import type { ObjectStore } from './objects';

const MODES = { file: '100644', executable: '100755', link: '120000', folder: '040000' } as const;

interface LargeFile {
  path: string;
  size: number;
  sha256: string;
  executable: boolean;
  /** Where it lay when it was recorded. */
  source: string;
}

export interface StoredFolder {
  tree: string;
  emptyFolders: string[];
  leftOut: string[];
  large: LargeFile[];
  git?: StoredFolder;
}

const largeSources = new WeakMap<Content, string>();

/** A caller that waits for anything before it writes the row has to do both in `holds.during`. */
export function storeFolder(objects: ObjectStore, folder: Folder): Promise<StoredFolder> {
  return objects.holds.during(() => writeFolder(objects, folder));
}

async function writeFolder(objects: ObjectStore, folder: Folder): Promise<StoredFolder> {
  checkNames(folder);
  const large: LargeFile[] = [];
  const trees = new Map<string, TreeEntry[]>([['', []]]);
  const add = (path: string, entry: Omit<TreeEntry, 'path'>): void => {
    for (const above of foldersAbove(path)) if (!trees.has(above)) trees.set(above, []);
    trees.get(parentOf(path))?.push({ ...entry, path: nameOf(path) });
  };

  let done = 0;
  for (const [path, entry] of folder.entries) {
    if (++done % 200 === 0) await pause();
    if (entry.kind === 'link') {
      add(path, { type: 'blob', mode: MODES.link, oid: objects.writeBlob(contentOf(entry.target)) });
      continue;
    }
    const { content, executable } = entry;
    if (!content.oid && isLarge(content) && content.locate) {
      const source = largeSources.get(content) ?? content.locate();
      large.push({ path, size: content.size, sha256: hashContent(content), executable, source });
    } else
      add(path, { type: 'blob', mode: executable ? MODES.executable : MODES.file, oid: objects.writeBlob(content) });
  }

  let tree = '';
  for (const [path, entries] of [...trees].sort(([a], [b]) => b.length - a.length)) {
    tree = await objects.writeTree(entries);
    if (path !== '') add(path, { type: 'tree', mode: MODES.folder, oid: tree });
  }
  const git = folder.git && (await writeFolder(objects, folder.git));
  return { tree, emptyFolders: folder.emptyFolders, leftOut: folder.leftOut, large, git };
}

export async function loadFolder(objects: ObjectStore, stored: StoredFolder): Promise<Folder> {
  const folder: Folder = { ...folderOf(), emptyFolders: stored.emptyFolders, leftOut: stored.leftOut };
  const enter = async (tree: string, prefix: string): Promise<void> => {
    for (const { path, mode, oid, type } of objects.readTree(tree)) {
      if (folder.entries.size % 2000 === 1999) await pause();
      if (type === 'tree') await enter(oid, `${prefix}${path}/`);
      else if (mode === MODES.link)
        folder.entries.set(prefix + path, { kind: 'link', target: objects.readBlob(oid).toString() });
      else
        folder.entries.set(prefix + path, {
          kind: 'file',
          content: objects.content(oid),
          executable: mode === MODES.executable,
        });
    }
  };
  await enter(stored.tree, '');
  if (stored.git) folder.git = await loadFolder(objects, stored.git);
  for (const file of stored.large) {
    folder.entries.set(file.path, {
      kind: 'file',
      content: largeContent({ ...file, source: largeSource(objects, file) }),
      executable: file.executable,
    });
  }
  return folder;
}

/** One that the library keeps itself has moved with it, if the library was moved or restored. */
export function largeSource({ gitdir }: ObjectStore, { sha256, source }: LargeFile): string {
  const own = join(dirname(gitdir), 'large', sha256);
  return statOf(own) ? own : source;
}

function largeContent({ path, size, sha256, source }: LargeFile): Content {
  let checkedAt: number | undefined;
  const locate = (): string => {
    const stat = statOf(source);
    if (stat?.size === size && (stat.ctimeMs === checkedAt || sha256Of(blocksOf(source)) === sha256)) {
      checkedAt = stat.ctimeMs;
      return source;
    }
    throw new CutpointError(
      'not-found',
      `${path} is too large for the library, and ${source} no longer holds its bytes. Put it back, or drop the file.`,
    );
  };
  const content = { size, sha256, locate, read: () => fs.readFileSync(locate()) };
  largeSources.set(content, source);
  return content;
}
