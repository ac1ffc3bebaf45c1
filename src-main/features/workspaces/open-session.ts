// A parsed session with its replays, from the library or straight from a log, and a small cache of the recent ones.
import { z } from 'zod';
import { CutpointError } from '../../lib/errors';
import { requireFolder, tryStat } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { type Engine, perEngine } from '../../rpc/engine';
import type { RouteCall } from '../../rpc/procedure';
import type { Replay } from '../replay/replay';
import { SessionReplays } from '../replay/session-replays';
import { type FileDecision, loadBase, loadDecisions, withFileDecisions } from '../replay/store/decisions';
import { loadRerunFiles, type RerunFile, withRerunFiles } from '../replay/store/rerun-files';
import { findStoredProject } from '../replay/store/stored-project';
import type { ReplayedWorkspace } from '../replay/workspace';
import { agentHomes } from '../sessions/discovery/session-finder';
import { readLog, type ReadLogOptions } from '../sessions/read';
import { toOldNumber } from '../sessions/shared/renumbering';
import { requestAt, type Session } from '../sessions/shared/session';
import { hasOldNumbers } from '../sessions/store/numbering';
import { getSession, loadSession, type StoredSession } from '../sessions/store/store';
import { upgradeSession } from '../sessions/store/upgrade';
import { isPack } from './import/pack-file';
import { readNearbySessions } from './nearby-sessions';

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

const MAX_CACHED_SESSIONS = 3;

export const isSessionId = (name: string): boolean => /^s-[\da-f]+$/.test(name) && !tryStat(name);

/** The real path of the project folder that the user named, if any. It has to exist. */
export const resolveProjectOption = (project: string | undefined): string | undefined =>
  project === undefined ? undefined : requireFolder(project, 'The project folder');

export class OpenSession {
  private replays?: Promise<SessionReplays>;
  private neighbours?: Promise<Session[]>;

  constructor(
    private readonly engine: Engine,
    readonly session: Session,
    readonly log: string,
    private readonly project: string | undefined,
    readonly stored?: StoredSession,
  ) {}

  /** The replay of the folder in which request `n` was worked. It is made on first use, since it reads the project. */
  async replay(n: number, { base, progress }: { base?: string; progress?: Progress } = {}): Promise<Replay> {
    requestAt(this.session, n);
    this.replays ??= this.open(progress).catch((error: unknown) => {
      this.replays = this.neighbours = undefined;
      throw error;
    });
    const cut = this.storedCut(n);
    const chosen = base ?? (cut && loadBase(this.engine.library, cut));
    return (await this.replays).of(n, chosen);
  }

  /** The other sessions on the same project, read once. */
  nearby(progress?: Progress): Promise<Session[]> {
    return (this.neighbours ??= readNearbySessions(this.engine, this, progress));
  }

  decisions(request: number): FileDecision[] {
    const cut = this.storedCut(request);
    return cut ? loadDecisions(this.engine.library, cut) : [];
  }

  /** The replayed workspace, with the files that `rerun` made and then the author's decisions laid over it. */
  async workspace(
    n: number,
    extra: { base?: string; remade?: RerunFile[]; decisions?: FileDecision[] } = {},
  ): Promise<ReplayedWorkspace> {
    requestAt(this.session, n);
    const cut = this.storedCut(n);
    const remade = extra.remade ?? (cut ? loadRerunFiles(this.engine.library, cut) : []);
    const replayed = withRerunFiles((await this.replay(n, extra)).at(n), remade);
    return withFileDecisions(replayed, extra.decisions ?? this.decisions(n));
  }

  /** What the author's choices for a cut are stored under. A read-only library keeps the numbers of Cutpoint 0.1.0. */
  private storedCut(n: number): { session: string; request: number } | undefined {
    const { stored, session } = this;
    if (!stored) return undefined;
    const isOld = session.renumbered && hasOldNumbers(this.engine.library, stored.id);
    return { session: stored.id, request: isOld ? toOldNumber(session.renumbered, n) : n };
  }

  private async open(progress?: Progress): Promise<SessionReplays> {
    const { engine, session, project, stored } = this;
    const others = await this.nearby(progress);
    const source = stored && { library: engine.library, id: stored.id };
    const except = nonProjectFolders(engine);
    return new SessionReplays(session, { project, except, others, libraryFolder: engine.folder, stored: source });
  }
}

/** Folders that may lie inside a project without being part of it. */
export const nonProjectFolders = (engine: Engine): string[] => [engine.folder, ...agentHomes()];

class SessionCache {
  private readonly recent = new Map<string, Promise<OpenSession>>();

  constructor(private readonly engine: Engine) {
    // Any session may be evidence for another, so an import or a removal drops them all.
    engine.events.subscribe('invalidate', () => this.recent.clear());
  }

  /** `parsed` is the session, if the caller has it already. A failure is not cached. */
  open(stored: StoredSession, parsed?: Session): Promise<OpenSession> {
    const { engine, recent } = this;
    const key = `${stored.id} ${stored.revision} ${findStoredProject(engine.library, stored.id)?.revision}`;
    const opening =
      recent.get(key) ??
      Promise.resolve(parsed ?? loadSession(engine.library, stored)).then(
        (session) => new OpenSession(engine, session, stored.log, undefined, stored),
      );
    for (const old of recent.keys()) if (old.startsWith(stored.id)) recent.delete(old);
    recent.set(key, opening);
    for (const old of [...recent.keys()].slice(0, -MAX_CACHED_SESSIONS)) recent.delete(old);
    opening.catch(() => recent.delete(key));
    return opening;
  }
}

export const sessionCache = perEngine((engine) => new SessionCache(engine));

export function refusePack(log: string): void {
  if (isPack(log)) throw new CutpointError('not-a-session', `${log} is a pack. Import it, and use an id.`);
}

/** `mostShown` holds only for a log that is read in place, since a stored session is shared. */
export async function openSession(
  engine: Engine,
  { session: name, nativeId, project }: SessionInput,
  progress?: Progress,
  { mostShown }: Pick<ReadLogOptions, 'mostShown'> = {},
): Promise<OpenSession> {
  const folder = resolveProjectOption(project);
  if (!isSessionId(name)) {
    refusePack(name);
    return new OpenSession(engine, await readLog(name, progress, { session: nativeId, mostShown }), name, folder);
  }
  if (!engine.library.db.readonly) await upgradeSession(engine.library, name);
  const stored = getSession(engine.library, name);
  if (folder === undefined) return sessionCache(engine).open(stored);
  return new OpenSession(engine, await loadSession(engine.library, stored, progress), stored.log, folder, stored);
}

/** A route's handler that opens the session which its input names, and hands it to `work`. */
export function withSession<Input extends SessionInput, Output>(
  work: (open: OpenSession, input: Input) => Output | Promise<Output>,
): (call: RouteCall<Input>) => Promise<Output> {
  return async ({ context, input }) => work(await openSession(context.engine, input), input);
}
