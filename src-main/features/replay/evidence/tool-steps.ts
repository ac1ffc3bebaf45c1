// Adds steps for what the agent's file tools read and changed. Their text is not loaded until a cut needs it.
import { toFileEntry } from '../../../platform/folders/folder';
import type { Barrier, ChangeEvent, FileEdit, Observation } from '../../sessions/shared/events';
import { applyEdit, undoEdit } from '../content/edits';
import { FileBody } from '../content/file-body';
import { LOG_END, type Timeline } from '../timeline';
import { DOUBT, type FileVersion, type ObservedFile, PRESENT, type StepAction, type StepCause } from './steps';

export const TOOL_DESCRIPTIONS: Record<Observation['source'] | ChangeEvent['kind'], string> = {
  read: 'a read',
  'pre-image': 'the text that an edit found',
  backup: 'the agent’s backup',
  snapshot: 'the agent’s snapshot',
  write: 'a write',
  edit: 'an edit',
  delete: 'a deletion',
  move: 'a move',
};

export function editAction(edit: () => FileEdit): StepAction {
  const by =
    (change: typeof applyEdit) =>
    (body: FileBody): FileVersion | undefined => {
      const { text } = body;
      const changed = text === undefined ? undefined : change(text, edit());
      return changed && { body: FileBody.ofText(changed.text), exact: changed.exact };
    };
  return { kind: 'edit', apply: by(applyEdit), undo: by(undoEdit) };
}

/** Resolves links and indexes the result. Where a change through a link lands is uncertain, so it adds a barrier. */
export function addLinkedFile(timeline: Timeline, path: string, cause: StepCause, changes: boolean): string {
  const real = timeline.pathIndex.resolveLinks(path);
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
    readonly cause: StepCause,
    readonly path: string,
    private readonly throughLink: boolean,
  ) {}

  get snapshot(): { copiedAt?: number } | undefined {
    return this.event.source === 'snapshot' ? this.event : undefined;
  }

  get isRead(): boolean {
    return this.event.source === 'read' || this.event.source === 'pre-image';
  }

  seen(): ObservedFile {
    const { timeline, path, throughLink } = this;
    const { seen, end, copiedAt } = this.event;
    if (seen.form !== 'bytes') return seen;
    // The agent reuses an older copy while the mtime is unchanged, so it misses a replacement that kept the mtime.
    if (copiedAt !== undefined && timeline.backdating.during(path, copiedAt, end)) return PRESENT;
    const mayBeStale = copiedAt !== undefined && timeline.backdatingAnywhere.during(copiedAt, end);
    // A path that is a link at one time may have been a file of its own at this one.
    return mayBeStale || throughLink ? { form: 'entry', entry: toFileEntry(seen.bytes), exact: false } : seen;
  }
}

export function addObservation(timeline: Timeline, event: Observation, cause: StepCause): void {
  const name = timeline.pathIndex.nameFor(event.path);
  const path = addLinkedFile(timeline, name, cause, false);
  const time = event.source === 'snapshot' || event.end === Infinity ? event.start : event.end;
  timeline.add(time, new ObservationStep(timeline, event, cause, path, path !== name));
}

export function addChange(timeline: Timeline, event: ChangeEvent, cause: StepCause): void {
  const time = event.end === Infinity ? event.start : event.end;
  const name = timeline.pathIndex.nameFor(event.path);
  const path = event.kind === 'write' || event.kind === 'edit' ? addLinkedFile(timeline, name, cause, true) : name;
  switch (event.kind) {
    case 'write': {
      const make: (StepAction & { kind: 'write' })['make'] = (read) => {
        const bom = event.keepsBom && read(path)?.body.text?.startsWith('\ufeff') ? '\ufeff' : '';
        return { body: FileBody.ofText(bom + event.text), exact: true };
      };
      return void timeline.addStep(time, cause, path, { kind: 'write', make, probablyNew: event.probablyNew });
    }
    case 'edit': {
      const action = editAction(() => event.edit);
      return void timeline.addStep(time, cause, path, action);
    }
    case 'delete':
      timeline.pathIndex.addFile(path);
      return void timeline.addStep(time, cause, path, { kind: 'delete' });
    case 'move': {
      const to = timeline.pathIndex.nameFor(event.to);
      for (const file of [path, to]) timeline.pathIndex.addFile(file);
      if (to !== path) timeline.addStep(time, cause, path, { kind: 'transfer', to, move: true });
    }
  }
}

export function addBarrier(timeline: Timeline, { paths, gap, start, end }: Barrier, cause: StepCause): void {
  const times = [...new Set([start, Math.min(end, LOG_END)])];
  timeline.addBarrier(times, cause, gap ? DOUBT.gap : DOUBT.command);
  if (gap) timeline.addBackdating(cause, undefined);
  const targets = paths.map((path) => ({
    path: addLinkedFile(timeline, timeline.pathIndex.nameFor(path), cause, false),
  }));
  for (const time of targets.length > 0 ? times : []) timeline.addDoubt(time, cause, DOUBT.writer, targets);
}
