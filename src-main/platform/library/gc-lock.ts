// Keeps garbage collection from deleting objects that are written, but that no row refers to yet. Writers share the
// lock, and the collector takes it exclusively. It is the lock of an empty SQLite file, so it works across processes,
// and the system frees it when its holder dies.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { badInput } from '../../lib/errors';
import { errorCode } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { READ_ONLY_MESSAGE } from './read-only';
import { type Database, openDatabase } from './sqlite';

const WRITER_TIMEOUT_MS = 10 * 60_000;
/** While the collector waits, no new shared lock can be taken, so a steady stream of writers does not starve it. */
const COLLECTOR_TIMEOUT_MS = 200;

export class GcLock {
  private readonly file: string;
  private lock?: Database;
  private activeWriters = 0;
  private release?: NodeJS.Immediate;

  /** In a read-only library nothing is written, so no lock is taken. */
  constructor(
    libraryFolder: string,
    readonly readOnly = false,
  ) {
    this.file = path.join(libraryFolder, 'library.lock');
  }

  /** Takes the shared lock until the next event loop tick: enough to write a file and then its row synchronously. */
  sharedForTick(): void {
    if (this.readOnly) return;
    if (!this.lock) {
      const lock = openDatabase(this.file, { timeout: WRITER_TIMEOUT_MS });
      lock.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
      this.lock = lock;
    }
    if (this.activeWriters > 0) return;
    this.release ??= setImmediate(() => {
      this.release = undefined;
      if (this.activeWriters > 0) return;
      this.lock?.close();
      this.lock = undefined;
    });
  }

  /** Holds the shared lock while `work` runs, and for one tick after it. */
  async withShared<T>(work: () => Promise<T>): Promise<T> {
    this.sharedForTick();
    this.activeWriters++;
    try {
      return await work();
    } finally {
      this.activeWriters--;
      clearImmediate(this.release);
      this.release = undefined;
      this.sharedForTick();
    }
  }

  /** Runs `collect` once no writer has the lock. Writers wait for it, so it must not wait for them. */
  async withExclusive<T>(progress: Progress, collect: () => T): Promise<T> {
    if (this.readOnly) throw badInput(READ_ONLY_MESSAGE);
    const lock = openDatabase(this.file, { timeout: COLLECTOR_TIMEOUT_MS });
    try {
      // With no journal, the lock can be had on a full disk.
      for (;;) {
        try {
          if (!this.lock) lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
        } catch (error) {
          if (errorCode(error) !== 'SQLITE_BUSY') throw error;
        }
        if (lock.inTransaction) return collect();
        progress.report('Waiting for other work on the library');
        await sleep(10);
      }
    } finally {
      lock.close();
    }
  }
}
