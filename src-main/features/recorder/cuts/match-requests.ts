// Decides which run of the hook belongs to which request. Replay trusts the answer, so any doubt gives none.
import { bisect } from '../../../lib/collections';
import { relativeToRoot, resolveRecorded } from '../../../lib/paths';
import type { Span } from '../../sessions/shared/events';
import type { Request, Session } from '../../sessions/shared/session';
import type { HookAgent } from '../agents/agents';
import { hashPrompt, type MarkFile, type PromptMark, type RecorderSnapshot } from '../store/marks';

/**
 * How far the hook's time may be from the log's. It is less than the hook's timeout, so that after a run which hung
 * before writing its mark, every earlier run is too old to match.
 */
export const MAX_HOOK_GAP_MS = 8000;
/** Logs and marks round their times to a millisecond. */
export const ROUNDING_MS = 1;

/** Where the hook ran, seen from the request's time in the log. */
type Side = 'before' | 'after';

export interface SnapshotMatch {
  request: number;
  file: string;
  mark: PromptMark;
  snapshot: RecorderSnapshot;
  /** The session's root, relative to the snapshot's. */
  within: string;
  /** The moment of the cut: the first sign of the request, in the log or in the hook. */
  sent: number;
}

export class SnapshotMatcher {
  /** Everything that the log shows being said or done, by its start. */
  private readonly activity: Span[];

  constructor(
    private readonly session: Session,
    private readonly agent: HookAgent,
  ) {
    const said = session.entries.filter(({ kind }) => kind !== 'request' && kind !== 'note');
    const done = session.events.filter(({ kind }) => !['observation', 'head', 'saved-tree'].includes(kind));
    this.activity = [...said.map(({ time }) => ({ start: time, end: time })), ...done].sort(
      (a, b) => a.start - b.start,
    );
  }

  /** `marks` are those of one session, oldest first. */
  match(request: Request, marks: MarkFile[]): SnapshotMatch | undefined {
    if (this.agent.logsFirst) {
      const match = this.matchOn('after', request, marks);
      // A slash command is logged only once it has been expanded, which comes after the hook.
      if (match || request.expansion === undefined) return match;
    }
    return this.matchOn('before', request, marks);
  }

  private matchOn(side: Side, request: Request, marks: MarkFile[]): SnapshotMatch | undefined {
    const found = this.findNearestMark(side, request, marks);
    const snapshot = found?.mark.snapshot;
    if (!found || !snapshot) return undefined;
    const { mark } = found;
    const within = relativeToRoot(resolveRecorded('/', mark.root), this.session.root);
    const gap = side === 'after' ? mark.start - request.time : request.time - snapshot.end;
    if (within === undefined || gap > MAX_HOOK_GAP_MS || gap < -ROUNDING_MS) return undefined;
    const sent = Math.min(request.earliest, mark.start);
    if (mark.start - sent > MAX_HOOK_GAP_MS) return undefined;
    if (!this.isQuiet(request, { start: sent, end: Math.max(request.time, snapshot.end) })) return undefined;
    return { ...found, request: request.n, snapshot, within, sent };
  }

  /**
   * For a request that was asked under another session id, which the log does not give. Whose snapshot it is does not
   * matter if it was taken after the request and shows that nothing had changed since.
   */
  matchInherited(request: Request, others: MarkFile[][]): SnapshotMatch | undefined {
    if (!this.agent.logsFirst) return undefined;
    return others
      .map((marks) => this.matchOn('after', request, marks))
      .find((match) => match && match.snapshot.newest < match.sent + ROUNDING_MS);
  }

  /**
   * The run for this prompt that is closest to the request, on the side where the agent runs its hooks, with no other
   * request in between. Any run further away was for a prompt that was blocked or withdrawn.
   */
  private findNearestMark(
    side: Side,
    request: Request,
    marks: MarkFile[],
  ): { file: string; mark: PromptMark } | undefined {
    const { requests } = this.session;
    const [from, to] =
      side === 'after'
        ? [request.time, requests[request.n]?.time ?? Infinity]
        : [requests[request.n - 2]?.time ?? 0, request.time];
    const between = marks.filter(({ start }) => start >= Math.floor(from) && start < Math.floor(to));
    if (between.length === 0) return undefined;
    const keys = [request.text, request.expansion, request.wrapped].flatMap((text) =>
      text === undefined ? [] : hashPrompt(text),
    );
    for (const candidate of side === 'after' ? between : between.reverse()) {
      const mark = candidate.read();
      if (!mark) return undefined;
      if (mark.agent === this.agent.id && keys.includes(mark.prompt)) return { file: candidate.file, mark };
    }
    return undefined;
  }

  /**
   * Nothing may begin between the cut and the end of the snapshot. A job left running by an earlier turn is harmless,
   * since the files that it touches show in their ctimes. In mid-turn, a tool may be half-way through a write.
   */
  private isQuiet(request: Request, { start, end }: Span): boolean {
    const { activity } = this;
    const next = bisect(activity.length, (index) => (activity[index] as Span).start <= start + ROUNDING_MS);
    if ((activity[next]?.start ?? Infinity) < end) return false;
    return !request.midTurn || activity.slice(0, next).every((span) => span.end <= start);
  }
}
