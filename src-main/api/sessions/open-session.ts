// A session with its replay, from the library or from a log where it lies.
import { z } from 'zod';
import { CutpointError } from '../../model/errors';
import type { Progress } from '../../model/job';
import { requestAt, type Session } from '../../model/session';
import { requireFolder, statOf } from '../../platform/disk';
import type { Library } from '../../platform/library/library';
import { decisionsAt, type FileDecision, savedBase, withFileDecisions } from '../../replay/decisions';
import { keptProject } from '../../replay/kept-project';
import { SessionReplays } from '../../replay/open';
import { keptRemade, type Remade, withRemade } from '../../replay/remade';
import type { Replay } from '../../replay/replay';
import type { Workspace } from '../../replay/workspace';
import { agentHomes } from '../../sessions/discovery';
import { readLog } from '../../sessions/read';
import { getSession, loadSession, type StoredSession } from '../../sessions/store';
import type { Engine } from '../engine';
import { otherSessions } from './other-sessions';
import { isPack } from './pack-file';

export const SessionInput = z.object({
  /** A library id or a log's path. */
  session: z.string().min(1),
  /** Which session, where the log is a database that holds several. */
  nativeId: z.string().optional(),
  /** The project folder as it is today, in place of the one that was recorded or kept. */
  project: z.string().optional(),
});
export type SessionInput = z.infer<typeof SessionInput>;

export const CutInput = SessionInput.extend({
  at: z.int(),
  /** The commit that was checked out at the cut, in place of the one that replay finds or that was set for the cut. */
  base: z.string().min(1).optional(),
});

const KEPT_OPEN = 3;

export const isSessionId = (name: string): boolean => /^s-[\da-f]+$/.test(name) && !statOf(name);

export class OpenSession {
  private replays?: Promise<SessionReplays>;

  constructor(
    private readonly engine: Engine,
    readonly session: Session,
    readonly log: string,
    private readonly project: string | undefined,
    readonly stored?: StoredSession,
  ) {}

  /** That of the folder in which request `n` was worked. Not made until it is asked for, since it reads the project. */
  async replay(n: number, { base, progress }: { base?: string; progress?: Progress } = {}): Promise<Replay> {
    requestAt(this.session, n);
    this.replays ??= this.open(progress).catch((error: unknown) => {
      this.replays = undefined;
      throw error;
    });
    const { engine, stored } = this;
    return (await this.replays).of(
      n,
      base ?? (stored && savedBase(engine.library, { session: stored.id, request: n })),
    );
  }

  decisions(request: number): FileDecision[] {
    return this.stored ? decisionsAt(this.engine.library, { session: this.stored.id, request }) : [];
  }

  /** The workspace as the author has it: replayed, then with what was run again, then with their decisions. */
  async workspace(
    n: number,
    extra: { base?: string; remade?: Remade[]; decisions?: FileDecision[] } = {},
  ): Promise<Workspace> {
    requestAt(this.session, n);
    const remade =
      extra.remade ?? (this.stored ? keptRemade(this.engine.library, { session: this.stored.id, request: n }) : []);
    const replayed = withRemade((await this.replay(n, extra)).at(n), remade);
    return withFileDecisions(replayed, extra.decisions ?? this.decisions(n));
  }

  private async open(progress?: Progress): Promise<SessionReplays> {
    const { engine, session, project, stored } = this;
    const others = await otherSessions(engine, this, progress);
    const kept = stored && { library: engine.library, id: stored.id };
    const except = notProjectFolders(engine);
    return new SessionReplays(session, { project, except, others, libraryFolder: engine.folder, stored: kept });
  }
}

/** Folders that may lie inside a project without being part of it. */
export const notProjectFolders = (engine: Engine): string[] => [engine.folder, ...agentHomes()];

export class OpenSessions {
  private readonly recent = new Map<string, Promise<OpenSession>>();

  constructor(private readonly engine: Engine) {}

  async open({ session: name, nativeId, project }: SessionInput, progress?: Progress): Promise<OpenSession> {
    const folder = project === undefined ? undefined : requireFolder(project, 'The project folder');
    if (!isSessionId(name)) {
      if (isPack(name)) throw new CutpointError('not-a-session', `${name} is a pack. Import it, and use an id.`);
      return new OpenSession(this.engine, await readLog(name, progress, { session: nativeId }), name, folder);
    }
    const { library } = this.engine;
    const stored = getSession(library, name);
    if (folder !== undefined) return this.load(library, stored, folder, progress);

    const key = `${stored.id} ${stored.revision} ${keptProject(library, stored.id)?.revision}`;
    const opening = this.recent.get(key) ?? this.load(library, stored, undefined);
    for (const old of this.recent.keys()) if (old.startsWith(stored.id)) this.recent.delete(old);
    this.recent.set(key, opening);
    for (const old of [...this.recent.keys()].slice(0, -KEPT_OPEN)) this.recent.delete(old);
    opening.catch(() => this.recent.delete(key));
    return opening;
  }

  /** After an import or a removal, since any session may be evidence for another. */
  forget(): void {
    this.recent.clear();
  }

  private async load(
    library: Library,
    stored: StoredSession,
    project?: string,
    progress?: Progress,
  ): Promise<OpenSession> {
    return new OpenSession(this.engine, await loadSession(library, stored, progress), stored.log, project, stored);
  }
}
