// What the rows of the main conversation say about the session itself: its id, its folder and its git branch.
import path from 'node:path';
import { relativeToRoot, resolveRecorded } from '../../../../lib/paths';
import { isoTime, type JsonFields, string } from '../../files/json';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionBuilder, SessionHeader } from '../../reading/builder';

export class SessionIdentity {
  /** The working folder of the latest row. */
  cwd = UNKNOWN_ROOT;
  private loggedCwd?: string;
  /** The branch that was last noted in each working folder. */
  private readonly branches = new Map<string, string>();
  private inherited = 0;
  private readonly ids = new Set<string>();
  private readonly known: Partial<SessionHeader> = {};

  constructor(
    private readonly log: string,
    private readonly builder: SessionBuilder,
  ) {}

  get header(): SessionHeader {
    const { nativeId = path.basename(this.log, '.jsonl'), root = UNKNOWN_ROOT } = this.known;
    return { ...this.known, nativeId, root };
  }

  /** This session's id comes last, after those of the sessions that it continues. Each is safe as a folder name. */
  get sessionIds(): string[] {
    const { nativeId } = this.header;
    return [...[...this.ids].filter((id) => id !== nativeId), nativeId].filter((id) => /^[\w-]+$/.test(id));
  }

  resolveCwd({ cwd }: JsonFields): string {
    return cwd === this.loggedCwd ? this.cwd : resolveRecorded(this.cwd, string(cwd) ?? '.');
  }

  /** A `summary` row may be of another session, so it is no title for this one. */
  addTitle(row: JsonFields): void {
    this.known.title = string(row.customTitle) ?? this.known.title ?? string(row.aiTitle);
  }

  addRow(row: JsonFields): void {
    const { known } = this;
    const sessionId = string(row.sessionId);
    const askedIn = string(row.requestSessionId);
    for (const id of [askedIn, sessionId]) if (id) this.ids.add(id);
    if ((askedIn && askedIn !== sessionId) || (known.nativeId && sessionId && known.nativeId !== sessionId)) {
      for (const request of this.builder.requests.slice(this.inherited)) request.inherited = true;
      this.inherited = this.builder.requests.length;
    }
    known.nativeId = sessionId ?? known.nativeId;
    known.agentVersion = string(row.version) ?? known.agentVersion;

    const cwd = string(row.cwd);
    if (!cwd || cwd === this.loggedCwd) return;
    this.loggedCwd = cwd;
    this.cwd = resolveRecorded('/', cwd);
    const root = (known.root ??= this.cwd);
    // A continued session can open in a subfolder. The log's own folder is then named after a folder above that.
    const named = cwd.replace(/[^a-z0-9]/gi, '-') === path.basename(path.dirname(this.log));
    if (named && relativeToRoot(this.cwd, root)) known.root = this.cwd;
  }

  /** Rows name the branch of their working folder, or `HEAD` where there is none. */
  addBranch(row: JsonFields, now: number): void {
    const branch = string(row.gitBranch);
    const folder = this.cwd;
    if (branch === undefined || branch === this.branches.get(folder)) return;
    this.branches.set(folder, branch);
    const at = Math.max(now, isoTime(row.timestamp) ?? 0);
    if (branch !== '' && branch !== 'HEAD') this.builder.event({ kind: 'head', start: at, end: at, branch, folder });
  }
}
