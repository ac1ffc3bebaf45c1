// Finds the steps and listings that concern one file.
import { getOrCompute } from '../../../lib/maps';
import { foldersAbove } from '../../../lib/paths';
import type { Span } from '../../sessions/shared/events';
import { SpanIndex } from '../evidence/lookups';
import { changesContent, countBefore, type FileStep, type FolderListing, type ObservedFile } from '../evidence/steps';
import type { Timeline } from '../timeline';
import { isConclusive, isWholeFile } from './estimate';

/** How many listings in a row may say nothing of a path before the rest are taken to be silent too. */
const MAX_SILENT_LISTINGS = 6;
const NO_STEPS: FileStep[] = [];

export interface ListedFile {
  listing: FolderListing;
  seen: ObservedFile;
}

const affectsChildren = (step: FileStep): boolean =>
  step.kind === 'see' ? step.seen().form === 'absent' : !['write', 'edit', 'link', 'chmod'].includes(step.kind);

export class StepIndex {
  private readonly steps = new Map<string, FileStep[]>();
  private readonly actions = new Map<string, FileStep[]>();
  private readonly inherited = new Map<string, FileStep[]>();
  private readonly changes = new Map<string, SpanIndex<Span & { step: FileStep }>>();

  constructor(readonly timeline: Timeline) {}

  /** Its own steps and those of the folders above it, in order. */
  stepsFor(path: string): FileStep[] {
    let steps = this.steps.get(path);
    if (!steps) {
      const above = foldersAbove(path).flatMap((folder) =>
        folder === '' && path.startsWith('/') ? [] : this.inheritedSteps(folder),
      );
      const own = this.timeline.stepsAt.get(path) ?? NO_STEPS;
      steps = above.length > 0 ? [...new Set([...own, ...above])].sort((a, b) => a.seq - b.seq) : own;
      this.steps.set(path, steps);
    }
    return steps;
  }

  /** The same without observations, which far outnumber the other steps. */
  actionsOn(path: string): FileStep[] {
    const steps = this.stepsFor(path);
    return steps.length === 0
      ? steps
      : getOrCompute(this.actions, path, () => steps.filter(({ kind }) => kind !== 'see'));
  }

  /** A logged change of the file that was in progress at some time strictly between `from` and `to`. */
  changeDuring(path: string, from: number, to: number, except?: FileStep): FileStep | undefined {
    const steps = this.stepsFor(path);
    if (steps.length === 0) return undefined;
    if (except) {
      const at = countBefore(steps, except.seq);
      const overlaps = ({ cause }: FileStep): boolean => cause !== except.cause && cause.start < to && cause.end > from;
      return steps.slice(Math.max(0, at - 8), at + 9).find((step) => changesContent(step) && overlaps(step));
    }
    let spans = this.changes.get(path);
    if (!spans) {
      this.changes.set(path, (spans = new SpanIndex()));
      for (const step of steps.filter(changesContent))
        spans.add({ start: step.cause.start, end: step.cause.end, step });
    }
    return spans.during(from, to)?.step;
  }

  /** What the listings between two positions say of a file, from the latest back to the first that shows it whole. */
  listedBefore(path: string, seq: number, after: number): ListedFile[] {
    return this.queryListings(path, countBefore(this.timeline.listings, seq) - 1, -1, after);
  }

  /** The same from the earliest on. Today's folder comes last, unless an exact listing makes it needless. */
  listedAfter(path: string, seq: number, before: number): ListedFile[] {
    const { listings, todayListing: today } = this.timeline;
    const found = this.queryListings(path, countBefore(listings, seq), 1, before);
    const last = found.at(-1);
    if (!today || today.seq < seq || today.seq >= before) return found;
    if (last && (isConclusive(last.seen) || last.listing.seq >= today.seq)) return found;
    const seen = today.seen(path);
    return seen ? [...found, { listing: today, seen }] : found;
  }

  private queryListings(path: string, index: number, direction: 1 | -1, limit: number): ListedFile[] {
    const found: ListedFile[] = [];
    for (let asked = 0; asked < MAX_SILENT_LISTINGS; asked++) {
      const listing = this.timeline.listings[index + asked * direction];
      if (!listing || (limit - listing.seq) * direction <= 0) break;
      const seen = listing.seen(path);
      if (seen) found.push({ listing, seen });
      if (seen && isWholeFile(seen)) break;
    }
    return found;
  }

  private inheritedSteps(folder: string): FileStep[] {
    const steps = this.timeline.stepsAt.get(folder);
    return getOrCompute(this.inherited, folder, () => steps?.filter(affectsChildren) ?? NO_STEPS);
  }
}
