// What the hook last saw of a project, so that it reads only the files whose `stat` has changed.
import { readPruneEpoch } from './locks';
import { hashBytes, isSha256, readIfExists, type SnapshotStore } from './snapshot-store';

const RECHECK_EVERY_MS = 3_600_000;

/** Plain strings, which are quick to load. */
export interface CachedFolder {
  /** The folder's own stamp, if it can be trusted to change whenever its names do. */
  own?: string;
  /** Its names, joined by slashes. */
  names: string;
  /** A stamp for each name, as base 64. None for one that must be looked at again. */
  stamps: string;
  /** The listing hashes of its sub-folders. */
  below: string;
  listing: string;
  /** The `StatCache.proof` under which its objects were last seen to exist. */
  proof: string;
}

export function encodeStamps(stamps: Float64Array): string {
  return Buffer.from(stamps.buffer, stamps.byteOffset, stamps.byteLength).toString('base64');
}

export function decodeStamps(text: string): Float64Array {
  const { buffer, byteOffset, length } = Buffer.from(text, 'base64');
  // Node starts every buffer of its pool on a multiple of eight.
  return new Float64Array(buffer, byteOffset, length >> 3);
}

export const statCacheFile = (store: SnapshotStore, root: string): string =>
  store.resolve('caches', hashBytes(root).slice(0, 32));

/** A cache that cannot be read is an empty one. */
export function readStatCache(file: string): Map<string, CachedFolder> {
  const text = readIfExists(file)?.toString() ?? '[]';
  try {
    const folders = JSON.parse(text) as [string, CachedFolder][];
    const isValid = ({ names, stamps, listing }: CachedFolder): boolean =>
      typeof names === 'string' && typeof stamps === 'string' && isSha256(listing);
    return new Map(folders.filter(([, folder]) => isValid(folder)));
  } catch {
    return new Map();
  }
}

export class StatCache {
  /** Changes with every prune and every hour, so that an object lost in any other way is soon stored again. */
  readonly proof: string;
  private readonly file: string;
  private readonly before: Map<string, CachedFolder>;
  private readonly now = new Map<string, CachedFolder>();
  private changed = false;

  constructor(
    private readonly store: SnapshotStore,
    root: string,
  ) {
    this.file = statCacheFile(store, root);
    this.before = readStatCache(this.file);
    const top = this.before.get('');
    if (top && !readIfExists(store.objectFile(top.listing))?.length) this.before.clear();
    this.proof = `${readPruneEpoch(store)} ${Math.floor(Date.now() / RECHECK_EVERY_MS)}`;
  }

  get(folder: string): CachedFolder | undefined {
    return this.before.get(folder);
  }

  set(folder: string, cached: CachedFolder): void {
    this.changed ||= cached !== this.before.get(folder);
    this.now.set(folder, cached);
  }

  /** After an unfinished walk, the folders that it did not reach keep their old entries. */
  save(finished: boolean): void {
    if (!this.changed) return;
    const folders = finished ? this.now : new Map([...this.before, ...this.now]);
    this.store.writeAtomic(this.file, JSON.stringify([...folders]));
  }
}
