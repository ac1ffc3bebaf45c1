// A folder held in memory, whose files are read lazily. It may come from disk, the library or replay.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { badInput } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { comparePaths, foldersAbove, isWorkspacePath, parentPath } from '../../lib/paths';
import type { FileChange } from './shared/views';

export interface Content {
  readonly size: number;
  read(): Buffer;
  /** Its git object id, if it is in the library. */
  readonly oid?: string;
  /** Its SHA-256, if it is a large file that the library knows only by that. */
  readonly sha256?: string;
  /** The file on disk that holds it. Throws if that has changed since it was recorded. */
  locate?(): string;
}

export type FolderEntry = { kind: 'file'; content: Content; executable: boolean } | { kind: 'link'; target: string };

export interface Folder {
  entries: Map<string, FolderEntry>;
  emptyFolders: string[];
  /** Dependency and cache folders and `.git`, which are listed but not entered. */
  leftOut: string[];
  /** What could not be listed or read on disk. */
  unreadable?: string[];
  /** What is in its `.git`, if it is a repository. */
  git?: Folder;
  /** Where it lies on disk, if it does. */
  root?: string;
  /** Credential files of a delivery that differ from the task's only in values which cannot be compared. */
  undecided?: string[];
  /** When its files and folders were last written, where that is known. */
  times?: Map<string, { mtime: number }>;
}

export function toFolder(entries: Iterable<readonly [string, FolderEntry]> = []): Folder {
  return { entries: new Map(entries), emptyFolders: [], leftOut: [] };
}

/** Refuses a folder that no disk or git tree could hold as it is. */
export function validatePaths({ entries, emptyFolders }: Folder): void {
  const names = [...entries.keys(), ...emptyFolders];
  const unsafe = names.find((name) => !isWorkspacePath(name));
  if (unsafe !== undefined) throw badInput(`${unsafe} is not a path inside the folder.`);
  const folders = [...emptyFolders, ...[...new Set(names.map(parentPath))].flatMap((at) => [at, ...foldersAbove(at)])];
  const both = folders.find((name) => entries.has(name));
  if (both !== undefined) throw badInput(`${both} is both a folder and a file or link.`);
}

export function toContent(data: Uint8Array | string): Content {
  const bytes = typeof data === 'string' ? Buffer.from(data) : Buffer.from(data.buffer, data.byteOffset, data.length);
  return { size: bytes.length, read: () => bytes };
}

export function toFileEntry(data: Uint8Array | string): FolderEntry {
  return { kind: 'file', content: toContent(data), executable: false };
}

export function isLarge(content: Content): boolean {
  return content.size > LIMITS.storedFileBytes;
}

/** The bytes of a file, a megabyte at a time. */
export function* readBlocks(file: string): Generator<Buffer> {
  const descriptor = fs.openSync(file, 'r');
  try {
    for (;;) {
      const block = Buffer.allocUnsafe(1 << 20);
      const length = fs.readSync(descriptor, block);
      if (length === 0) return;
      yield block.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Its bytes, which come in parts if it is too large to hold in memory. */
export function readContentBlocks(content: Content): Iterable<Buffer> {
  return content.locate && isLarge(content) ? readBlocks(content.locate()) : [content.read()];
}

export function sha256Hex(blocks: Iterable<Uint8Array | string>): string {
  const hash = createHash('sha256');
  for (const block of blocks) hash.update(block);
  return hash.digest('hex');
}

export function hashContent(content: Content): string {
  return content.sha256 ?? sha256Hex(readContentBlocks(content));
}

export const blobHeader = (bytes: Buffer): Buffer => Buffer.from(`blob ${bytes.length}\0`);

export const hashBlobBytes = (bytes: Buffer): string =>
  createHash('sha1').update(blobHeader(bytes)).update(bytes).digest('hex');

const blobIds = new WeakMap<Content, string>();

/** Its git object id, whether or not it is in the library. */
export function hashBlob(content: Content): string {
  if (content.oid) return content.oid;
  const id = blobIds.get(content) ?? hashBlobBytes(content.read());
  blobIds.set(content, id);
  return id;
}

export function isSameContent(a: Content, b: Content): boolean {
  if (a === b) return true;
  // Ids come first, since the library has to open a file to know its size.
  if ((a.oid ?? b.oid) && [a, b].every((one) => one.oid ?? !isLarge(one))) return hashBlob(a) === hashBlob(b);
  if (a.size !== b.size) return false;
  return isLarge(a) ? hashContent(a) === hashContent(b) : a.read().equals(b.read());
}

/** Compares bytes and link targets. The executable bit does not count: copying a folder often loses it. */
export function isSameEntry(a: FolderEntry | undefined, b: FolderEntry | undefined): boolean {
  if (a?.kind === 'file' && b?.kind === 'file') return isSameContent(a.content, b.content);
  if (a?.kind === 'link' && b?.kind === 'link') return a.target === b.target;
  return a === b;
}

export function changeKind(before: unknown, after: unknown): FileChange['change'] {
  if (!before) return 'added';
  return after ? 'changed' : 'removed';
}

export function diffFolders(before: Folder, after: Folder, among?: Iterable<string>): FileChange[] {
  const paths = [...new Set(among ?? [...before.entries.keys(), ...after.entries.keys()])].sort(comparePaths);
  return paths.flatMap((path): FileChange[] => {
    const was = before.entries.get(path);
    const is = after.entries.get(path);
    return isSameEntry(was, is) ? [] : [{ path, change: changeKind(was, is) }];
  });
}

/** Where a path leads once its links are followed, or undefined if that is outside the folder or a loop. */
export function followLinks(entries: ReadonlyMap<string, FolderEntry>, path: string): string | undefined {
  const ahead = path.split('/');
  let reached = '';
  for (let links = 0, name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (reached === '') return undefined;
      reached = parentPath(reached);
      continue;
    }
    const next = reached === '' ? name : `${reached}/${name}`;
    const entry = entries.get(next);
    if (entry?.kind !== 'link') reached = next;
    else if (++links > 40 || /^([/\\]|[a-z]:)/i.test(entry.target)) return undefined;
    else ahead.unshift(...entry.target.split(/[\\/]/));
  }
  return reached;
}

/** Returns the new and changed files. Unchanged ones are given the workspace's content, which is stored already. */
export function listNewFiles(delivery: Folder, workspace: Folder | undefined): [string, Content][] {
  return [...delivery.entries].flatMap(([name, entry]): [string, Content][] => {
    if (entry.kind !== 'file') return [];
    const own = workspace?.entries.get(name);
    if (own?.kind !== 'file' || !isSameEntry(own, entry)) return [[name, entry.content]];
    delivery.entries.set(name, { ...entry, content: own.content });
    return [];
  });
}
