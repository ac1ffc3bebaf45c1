// A snapshot is one listing for each folder, stored by its hash, so snapshots share every folder that did not change.
import { isWorkspacePath } from '../../../lib/paths';
import { isSha256, type SnapshotStore } from './snapshot-store';

export type ListingRow =
  | [name: string, kind: 'file', hash: string, size: number, executable: boolean]
  /** Not copied. `hash` is null if there was no time to read it, and `stamp` if its times were too recent to trust. */
  | [name: string, kind: 'large', hash: string | null, size: number, executable: boolean, stamp: string | null]
  | [name: string, kind: 'folder', listing: string]
  | [name: string, kind: 'link', target: string]
  | [name: string, kind: 'left-out' | 'lost'];

function isListingRow(row: unknown): row is ListingRow {
  if (!Array.isArray(row)) return false;
  const [name, kind, value, size] = row as unknown[];
  if (typeof name !== 'string' || name.includes('/')) return false;
  if (kind === 'left-out') return true;
  if (!isWorkspacePath(name)) return false;
  if (kind === 'file') return isSha256(value) && Number.isSafeInteger(size);
  if (kind === 'large') return (value === null || isSha256(value)) && Number.isSafeInteger(size);
  if (kind === 'link') return typeof value === 'string';
  return kind === 'folder' ? isSha256(value) : kind === 'lost';
}

/** Undefined if it is gone or damaged. A listing may have come from another machine, so its names are checked. */
export function readListing(store: SnapshotStore, hash: string): ListingRow[] | undefined {
  const rows = store.getJson(hash);
  if (!Array.isArray(rows) || !rows.every(isListingRow)) return undefined;
  return new Set(rows.map(([name]) => name)).size === rows.length ? rows : undefined;
}

/** The objects that a set of snapshots refers to: the mark phase of garbage collection. */
export class ReachableObjects {
  readonly objects = new Set<string>();
  /** Separate from `objects`, since a project's file may have the same bytes as a listing. */
  private readonly visited = new Set<string>();

  constructor(private readonly store: SnapshotStore) {}

  add({ tree, recent }: { tree: string; recent: string }): void {
    this.objects.add(recent);
    this.addListing(tree);
  }

  addListing(tree: string): void {
    const pending = [tree];
    for (let hash; (hash = pending.pop());) {
      if (this.visited.has(hash)) continue;
      this.objects.add(hash);
      const rows = readListing(this.store, hash);
      if (rows) this.visited.add(hash);
      for (const row of rows ?? []) {
        if (row[1] === 'folder') pending.push(row[2]);
        else if (row[1] === 'file') this.objects.add(row[2]);
      }
    }
  }
}
