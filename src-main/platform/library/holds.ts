// Keeps the reclaiming of space away from files that are written, but that no row names yet. The lock is that of an
// empty SQLite file, so it is shared between processes, and the system frees it when its holder dies.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import { errorCode } from '../disk';
import { READ_ONLY } from './read-only';
import { type Database, openDatabase } from './sqlite';

export const LOCK_FILE = 'library.lock';
const WRITER_PATIENCE_MS = 10 * 60_000;
/** While a sweeper waits no new hold can begin, so a steady stream of short ones does not starve it. */
const SWEEPER_TURN_MS = 200;

export class Holds {
  private readonly file: string;
  private lock?: Database;
  private spans = 0;
  private letGo?: NodeJS.Immediate;

  /** In a read-only library nothing is written, and so nothing is held. */
  constructor(
    libraryFolder: string,
    readonly readOnly = false,
  ) {
    this.file = path.join(libraryFolder, LOCK_FILE);
  }

  /** Holds until the event loop turns: enough for a caller that writes a file and then its row without waiting. */
  briefly(): void {
    if (this.readOnly) return;
    if (!this.lock) {
      const lock = openDatabase(this.file, { timeout: WRITER_PATIENCE_MS });
      lock.exec('BEGIN; SELECT count(*) FROM sqlite_schema');
      this.lock = lock;
    }
    if (this.spans > 0) return;
    this.letGo ??= setImmediate(() => {
      this.letGo = undefined;
      if (this.spans > 0) return;
      this.lock?.close();
      this.lock = undefined;
    });
  }

  /** Holds for as long as `work` takes, and briefly after it. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.briefly();
    this.spans++;
    try {
      return await work();
    } finally {
      this.spans--;
      clearImmediate(this.letGo);
      this.letGo = undefined;
      this.briefly();
    }
  }

  /** Runs `sweep` once nobody holds. Writers wait for it, so it must not wait for them. */
  async alone<T>(progress: Progress, sweep: () => T): Promise<T> {
    if (this.readOnly) throw new CutpointError('bad-input', READ_ONLY);
    const lock = openDatabase(this.file, { timeout: SWEEPER_TURN_MS });
    try {
      // With no journal, the lock can be had on a full disk.
      for (;;) {
        try {
          if (!this.lock) lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
        } catch (error) {
          if (errorCode(error) !== 'SQLITE_BUSY') throw error;
        }
        if (lock.inTransaction) return sweep();
        progress.report('Waiting for other work on the library');
        await sleep(10);
      }
    } finally {
      lock.close();
    }
  }
}
