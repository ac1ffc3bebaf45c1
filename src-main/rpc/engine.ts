// The context that every route works in: the library, opened on first use, and its jobs and events. It knows no feature.
import { EventPublisher } from '@orpc/server';
import { errorMessage } from '../lib/errors';
import { errorCode, isDiskFull } from '../lib/node/disk';
import { NO_PROGRESS, type Progress } from '../lib/progress';
import { runJob } from '../platform/jobs';
import { type Library, libraryExists, type Migrations, openLibrary } from '../platform/library/library';
import type { Erasure, TrashEntry } from '../platform/library/shared/trash';
import { resolveLibraryFolder } from '../platform/locations';

/**
 * What a page has to fetch again. `task-files` is a task's folders, which typing its text never changes.
 * `library` means that anything may have changed, as when another process writes.
 */
export type Topic =
  'sessions' | 'tasks' | 'task-files' | 'results' | 'audits' | 'studies' | 'ledger' | 'jobs' | 'library';

/** `failed` says which background work went wrong and why, since it has no caller to throw to. */
export type EngineEvent = { changed: Topic } | { failed: string };

/** What only the whole application knows, and so hands down. */
export interface EngineSetup {
  migrations: Migrations;
  /** Deletes trash entries for good, with whatever any feature keeps of them. */
  erase: (library: Library, entries: TrashEntry[], progress: Progress) => Promise<Erasure>;
}

export class Engine {
  readonly folder: string;
  readonly events = new EventPublisher<{ event: EngineEvent; invalidate: undefined }>();
  /** Set once something has used the library. */
  openedLibrary?: Library;
  private closing = new AbortController();
  private readonly detached = new Set<Promise<unknown>>();

  constructor(
    readonly setup: EngineSetup,
    folder?: string,
  ) {
    this.folder = resolveLibraryFolder(folder);
  }

  get library(): Library {
    return (this.openedLibrary ??= openLibrary(this.folder, this.setup.migrations));
  }

  /** For work that uses a library if there is one, and should not make one. */
  get existingLibrary(): Library | undefined {
    return this.openedLibrary || libraryExists(this.folder) ? this.library : undefined;
  }

  publish(event: EngineEvent): void {
    this.events.publish('event', event);
  }

  /** `title` names the work, as a job's does. A cancellation is no failure. */
  publishFailure(title: string, error: unknown): void {
    if (errorCode(error) !== 'cancelled') this.publish({ failed: `${title} went wrong. ${errorMessage(error)}` });
  }

  /** Tells the features' in-memory caches that rows were added or removed behind their back. */
  invalidateCaches(): void {
    this.events.publish('invalidate', undefined);
  }

  /** Runs `work` as a job that other processes can see and cancel, if there is a library to list it in. */
  async job<T>(title: string, caller: Partial<Progress>, work: (progress: Progress) => Promise<T>): Promise<T> {
    const library = this.existingLibrary;
    const unlisted = (): Promise<T> => {
      const signal = caller.signal ?? NO_PROGRESS.signal;
      const report: Progress['report'] = (detail, fraction) => {
        signal.throwIfAborted();
        caller.report?.(detail, fraction);
      };
      return work({ signal, report });
    };
    if (!library || library.db.readonly) return unlisted();
    let listed = false;
    try {
      const running = runJob(library, title, (progress) => ((listed = true), work(progress)), caller);
      this.publish({ changed: 'jobs' });
      return await running;
    } catch (error) {
      // A full disk or a damaged database cannot take the job's row, just when a backup or a check is most needed.
      if (listed || !(isDiskFull(error) || errorCode(error) === 'SQLITE_CORRUPT')) throw error;
      return await unlisted();
    } finally {
      this.publish({ changed: 'jobs' });
    }
  }

  /** Runs work in the background, after its caller has been answered. Closing the engine cancels and awaits it. */
  detach(work: (signal: AbortSignal) => Promise<unknown>, title = 'Work in the background'): void {
    const running = work(this.closing.signal)
      .catch((error: unknown) => this.publishFailure(title, error))
      .finally(() => this.detached.delete(running));
    this.detached.add(running);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.detached);
    this.closing = new AbortController();
    this.openedLibrary?.db.close();
    this.openedLibrary = undefined;
  }
}

/** A feature's own state, such as a cache. It is made on first use, once for each engine. */
export function perEngine<T>(create: (engine: Engine) => T): (engine: Engine) => T {
  const made = new WeakMap<Engine, T>();
  return (engine) => {
    if (!made.has(engine)) made.set(engine, create(engine));
    return made.get(engine) as T;
  };
}
