// Adds steps for what the agent's file tools read and changed. Their text is not loaded until a cut needs it.
import type { Barrier, Change, Edit, Observation } from '../model/events';
import { fileOf } from '../platform/folder';
import { Body } from './body';
import { applyEdit, undoEdit } from './edits';
import { type Action, type Cause, PRESENT, type Seen, SUSPICION, type Version } from './steps';
import { LOG_END, type Timeline } from './timeline';

export const DESCRIPTIONS: Record<Observation['source'] | Change['kind'], string> = {
  read: 'a read',
  'pre-image': 'the text that an edit found',
  backup: 'the agent’s backup',
  snapshot: 'the agent’s snapshot',
  write: 'a write',
  edit: 'an edit',
  delete: 'a deletion',
  move: 'a move',
};

export function editAction(edit: () => Edit): Action {
  const by =
    (change: typeof applyEdit) =>
    (body: Body): Version | undefined => {
      const { text } = body;
      const changed = text === undefined ? undefined : change(text, edit());
      return changed && { body: Body.ofText(changed.text), exact: changed.exact };
    };
  return { kind: 'edit', apply: by(applyEdit), undo: by(undoEdit) };
}

/** Resolves links and indexes the result. Where a change through a link lands is uncertain, so it adds a barrier. */
export function fileBehind(timeline: Timeline, path: string, cause: Cause, changes: boolean): string {
  const real = timeline.pathIndex.throughLinks(path);
  if (real !== path && changes) timeline.barriers.add(cause);
  timeline.pathIndex.addFile(real);
  return real;
}

/** A class with no closures, since a long session has hundreds of thousands of these. */
class ObservationStep {
  readonly kind = 'see';
  seq = -1;

  constructor(
    private readonly timeline: Timeline,
    private readonly event: Observation,
    readonly cause: Cause,
    readonly path: string,
    private readonly throughLink: boolean,
  ) {}

  get snapshot(): { copiedAt?: number } | undefined {
    return this.event.source === 'snapshot' ? this.event : undefined;
  }

  get isRead(): boolean {
    return this.event.source === 'read' || this.event.source === 'pre-image';
  }

  seen(): Seen {
    const { timeline, path, throughLink } = this;
    const { seen, end, copiedAt } = this.event;
    if (seen.form !== 'bytes') return seen;
    // The agent reuses an older copy while the mtime is unchanged, so it misses a replacement that kept the mtime.
    if (copiedAt !== undefined && timeline.backdating.during(path, copiedAt, end)) return PRESENT;
    const mayBeStale = copiedAt !== undefined && timeline.backdatingAnywhere.during(copiedAt, end);
    // A path that is a link at one time may have been a file of its own at this one.
    return mayBeStale || throughLink ? { form: 'entry', entry: fileOf(seen.bytes), exact: false } : seen;
  }
}

export function addObservation(timeline: Timeline, event: Observation, cause: Cause): void {
  const name = timeline.pathIndex.nameFor(event.path);
  const path = fileBehind(timeline, name, cause, false);
  const time = event.source === 'snapshot' || event.end === Infinity ? event.start : event.end;
  timeline.add(time, new ObservationStep(timeline, event, cause, path, path !== name));
}

export function addChange(timeline: Timeline, event: Change, cause: Cause): void {
  const time = event.end === Infinity ? event.start : event.end;
  const name = timeline.pathIndex.nameFor(event.path);
  const path = event.kind === 'write' || event.kind === 'edit' ? fileBehind(timeline, name, cause, true) : name;
  switch (event.kind) {
    case 'write': {
      const make: (Action & { kind: 'write' })['make'] = (read) => {
        const bom = event.keepsBom && read(path)?.body.text?.startsWith('\ufeff') ? '\ufeff' : '';
        return { body: Body.ofText(bom + event.text), exact: true };
      };
      return void timeline.step(time, cause, path, { kind: 'write', make, probablyNew: event.probablyNew });
    }
    case 'edit': {
      const action = editAction(() => event.edit);
      return void timeline.step(time, cause, path, action);
    }
    case 'delete':
      timeline.pathIndex.addFile(path);
      return void timeline.step(time, cause, path, { kind: 'delete' });
    case 'move': {
      const to = timeline.pathIndex.nameFor(event.to);
      for (const file of [path, to]) timeline.pathIndex.addFile(file);
      if (to !== path) timeline.step(time, cause, path, { kind: 'transfer', to, move: true });
    }
  }
}

export function addBarrier(timeline: Timeline, { paths, gap, start, end }: Barrier, cause: Cause): void {
  const times = [...new Set([start, Math.min(end, LOG_END)])];
  timeline.barrier(times, cause, gap ? SUSPICION.gap : SUSPICION.command);
  if (gap) timeline.keeper(cause, undefined);
  const targets = paths.map((path) => ({ path: fileBehind(timeline, timeline.pathIndex.nameFor(path), cause, false) }));
  for (const time of targets.length > 0 ? times : []) timeline.doubt(time, cause, SUSPICION.writer, targets);
}
