// Adds steps for what a shell command did. An effect that is too uncertain to be a step becomes a doubt.
import { baseName, parentPath } from '../../../lib/paths';
import type { ReportedChange } from '../../sessions/shared/events';
import { FileBody } from '../content/file-body';
import type { PathIndex } from '../evidence/path-index';
import {
  DOUBT,
  type FileVersion,
  joinSubpath,
  type ReadVersion,
  type Sequenced,
  type StepAction,
  type StepCause,
  subpathUnder,
} from '../evidence/steps';
import { addLinkedFile, editAction } from '../evidence/tool-steps';
import type { Timeline } from '../timeline';
import { type GitCall, HOLE, isLiteral, isSure, knownText, type OpaqueRun, type ShellEffect } from './effects';
import { addOutputObservation, addTrailingObservation } from './observation-steps';
import { backdatingTarget, isTooVague, toPathTarget, touchedPaths } from './targets';
import { toWriteAction } from './write-actions';

/** A logged command, with its parsed effects. */
export interface ParsedCommand {
  cause: StepCause;
  text: string;
  cwd: string;
  exitCode?: number;
  output(): string | undefined;
  effects: ShellEffect[];
  changed?: ReportedChange[];
  /** Its time on the timeline: its end. If a request came while it ran, both its start and its end. */
  times: [number, ...number[]];
  /** The opaque programs, each with its positions on the timeline. */
  runs: { run: OpaqueRun; positions: Sequenced[] }[];
  /** Just before its first step, and just after its last. */
  bounds?: [Sequenced, Sequenced];
}

/** Indexes the paths that a command names, so that wildcards and folder moves can be resolved against all of them. */
export function indexCommandPaths({ pathIndex }: Timeline, { effects, changed = [] }: ParsedCommand): void {
  for (const { path } of changed) pathIndex.addFile(pathIndex.nameFor(path));
  for (const effect of effects.filter(({ likelihood }) => likelihood !== 'unlikely')) {
    if (effect.kind === 'list') {
      const folder = pathIndex.nameFor(effect.folder);
      for (const name of effect.names ?? []) {
        const path = pathIndex.nameFor(`${effect.folder}/${name.replace(/\/$/, '')}`);
        if (name.endsWith('/')) pathIndex.addFolder(path);
        else if (!folder.startsWith('/') && (effect.covers !== 'names' || /.\.\w+$/.test(name)))
          pathIndex.addFile(path);
      }
    }
    if (!('path' in effect) || !isLiteral(effect.path) || (effect.kind === 'see' && !effect.seen)) continue;
    const path = pathIndex.nameFor(effect.path);
    if (effect.kind === 'mkdir') pathIndex.addFolder(path);
    else if (effect.kind === 'link') pathIndex.addLink(path, effect.target);
    if (effect.kind !== 'mkdir' && effect.kind !== 'remove' && effect.kind !== 'chmod') pathIndex.addFile(path);
  }
}

export class CommandSteps {
  /** Folders that a command had made by now. */
  private readonly made = new Set<string>();
  /** Each move or copy, for finding the other names of the files that a folder took along. */
  private readonly transfers: [string, string][] = [];

  private readonly pathIndex: PathIndex;

  constructor(
    private readonly timeline: Timeline,
    private readonly addGit: (git: GitCall & ShellEffect, call: ParsedCommand) => void,
  ) {
    this.pathIndex = timeline.pathIndex;
  }

  add(call: ParsedCommand): void {
    const { timeline, pathIndex } = this;
    const { cause, times, effects } = call;
    const first = timeline.insert(times[0], { cause });
    const reported = this.preferredReports(call);
    const isWithinTurn = times.length === 1;
    for (const effect of effects) {
      if (effect.kind === 'run') {
        call.runs.push({ run: effect, positions: times.map((time) => timeline.insert(time, { cause })) });
        timeline.addBarrier(times, cause);
      } else if (effect.kind === 'git') this.addGit(effect, call);
      else if (effect.kind === 'see' || effect.kind === 'list') {
        if (isWithinTurn && isSure(effect)) addOutputObservation(timeline, effect, call);
      } else {
        const skipped = 'path' in effect && effect.kind !== 'chmod' && reported.has(pathIndex.nameFor(effect.path));
        const resolved = isSure(effect) && (skipped || this.addChange(effect, call));
        const stillWriting = !isWithinTurn && effect.kind === 'write' && knownText(effect.pieces) === undefined;
        if (!resolved || stillWriting) this.addDoubt(effect, call);
        const isExact = resolved && isWithinTurn && effect.likelihood === 'certain';
        if (!isExact && effect.kind !== 'mkdir' && effect.kind !== 'chmod') timeline.addBarrier(times, cause);
        if (effect.kind === 'write' && isWithinTurn) addTrailingObservation(timeline, effect, call);
      }
    }
    for (const [path, change] of reported) this.addReported(path, change, call);
    if (reported.size > 0) timeline.addBarrier(times, cause);
    call.bounds = [first, timeline.insert(times.at(-1) ?? times[0], { cause })];
  }

  /** A file inside a folder that was moved or copied may be known by only one of its names. */
  finish(): void {
    const { pathIndex } = this;
    const carry = (from: string, to: string): void => {
      for (const path of pathIndex.below(from).filter((name) => pathIndex.isFile(name)))
        pathIndex.addFile(joinSubpath(to, subpathUnder(from, path) ?? ''));
    };
    for (const [from, to] of this.transfers.toReversed()) if (subpathUnder(to, from) === undefined) carry(to, from);
    for (const [from, to] of this.transfers) if (subpathUnder(from, to) === undefined) carry(from, to);
    for (const ends of this.transfers)
      if (!ends.some((path) => pathIndex.isFolder(path))) for (const path of ends) pathIndex.addFile(path);
  }

  /** The files for which the agent's own diff says more than the command's text does. */
  private preferredReports({ changed = [], effects, times }: ParsedCommand): Map<string, ReportedChange> {
    const { pathIndex } = this;
    const reported = new Map<string, ReportedChange>();
    const runs = effects.some(({ kind }) => kind === 'run');
    const unclear = new Set<string>();
    const named = new Set<string>();
    for (const effect of effects)
      if (effect.kind === 'write' && !isLiteral(knownText(effect.pieces) ?? HOLE))
        unclear.add(pathIndex.nameFor(effect.path));
    for (const effect of effects.filter(isSure))
      for (const path of touchedPaths(effect).changed) named.add(pathIndex.nameFor(path));
    for (const change of times.length === 1 ? changed : []) {
      const path = pathIndex.nameFor(change.path);
      const byGit = effects.some(({ kind }) => kind === 'git') && !change.hunks;
      if (unclear.has(path) ? change.hunks : runs && !named.has(path) && !byGit) reported.set(path, change);
    }
    return reported;
  }

  private addReported(path: string, { change, hunks }: ReportedChange, { cause, times: [time] }: ParsedCommand): void {
    const step = (action: StepAction): void =>
      void this.timeline.addStep(time, cause, path, { ...action, unsure: true });
    if (change === 'removed') return step({ kind: 'delete' });
    const action = editAction(() => ({ form: 'loose-diff', hunks: hunks ?? [] }));
    if (change === 'changed')
      return step(hunks ? action : { kind: 'edit', apply: () => undefined, undo: () => undefined });
    const make = (read: ReadVersion): FileVersion | undefined =>
      hunks && action.kind === 'edit' ? action.apply(FileBody.ofText(''), read) : undefined;
    step({ kind: 'write', make, probablyNew: true });
  }

  /** The paths that a word names. Undefined if it has a hole. */
  private resolve(recorded: string): string[] | undefined {
    const target = isTooVague(recorded) ? undefined : toPathTarget(this.pathIndex, recorded);
    return target && ('path' in target ? [target.path] : this.pathIndex.matching(target.glob));
  }

  /** False if the files that it changed cannot be identified. */
  private addChange(
    effect: Exclude<ShellEffect, { kind: 'run' | 'git' | 'see' | 'list' }>,
    call: ParsedCommand,
  ): boolean {
    if (effect.kind === 'transfer') return this.addTransfer(effect, call);
    const { timeline, pathIndex } = this;
    const { cause } = call;
    const [time] = call.times;
    const literal = isLiteral(effect.path);
    const paths = this.resolve(effect.path);
    if (!paths || paths.includes('') || (!literal && ['write', 'mkdir', 'link'].includes(effect.kind))) return false;
    for (const path of paths) {
      const step = (action: StepAction, at = path): void =>
        void timeline.addStep(time, cause, at, { ...action, unsure: effect.likelihood !== 'certain' });
      if (effect.kind === 'write' || effect.kind === 'rewrite') {
        step(toWriteAction(effect, pathIndex), addLinkedFile(timeline, path, cause, true));
      } else if (effect.kind === 'remove') {
        if (!pathIndex.isFolder(path)) pathIndex.addFile(path);
        const real = joinSubpath(pathIndex.resolveLinks(parentPath(path)), `/${baseName(path)}`);
        step({ kind: 'delete', optional: effect.force || !literal }, path.startsWith('/') ? path : real);
      } else if (effect.kind === 'mkdir') {
        this.made.add(path);
        step({ kind: 'mkdir', wasAbsent: !effect.parents });
      } else if (effect.kind === 'link') {
        step({ kind: 'link', target: effect.target });
        timeline.addBackdating(cause, { path });
      } else step({ kind: 'chmod', executable: effect.executable });
    }
    return true;
  }

  private addTransfer(effect: ShellEffect & { kind: 'transfer' }, { cause, times: [time] }: ParsedCommand): boolean {
    const { timeline, pathIndex } = this;
    const { sources, move, keepsTimes } = effect;
    const isUnresolvable = (source: string): boolean =>
      isTooVague(source) || (move && !backdatingTarget(pathIndex, source.replace(/[\ufdd1\ufdd2]/g, '_')));
    if (!isLiteral(effect.to) || sources.some(isUnresolvable)) return false;
    const named = pathIndex.nameFor(effect.to);
    const to = pathIndex.resolveLinks(named);
    let certain = to === named;
    for (const source of sources) {
      const optional = !isLiteral(source);
      for (const from of this.resolve(source) ?? []) {
        const inside = joinSubpath(to, `/${baseName(from)}`);
        const isFile = !pathIndex.isFolder(from) && (pathIndex.isFile(from) || /.\.\w+$/.test(baseName(from)));
        const seenInside = pathIndex.isFile(inside) || pathIndex.isFolder(inside);
        const into =
          effect.into ?? (optional || (pathIndex.isFolder(to) && (isFile || seenInside || this.made.has(to))));
        // Whether a path is a folder today does not always say what it was then.
        certain &&=
          effect.into !== undefined ||
          (into ? isFile && this.made.has(to) : !pathIndex.isFolder(to) && pathIndex.isFile(to));
        const target = into ? inside : to;
        if (target === from || target === '' || from === '') certain = false;
        else {
          const unsure = !certain || effect.likelihood !== 'certain';
          timeline.addStep(time, cause, from, { kind: 'transfer', to: target, move, optional, unsure });
          this.transfers.push([from, target]);
          if (isFile) pathIndex.addFile(target);
        }
      }
    }
    if (keepsTimes)
      for (const path of touchedPaths(effect).moved) timeline.addBackdating(cause, backdatingTarget(pathIndex, path));
    if (!certain || !sources.every(isLiteral)) timeline.barriers.add(cause);
    return true;
  }

  private addDoubt(effect: ShellEffect, { cause, times }: ParsedCommand): void {
    const { timeline, pathIndex } = this;
    const { changed, moved } = touchedPaths(effect);
    const targets = changed.flatMap((path) => toPathTarget(pathIndex, path) ?? []);
    const level = effect.likelihood === 'unlikely' ? DOUBT.mention : DOUBT.writer;
    for (const time of times) timeline.addDoubt(time, cause, level, targets);
    for (const path of moved) timeline.addBackdating(cause, backdatingTarget(pathIndex, path));
  }
}
