// A stored folder is a git tree, plus a manifest for what a tree cannot hold.
import { setImmediate as pause } from 'node:timers/promises';
import type { TreeEntry } from 'isomorphic-git';
import { baseName, foldersAbove, parentPath } from '../../lib/paths';
import { type Content, type Folder, isLarge, toContent, toFolder, validatePaths } from '../folders/folder';
import { type ChunkedFile, openChunkedFile, storeChunked } from './chunks';
import type { WriteBatch } from './flush';
import { isStoredLarge, type LargeFile, openLargeFile, storeLargeFile } from './large-files';
import type { ObjectStore } from './objects';

const MODES = { file: '100644', executable: '100755', link: '120000', folder: '040000' } as const;

/** A chunked file is put together in memory. */
const MAX_CHUNKED_BYTES = 1 << 30;

export interface StoredFolder {
  tree: string;
  emptyFolders: string[];
  leftOut: string[];
  large: LargeFile[];
  /** The packs of a `.git`. */
  chunked?: ChunkedFile[];
  git?: StoredFolder;
}

/** What is stored already stays as it is, so that the same content always gives the same record. */
const shouldChunk = (path: string, content: Content): boolean =>
  /^objects\/pack\/[^/]+\.pack$/.test(path) &&
  !content.oid &&
  !isStoredLarge(content) &&
  (content.size <= MAX_CHUNKED_BYTES || !content.locate);

/** A caller that awaits anything before it writes the row has to do both inside `GcLock.withShared`. */
export function storeFolder(objects: ObjectStore, folder: Folder): Promise<StoredFolder> {
  return objects.inBatch((batch) => writeFolder(objects, folder, batch));
}

async function writeFolder(objects: ObjectStore, folder: Folder, batch: WriteBatch): Promise<StoredFolder> {
  validatePaths(folder);
  const large: LargeFile[] = [];
  const chunked: ChunkedFile[] = [];
  const trees = new Map<string, TreeEntry[]>([['', []]]);
  const add = (path: string, entry: Omit<TreeEntry, 'path'>): void => {
    for (const above of foldersAbove(path)) if (!trees.has(above)) trees.set(above, []);
    trees.get(parentPath(path))?.push({ ...entry, path: baseName(path) });
  };

  let done = 0;
  for (const [path, entry] of folder.entries) {
    if (++done % 200 === 0) await pause();
    if (entry.kind === 'link') {
      add(path, { type: 'blob', mode: MODES.link, oid: objects.writeBlob(toContent(entry.target), batch) });
      continue;
    }
    const { content, executable } = entry;
    const mode = executable ? MODES.executable : MODES.file;
    const isTooLarge = !content.oid && isLarge(content) && content.locate !== undefined;
    if (!executable && shouldChunk(path, content)) chunked.push(await storeChunked(objects, path, content, batch));
    else if (isTooLarge) large.push(storeLargeFile(objects, { path, executable }, content, batch));
    else add(path, { type: 'blob', mode, oid: objects.writeBlob(content, batch) });
  }

  let tree = '';
  for (const [path, entries] of [...trees].sort(([a], [b]) => b.length - a.length)) {
    tree = await objects.writeTree(entries, batch);
    if (path !== '') add(path, { type: 'tree', mode: MODES.folder, oid: tree });
  }
  const git = folder.git && (await writeFolder(objects, folder.git, batch));
  const { emptyFolders, leftOut } = folder;
  return { tree, emptyFolders, leftOut, large, ...(chunked.length > 0 && { chunked }), git };
}

export async function loadFolder(objects: ObjectStore, stored: StoredFolder): Promise<Folder> {
  const folder: Folder = { ...toFolder(), emptyFolders: stored.emptyFolders, leftOut: stored.leftOut };
  const addFile = (path: string, content: Content, executable: boolean): void =>
    void folder.entries.set(path, { kind: 'file', content, executable });
  const enter = async (tree: string, prefix: string): Promise<void> => {
    for (const { path, mode, oid, type } of objects.readTree(tree)) {
      if (folder.entries.size % 2000 === 1999) await pause();
      if (type === 'tree') await enter(oid, `${prefix}${path}/`);
      else if (mode === MODES.link)
        folder.entries.set(prefix + path, { kind: 'link', target: objects.readBlob(oid).toString() });
      else addFile(prefix + path, objects.content(oid), mode === MODES.executable);
    }
  };
  await enter(stored.tree, '');
  if (stored.git) folder.git = await loadFolder(objects, stored.git);
  for (const file of stored.large) addFile(file.path, openLargeFile(objects, file), file.executable);
  for (const file of stored.chunked ?? []) addFile(file.path, openChunkedFile(objects, file), false);
  return folder;
}
