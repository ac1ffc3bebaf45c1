// What the modification time (mtime) of today's file says about when its bytes were written.
import { getOrCompute } from '../../../lib/maps';
import type { Span } from '../../sessions/shared/events';
import { SpanIndex } from '../evidence/lookups';
import {
  changesContent,
  countBefore,
  type Doubt,
  DOUBT,
  type FileStep,
  type Sequenced,
  subpathUnder,
} from '../evidence/steps';
import { entryEstimate, type FileEstimate, isConsistent } from './estimate';
import type { StepIndex } from './step-index';

/** Today's version of a file whose mtime can be trusted. */
interface DatedFile {
  today: FileEstimate;
  modified: Span;
  /** The position of the last step that contradicts the file having stayed as it is today. */
  contradictedAt?: number;
  /** Caches the last comparison with later listings, which began at the index `from`. */
  compared?: { from: number; matches: boolean };
}

function contradictsUnchanged(step: FileStep, path: string, today: FileEstimate): boolean {
  switch (step.kind) {
    case 'see':
      return !isConsistent(today, step.seen(), step);
    case 'mkdir':
      return step.wasAbsent;
    case 'transfer':
      return step.move || subpathUnder(step.to, path) !== undefined;
    case 'restore': {
      // Git gives whatever it writes a new mtime, so an old one shows that it left a matching file alone.
      const seen = step.rerun ? undefined : step.seen(path);
      return seen !== undefined && !isConsistent(today, seen, step);
    }
    default:
      return changesContent(step) && step.kind !== 'unstash';
  }
}

export class MtimeEvidence {
  private readonly files = new Map<string, DatedFile | null>();
  private pauses?: Sequenced[];

  constructor(private readonly index: StepIndex) {}

  /** Today's file, if its mtime and the log both say that it has not changed since that moment. */
  untouchedSince(path: string, seq: number, time: number): FileEstimate | undefined {
    const { index } = this;
    const { backdating, listings } = index.timeline;
    const file = this.datedFile(path);
    if (!file || file.today.origin.seq < seq || file.modified.end >= time) return undefined;
    if (backdating.during(path, time, Infinity)) return undefined;
    file.contradictedAt ??=
      index.stepsFor(path).findLast((step) => contradictsUnchanged(step, path, file.today))?.seq ?? -1;
    if (file.contradictedAt >= seq) return undefined;
    const next = countBefore(listings, seq);
    if (file.compared?.from !== next) {
      const listed = index.listedAfter(path, seq, Infinity);
      file.compared = {
        from: next,
        matches: listed.every(({ seen, listing }) => isConsistent(file.today, seen, listing)),
      };
    }
    return file.compared.matches ? file.today : undefined;
  }

  /** Sets `made` on an estimate whose bytes are today's, and were written before they were observed. */
  withWriteTime(path: string, estimate: FileEstimate): FileEstimate {
    const file = estimate.state === 'file' && !estimate.made ? this.datedFile(path) : null;
    if (!file?.today.body || file.modified.start > estimate.origin.cause.end) return estimate;
    if (!estimate.body?.equals(file.today.body)) return estimate;
    // Later work would have given the file a later time.
    const { timeline } = this.index;
    const limit = file.modified.start <= timeline.sessionEnd ? timeline.seqAt(timeline.sessionEnd) : Infinity;
    return { ...estimate, made: file.modified, since: Math.min(estimate.since, limit) };
  }

  /** The pauses in which the user changed files, as shown by the mtime of a file that the log never changes. */
  pausesWithChanges(): Sequenced[] {
    if (this.pauses) return this.pauses;
    const { today, timesReliable, pauses } = this.index.timeline;
    const written = new SpanIndex<Span>();
    for (const path of timesReliable ? (today?.copy.entries.keys() ?? []) : []) {
      const modified = today?.modified(path);
      if (modified && this.index.actionsOn(path).length === 0) written.add(modified);
    }
    return (this.pauses = pauses.filter(({ cause }) => written.during(cause.start, cause.end)));
  }

  /**
   * Tools such as `git restore-mtime` give each file the time of its last commit. If that version was then only on
   * another branch than the session's, its mtime does not show that it was in the folder.
   */
  private isDatedByOtherBranch(path: string, modified: Span): boolean {
    const { history, today, sessionEnd } = this.index.timeline;
    const body = today?.body(path);
    if (!body || history?.moves[0]?.verb !== 'found' || modified.start % 1000 !== 0 || modified.start > sessionEnd)
      return false;
    const wasCheckedOut = history.moves.some(({ time }, index) => {
      const entry = history.trees.at(path, index);
      return time <= sessionEnd && entry?.kind === 'file' && entry.content.oid === body.oid;
    });
    return !wasCheckedOut && history.later.wasOnTodaysBranch(path, body);
  }

  private datedFile(path: string): DatedFile | null {
    return getOrCompute(this.files, path, () => {
      const { today, todayListing, timesReliable } = this.index.timeline;
      const entry = today?.copy.entries.get(path);
      const modified = today?.modified(path);
      const known = timesReliable && entry && modified && todayListing && !this.isDatedByOtherBranch(path, modified);
      return known ? { today: entryEstimate(todayListing, entry, true), modified } : null;
    });
  }
}

/** A doubt if the mtime shows that the estimated bytes were written after `time`. */
export function mtimeDoubt({ made, since }: FileEstimate, time: number): Doubt | undefined {
  if (!made || made.start <= time) return undefined;
  return { level: DOUBT.changed, seq: since, cause: { ...made, what: 'its modification time', request: 0 } };
}
