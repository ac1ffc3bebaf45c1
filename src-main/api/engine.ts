// What every procedure works with: the library, opened only when it is needed, and the sessions that are in use.
import { EventPublisher } from '@orpc/server';
import { messageOf } from '../model/errors';
import { type Progress, UNWATCHED } from '../model/job';
import { errorCode, isDiskFull } from '../platform/disk';
import { runJob } from '../platform/jobs';
import { type Library, libraryExists, openLibrary } from '../platform/library/library';
import { libraryFolder } from '../platform/locations';
import { Environments } from '../rollouts/environments';
import { SessionFinder } from '../sessions/discovery';
import { OpenSessions } from './sessions/open-session';
import { importedGlances } from './sessions/read-logs';

export type EngineEvent =
  /**
   * `task-files`: a task's folders changed, which typing its text never does.
   * `library`: another process wrote to it, so anything may have changed.
   */
  | { changed: 'sessions' | 'tasks' | 'task-files' | 'results' | 'audits' | 'studies' | 'ledger' | 'jobs' | 'library' }
  /** Work that nobody asked for, such as following a log, went wrong. */
  | { failed: string };

export class Engine {
  readonly folder: string;
  readonly events = new EventPublisher<{ event: EngineEvent }>();
  readonly sessions = new OpenSessions(this);
  readonly finder = new SessionFinder(() => importedGlances(this.opened));
  readonly environments: Environments;
  private closing = new AbortController();
  private readonly detached = new Set<Promise<unknown>>();
  private opened?: Library;
  private following?: Promise<() => Promise<void>>;

  constructor(options: { library?: string } = {}) {
    this.folder = libraryFolder(options.library);
    this.environments = new Environments(this.folder, () => this.existingLibrary);
  }

  get library(): Library {
    return (this.opened ??= openLibrary(this.folder));
  }

  /** For work that uses a library if there is one, and should not make one. */
  get existingLibrary(): Library | undefined {
    return this.opened || libraryExists(this.folder) ? this.library : undefined;
  }

  publish(event: EngineEvent): void {
    this.events.publish('event', event);
  }

  async job<T>(title: string, caller: Partial<Progress>, work: (progress: Progress) => Promise<T>): Promise<T> {
    const library = this.existingLibrary;
    const unlisted = (): Promise<T> => {
      const signal = caller.signal ?? UNWATCHED.signal;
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
      // A full disk or a damaged database takes no job's row, and that is when a backup or a check is most wanted.
      if (listed || !(isDiskFull(error) || errorCode(error) === 'SQLITE_CORRUPT')) throw error;
      return await unlisted();
    } finally {
      this.publish({ changed: 'jobs' });
    }
  }

  /** Goes on with work after its caller has been answered. Closing the engine cancels it. */
  detach(work: (signal: AbortSignal) => Promise<unknown>): void {
    const running = work(this.closing.signal)
      .catch((error: unknown) => {
        if (errorCode(error) !== 'cancelled') this.publish({ failed: messageOf(error) });
      })
      .finally(() => this.detached.delete(running));
    this.detached.add(running);
  }

  /** Starts to watch the agents' logs and the library. For hosts that keep running. */
  follow(): void {
    this.following ??= import('./follow').then(({ follow }) => follow(this));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.detached);
    this.closing = new AbortController();
    const stop = await this.following;
    await stop?.();
    this.opened?.db.close();
    this.opened = this.following = undefined;
  }
}
