// Turns a stored snapshot back into the folder at its cut.
import fs from 'node:fs';
import path from 'node:path';
import { notFound } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { getOrCompute } from '../../../lib/maps';
import { tryStat } from '../../../lib/node/disk';
import { parentPath } from '../../../lib/paths';
import { type Content, readBlocks, sha256Hex, toFolder } from '../../../platform/folders/folder';
import { type ListingRow, readListing } from '../store/listing';
import { type SnapshotStore, unlessSystemError } from '../store/snapshot-store';
import { formatStamp } from '../store/stamps';
import { ROUNDING_MS, type SnapshotMatch } from './match-requests';
import type { RecordedFolder } from './recorded-cut';

/** Hashes of large files by path and stamp, so that moving from cut to cut reads each only once. */
const largeHashes = new Map<string, string>();

function findLargeFile(file: string, [, , hash, size, , stamp]: ListingRow & { 1: 'large' }): Content | undefined {
  return unlessSystemError(() => {
    const stat = tryStat(file);
    if (!stat?.isFile() || stat.size !== size) return undefined;
    if (formatStamp(stat) !== stamp) {
      if (hash === null) return undefined;
      const key = `${file}\n${formatStamp(stat)}`;
      if (getOrCompute(largeHashes, key, () => sha256Hex(readBlocks(file))) !== hash) return undefined;
    }
    fs.accessSync(file, fs.constants.R_OK);
    const locate = (): string => {
      const now = tryStat(file);
      if (now && formatStamp(now) === formatStamp(stat)) return file;
      throw notFound(`${file} has changed or gone since Cutpoint checked it. Try again.`);
    };
    return { size, sha256: hash ?? undefined, locate, read: () => fs.readFileSync(locate()) };
  });
}

/** The paths that changed between the cut and the moment when the hook reached them. */
function readChangedPaths(store: SnapshotStore, { snapshot, sent }: SnapshotMatch): Set<string> | undefined {
  if (snapshot.newest < sent + ROUNDING_MS) return new Set();
  const recent = store.getJson(snapshot.recent);
  if (!Array.isArray(recent) || !recent.every(Array.isArray)) return undefined;
  return new Set((recent as [string, number][]).filter(([, at]) => at >= sent + ROUNDING_MS).map(([name]) => name));
}

export function loadSnapshot(store: SnapshotStore, match: SnapshotMatch, project?: string): RecordedFolder | undefined {
  const { mark, snapshot, within } = match;
  const changed = readChangedPaths(store, match);
  if (!changed) return undefined;
  const folder: RecordedFolder = { ...toFolder(), lost: [] };
  const inSnapshot = (relative: string): string => [within, relative].filter(Boolean).join('/');
  /** Renaming a folder leaves the times of its files alone, but changes its own and its parent's. */
  const mayHaveMoved = (name: string): boolean => changed.has(`${name}/`) && changed.has(`${parentPath(name)}/`);

  const findContent = (relative: string, row: ListingRow & { 1: 'file' | 'large' }): Content | undefined => {
    if (row[1] === 'file')
      return store.has(row[2], row[3]) ? { size: row[3], read: () => store.get(row[2]) } : undefined;
    const inProject = project ? findLargeFile(path.join(project, relative), row) : undefined;
    return inProject ?? findLargeFile(path.join(mark.root, within, relative), row);
  };

  let rowsRead = 0;
  const enter = (hash: string, at: string, depth: number, moved: boolean): boolean => {
    const rows = readListing(store, hash);
    if (!rows || depth > LIMITS.nesting || (rowsRead += rows.length) > 2 * LIMITS.workspaceFiles) return false;
    if (rows.length === 0 && at !== '' && !moved) folder.emptyFolders.push(at);
    for (const row of rows) {
      const relative = at === '' ? row[0] : `${at}/${row[0]}`;
      if (row[1] === 'folder') {
        if (!enter(row[2], relative, depth + 1, moved || mayHaveMoved(inSnapshot(relative)))) return false;
      } else if (row[1] === 'left-out') folder.leftOut.push(relative);
      else if (moved || (changed.size > 0 && changed.has(inSnapshot(relative)))) folder.lost.push(relative);
      else if (row[1] === 'link') folder.entries.set(relative, { kind: 'link', target: row[2] });
      else if (row[1] === 'file' || row[1] === 'large') {
        const content = findContent(relative, row);
        if (content) folder.entries.set(relative, { kind: 'file', content, executable: row[4] === true });
        else folder.lost.push(relative);
      } else folder.lost.push(relative);
    }
    return true;
  };

  let top = snapshot.tree;
  let reached = '';
  for (const name of within.split('/').filter(Boolean)) {
    const row = readListing(store, top)?.find(([listed]) => listed === name);
    reached = reached === '' ? name : `${reached}/${name}`;
    if (row?.[1] !== 'folder' || mayHaveMoved(reached)) return undefined;
    top = row[2];
  }
  return enter(top, '', 0, false) ? folder : undefined;
}
