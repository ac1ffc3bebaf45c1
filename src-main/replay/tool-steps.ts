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
export function fileBehind(line: Timeline, path: string, cause: Cause, changes: boolean): string {
  const real = line.places.throughLinks(path);
  if (real !== path && changes) line.barriers.add(cause);
  line.places.addFile(real);
  return real;
}

/** A class with no closures, since a long session has hundreds of thousands of these. */
class ObservationStep {
  readonly kind = 'see';
  seq = -1;

  constructor(
    private readonly line: Timeline,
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
    const { line, path, throughLink } = this;
    const { seen, end, copiedAt } = this.event;
    if (seen.form !== 'bytes') return seen;
    // The agent reuses an older copy while the mtime is unchanged, so it misses a replacement that kept the mtime.
    if (copiedAt !== undefined && line.keepers.during(path, copiedAt, end)) return PRESENT;
    const mayBeStale = copiedAt !== undefined && line.blindKeepers.during(copiedAt, end);
    // A path that is a link at one time may have been a file of its own at this one.
    return mayBeStale || throughLink ? { form: 'entry', entry: fileOf(seen.bytes), exact: false } : seen;
  }
}

export function addObservation(line: Timeline, event: Observation, cause: Cause): void {
  const name = line.places.nameFor(event.path);
  const path = fileBehind(line, name, cause, false);
  const time = event.source === 'snapshot' || event.end === Infinity ? event.start : event.end;
  line.add(time, new ObservationStep(line, event, cause, path, path !== name));
}

export function addChange(line: Timeline, event: Change, cause: Cause): void {
  const time = event.end === Infinity ? event.start : event.end;
  const name = line.places.nameFor(event.path);
  const path = event.kind === 'write' || event.kind === 'edit' ? fileBehind(line, name, cause, true) : name;
  switch (event.kind) {
    case 'write': {
      const make: (Action & { kind: 'write' })['make'] = (read) => {
        const bom = event.keepsBom && read(path)?.body.text?.startsWith('\ufeff') ? '\ufeff' : '';
        return { body: Body.ofText(bom + event.text), exact: true };
      };
      return void line.step(time, cause, path, { kind: 'write', make, probablyNew: event.probablyNew });
    }
    case 'edit': {
      const action = editAction(() => event.edit);
      return void line.step(time, cause, path, action);
    }
    case 'delete':
      line.places.addFile(path);
      return void line.step(time, cause, path, { kind: 'delete' });
    case 'move': {
      const to = line.places.nameFor(event.to);
      for (const file of [path, to]) line.places.addFile(file);
      if (to !== path) line.step(time, cause, path, { kind: 'transfer', to, move: true });
    }
  }
}

export function addBarrier(line: Timeline, { paths, gap, start, end }: Barrier, cause: Cause): void {
  const times = [...new Set([start, Math.min(end, LOG_END)])];
  line.barrier(times, cause, gap ? SUSPICION.gap : SUSPICION.command);
  if (gap) line.keeper(cause, undefined);
  const targets = paths.map((path) => ({ path: fileBehind(line, line.places.nameFor(path), cause, false) }));
  for (const time of targets.length > 0 ? times : []) line.doubt(time, cause, SUSPICION.writer, targets);
}
