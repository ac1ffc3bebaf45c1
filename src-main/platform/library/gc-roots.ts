// The mark phase of garbage collection: an object is kept if its hash appears anywhere in the database. So a new table
// or column is never missed, and the worst that a chance match does is to keep an object.
import { gunzipSync } from 'node:zlib';
import type { Library } from './library';
import { quoteName, readTables, type SqlRow, type SqlValue } from './schema';
import { readTrashedRows } from './trash';

/** The first two hold the logs themselves, which refer to no objects. The trash is read through its own code. */
const SKIPPED_TABLES = ['log_blocks', 'passages', 'trash_rows'];

function toSearchableText(value: SqlValue): string {
  if (!Buffer.isBuffer(value)) return typeof value === 'string' ? value : '';
  try {
    return gunzipSync(value).toString('latin1');
  } catch {
    return value.length === 20 ? value.toString('hex') : value.toString('latin1');
  }
}

/** The object ids and SHA-256 sums that rows hold, in the library and in its trash, at one moment. */
export function findReferencedHashes(library: Library): Set<string> {
  const { db } = library;
  const hashes = new Set<string>();
  const add = (row: SqlRow): void => {
    for (const value of Object.values(row)) {
      // A match would keep the whole text that it was cut from in memory.
      for (const [hash] of toSearchableText(value).matchAll(/[\da-f]{40,}/g))
        if (!hashes.has(hash)) hashes.add(Buffer.from(hash, 'latin1').toString('latin1'));
    }
  };
  db.transaction(() => {
    const sources = [...readTables(db).keys()].filter((name) => !SKIPPED_TABLES.includes(name));
    for (const name of sources)
      for (const row of db.prepare<[], SqlRow>(`SELECT * FROM ${quoteName(name)}`).iterate()) add(row);
    for (const { was } of readTrashedRows(library, { sources })) add(was);
  })();
  return hashes;
}

/** The objects that are reachable from rows. Objects never change, so a second pass reads only what is new. */
export class GcMarker {
  readonly objects = new Set<string>();

  constructor(private readonly library: Library) {}

  /** Throws at an object that cannot be read, since what lies below it would pass for unused. */
  add(hash: string): void {
    const { objects } = this.library;
    if (hash.length !== 40 || this.objects.has(hash) || !objects.has(hash)) return;
    if (objects.isTree(hash)) this.addTree(hash);
    else this.objects.add(hash);
  }

  private addTree(tree: string): void {
    if (this.objects.has(tree)) return;
    for (const { oid, type } of this.library.objects.readTree(tree)) {
      if (type === 'tree') this.addTree(oid);
      else this.objects.add(oid);
    }
    this.objects.add(tree);
  }
}
