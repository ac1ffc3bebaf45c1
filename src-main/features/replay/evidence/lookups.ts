// Lookups of doubts and time spans. They are stored by folder or glob, so that these need not be expanded to files.
import picomatch from 'picomatch';
import { getOrCompute } from '../../../lib/maps';
import { foldersAbove } from '../../../lib/paths';
import type { Span } from '../../sessions/shared/events';
import { countBefore, type Doubt, type PathTarget } from './steps';

export const globMatcher = (glob: string): ((path: string) => boolean) =>
  picomatch(glob, { noextglob: true, nobrace: true, nonegate: true, windows: false });

/** The folders of a glob before its first wildcard. */
export const globBase = (glob: string): string => /^([^*?[\\]*)\//.exec(glob)?.[1] ?? '';

interface GlobGroup<Group> {
  matches(path: string): boolean;
  group: Group;
}

/** Keeps one group of items for each target, and finds the groups whose target covers a path. */
class TargetIndex<Group> {
  private readonly byPath = new Map<string, Group>();
  private readonly byBase = new Map<string, Map<string, GlobGroup<Group>>>();
  private readonly found = new Map<string, Group[]>();

  constructor(private readonly create: () => Group) {}

  groupFor(target: PathTarget): Group {
    if (this.found.size > 0) this.found.clear();
    if ('path' in target) return getOrCompute(this.byPath, target.path, this.create);
    const { glob } = target;
    const globs = getOrCompute(this.byBase, globBase(glob), () => new Map<string, GlobGroup<Group>>());
    return getOrCompute(globs, glob, () => ({ matches: globMatcher(glob), group: this.create() })).group;
  }

  groupsCovering(path: string): Group[] {
    if (this.byPath.size + this.byBase.size === 0) return [];
    let groups = this.found.get(path);
    if (groups) return groups;
    const places = [path, ...foldersAbove(path)];
    groups = places.flatMap((place) => this.byPath.get(place) ?? []);
    for (const place of places) {
      for (const glob of this.byBase.get(place)?.values() ?? [])
        if (places.some((name) => name !== '' && glob.matches(name))) groups.push(glob.group);
    }
    this.found.set(path, groups);
    return groups;
  }
}

export const strongerDoubt = (a?: Doubt, b?: Doubt): Doubt | undefined => (a && a.level >= (b?.level ?? 0) ? a : b);

/** Everything that may have changed a file without the log showing it, by path and position. */
export class DoubtIndex {
  private readonly index = new TargetIndex(() => new Map<number, Doubt[]>());

  add(target: PathTarget, doubt: Doubt): void {
    const levels = this.index.groupFor(target);
    const doubts = getOrCompute(levels, doubt.level, () => []);
    doubts.splice(countBefore(doubts, doubt.seq), 0, doubt);
  }

  /** The strongest doubt strictly between two positions, which may be given in either order. */
  between(path: string, a: number, b: number): Doubt | undefined {
    let strongest: Doubt | undefined;
    for (const levels of this.index.groupsCovering(path)) {
      for (const doubts of levels.values()) {
        const last = doubts[countBefore(doubts, Math.max(a, b)) - 1];
        if (last && last.seq > Math.min(a, b)) strongest = strongerDoubt(strongest, last);
      }
    }
    return strongest;
  }
}

export class SpanIndex<Item extends Span> {
  private readonly items: Item[] = [];
  /** For each item in order of start, the item up to there that ends last. */
  private longest?: { seq: number; item: Item }[];

  add(item: Item): void {
    this.items.push(item);
    this.longest = undefined;
  }

  /** An item that was in progress at some time strictly between `from` and `to`. */
  during(from: number, to: number): Item | undefined {
    if (!this.longest) {
      let item: Item | undefined;
      this.longest = this.items
        .sort((a, b) => a.start - b.start)
        .map((next) => ({ seq: next.start, item: (item = item && item.end >= next.end ? item : next) }));
    }
    const item = this.longest[countBefore(this.longest, to) - 1]?.item;
    return item && item.end > from ? item : undefined;
  }
}

/** Spans of time that concern only some files. */
export class SpansByPath<Item extends Span> {
  private readonly index = new TargetIndex(() => new SpanIndex<Item>());

  add(target: PathTarget, item: Item): void {
    this.index.groupFor(target).add(item);
  }

  during(path: string, from: number, to: number): Item | undefined {
    for (const spans of this.index.groupsCovering(path)) {
      const item = spans.during(from, to);
      if (item) return item;
    }
    return undefined;
  }
}
