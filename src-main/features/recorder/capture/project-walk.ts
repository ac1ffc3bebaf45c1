// Takes a snapshot of a project. It runs before every prompt, so an unchanged folder costs only its `stat` calls.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { isWorkspacePath } from '../../../lib/paths';
import { DEPENDENCY_MARKERS, isLeftOutName } from '../../../platform/folders/scan';
import { HOOK_TIMEOUT_MS } from '../agents/agents';
import { MAX_HOOK_GAP_MS } from '../cuts/match-requests';
import { type ListingRow, readListing } from '../store/listing';
import type { RecorderSnapshot } from '../store/marks';
import { type SnapshotStore, unlessSystemError } from '../store/snapshot-store';
import { areStampsCurrent, ctimeAt, formatStamp, setStamp, STAMP_LENGTH } from '../store/stamps';
import { type CachedFolder, decodeStamps, encodeStamps, StatCache } from '../store/stat-cache';
import { captureEntry } from './read-entry';

/** The coarsest step of a file system's clock. Two changes within one step can leave the same stamp. */
const CLOCK_STEP_MS = 2000;
/** Ext4, XFS, Btrfs, ZFS, tmpfs and overlays keep a folder's times exactly. Network and FUSE mounts may not. */
const EXACT_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0x01021994, 0x794c7630];
/** Most names are like this, and need no slower test to show that a workspace can hold them. */
const PLAIN_NAME = /^\w[\w.-]*$/;

/** What is known of a name before any file is read. Nothing, for a socket, pipe or device. */
type Probe = fs.Stats | ListingRow | undefined;

const isStat = (seen: Probe): seen is fs.Stats => seen !== undefined && !Array.isArray(seen);

interface Directory {
  /** The folder's relative path with a slash at its end, or '' for the root. */
  prefix: string;
  folder: string;
  names: string[];
  own?: string;
  /** The names came from the cache, not from the disk. */
  hasCachedNames?: boolean;
}

function probe(name: string, file: string): Probe {
  if (isLeftOutName(name) || !(PLAIN_NAME.test(name) || isWorkspacePath(name))) return [name, 'left-out'];
  const stat = unlessSystemError(() => fs.lstatSync(file));
  if (!stat) return [name, 'lost'];
  return stat.isFile() || stat.isDirectory() || stat.isSymbolicLink() ? stat : undefined;
}

export class ProjectWalk {
  private readonly cache: StatCache;
  private readonly library: fs.Stats;
  private readonly recent: [string, number][] = [];
  private readonly exactDevice?: number;
  private newest = 0;
  private files = 0;

  constructor(
    private readonly store: SnapshotStore,
    private readonly root: string,
    private readonly start: number,
    private readonly now: () => number = Date.now,
  ) {
    this.cache = new StatCache(store, root);
    this.library = fs.statSync(store.library);
    const isExact = process.platform === 'linux' && EXACT_FILE_SYSTEMS.includes(fs.statfsSync(root).type >>> 0);
    if (isExact) this.exactDevice = fs.statSync(root).dev;
  }

  /** Throws when time runs out, but keeps what it has read for the next walk. */
  snapshot(): RecorderSnapshot {
    let tree: string | undefined;
    // `areStampsCurrent` changes the working directory, which may also have been deleted.
    const cwd = unlessSystemError(() => process.cwd());
    try {
      const names = fs.readdirSync(this.root);
      tree = this.visitFolder({ prefix: '', folder: this.root, names }, 0);
      this.noteTime('', '/', fs.statSync(this.root).ctimeMs);
      this.checkLimits();
      const end = this.now();
      return { end, tree, recent: this.store.putJson(this.recent), newest: this.newest };
    } finally {
      if (cwd) unlessSystemError(() => process.chdir(cwd));
      this.cache.save(tree !== undefined);
    }
  }

  private checkLimits(): void {
    if (this.files > LIMITS.workspaceFiles) {
      const limit = LIMITS.workspaceFiles.toLocaleString('en');
      throw new CutpointError('too-large', `The project holds more than the limit of ${limit} files.`);
    }
    if (this.now() - this.start < HOOK_TIMEOUT_MS) return;
    throw new CutpointError(
      'too-large',
      `The snapshot took over ${HOOK_TIMEOUT_MS / 1000} s. What was read is kept, so a later one will get further.`,
    );
  }

  private noteTime(prefix: string, name: string, ctimeMs: number): void {
    const latest = ctimeMs % 1000 === 0 ? ctimeMs + CLOCK_STEP_MS : ctimeMs;
    if (latest > this.newest) this.newest = latest;
    if (latest >= this.start - MAX_HOOK_GAP_MS) this.recent.push([prefix + name, latest]);
  }

  /** Whether any further change is sure to alter the stamp. A change would also reset an mtime in the far future. */
  private isSettled({ mtimeMs, ctimeMs }: fs.Stats): boolean {
    return ctimeMs < this.start - CLOCK_STEP_MS && Math.abs(mtimeMs - this.start) > CLOCK_STEP_MS;
  }

  /** A folder's stamp, if the file system is sure to change it whenever a name is added or removed. */
  private ownStamp(stat: fs.Stats): string | undefined {
    return stat.dev === this.exactDevice && this.isSettled(stat) ? formatStamp(stat) : undefined;
  }

  private visitSubfolder(prefix: string, name: string, folder: string, stat: fs.Stats, depth: number): ListingRow {
    if (stat.ino === this.library.ino && stat.dev === this.library.dev) return [name, 'left-out'];
    if (depth > LIMITS.nesting) {
      throw new CutpointError('too-large', `The project nests deeper than the limit of ${LIMITS.nesting} folders.`);
    }
    const inner = `${prefix}${name}/`;
    const cached = this.cache.get(inner);
    const own = this.ownStamp(stat);
    const known = own !== undefined && cached?.own === own && cached.names !== '';
    const names = known ? cached.names.split('/') : unlessSystemError(() => fs.readdirSync(folder));
    if (!names) return [name, 'lost'];
    if (!known && names.some((child) => DEPENDENCY_MARKERS.has(child))) return [name, 'left-out'];
    const listing = this.visitFolder({ prefix: inner, folder, names, own, hasCachedNames: known }, depth);
    // New content may have come from another folder that replaced this one during the walk.
    const after = listing === cached?.listing ? stat : unlessSystemError(() => fs.lstatSync(folder));
    if (after?.ino !== stat.ino) return [name, 'lost'];
    this.noteTime(inner, '', after.ctimeMs);
    return [name, 'folder', listing];
  }

  /** The cached stamps, if the folder has the same names as before and its files the same stamps. */
  private findCurrentStamps(
    { folder, names, hasCachedNames }: Directory,
    cached?: CachedFolder,
  ): Float64Array | undefined {
    if (cached?.proof !== this.cache.proof || (!hasCachedNames && cached.names !== names.join('/'))) return undefined;
    const stamps = decodeStamps(cached.stamps);
    return areStampsCurrent(folder, names, stamps) ? stamps : undefined;
  }

  private visit({ prefix, folder }: Directory, name: string, depth: number): Probe {
    const file = folder + path.sep + name;
    const found = probe(name, file);
    if (!isStat(found)) return found;
    if (found.isDirectory()) return this.visitSubfolder(prefix, name, file, found, depth + 1);
    if (++this.files % 64 === 0) this.checkLimits();
    this.noteTime(prefix, name, found.ctimeMs);
    return found;
  }

  private visitFolder(directory: Directory, depth: number): string {
    const { prefix, names, own } = directory;
    this.checkLimits();
    const cached = this.cache.get(prefix);
    const current = this.findCurrentStamps(directory, cached);
    const seen = new Map<string, Probe>();
    let below = '';
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      const ctime = current ? ctimeAt(current, index) : 0;
      if (ctime !== 0) this.noteTime(prefix, name, ctime);
      else {
        const found = this.visit(directory, name, depth);
        seen.set(name, found);
        if (!isStat(found)) below += `${index}${found?.[2] ?? found?.[1]} `;
      }
    }
    if (cached && current && cached.own === own && cached.below === below && ![...seen.values()].some(isStat)) {
      this.files += names.length - seen.size;
      this.cache.set(prefix, cached);
      return cached.listing;
    }
    const all = names.map((name) => (seen.has(name) ? seen.get(name) : this.visit(directory, name, depth)));
    return this.writeListing(directory, all, below);
  }

  /** The rows of the last listing whose files still have the same stamp, by name. */
  private findUnchangedRows(
    cached: CachedFolder | undefined,
    names: string[],
    stamps: Float64Array,
  ): Map<string, ListingRow> {
    const rows = cached && readListing(this.store, cached.listing);
    if (!cached || !rows) return new Map();
    const before = decodeStamps(cached.stamps);
    const [was, is] = [cached.names.split('/'), names].map((list) => new Map(list.map((name, at) => [name, at])));
    const isUnchanged = (row: ListingRow): boolean => {
      const from = was?.get(row[0]);
      const to = is?.get(row[0]);
      if (from === undefined || to === undefined) return false;
      for (let part = 0; part < STAMP_LENGTH; part++) {
        if (before[from * STAMP_LENGTH + part] !== stamps[to * STAMP_LENGTH + part]) return false;
      }
      return row[1] !== 'file' || cached.proof === this.cache.proof || this.store.has(row[2], row[3]);
    };
    return new Map(rows.filter(isUnchanged).map((row) => [row[0], row]));
  }

  private writeListing({ prefix, folder, names, own }: Directory, seen: Probe[], below: string): string {
    const stamps = new Float64Array(names.length * STAMP_LENGTH);
    seen.forEach((found, index) => setStamp(stamps, index, isStat(found) ? found : undefined));
    const unchanged = this.findUnchangedRows(this.cache.get(prefix), names, stamps);
    const hasTime = (): boolean => this.now() - this.start < HOOK_TIMEOUT_MS / 2;
    const rows = new Map<string, ListingRow>();
    seen.forEach((found, index) => {
      const name = names[index] as string;
      if (!isStat(found)) return void (found && rows.set(name, found));
      let row = unchanged.get(name);
      if (!row) {
        const settled = this.isSettled(found);
        const inTime = this.now() - this.start < HOOK_TIMEOUT_MS;
        const file = folder + path.sep + name;
        row = inTime ? captureEntry(this.store, { name, file, stat: found, settled }, hasTime) : [name, 'lost'];
        if (!settled || row[1] === 'lost') setStamp(stamps, index);
      }
      rows.set(name, row);
    });
    const listing = this.store.putJson([...rows.values()]);
    const { proof } = this.cache;
    this.cache.set(prefix, { own, names: names.join('/'), stamps: encodeStamps(stamps), below, listing, proof });
    this.checkLimits();
    return listing;
  }
}
