// Opens the repositories that are relevant to a session. One that cannot be read gives a warning, and less certainty.
import path from 'node:path';
import { badInput, notFound } from '../../../lib/errors';
import { baseName, foldersAbove, resolveRecorded } from '../../../lib/paths';
import { count } from '../../../lib/words';
import { type Commit, GitObjectReader } from '../../../platform/git/objects';
import type { Repository } from '../../../platform/git/refs';
import { GitError, type GitObjectSource } from '../../../platform/git/run';
import type { HeadEvent, SavedTree, SessionEvent, Span } from '../../sessions/shared/events';
import type { CausedEvent } from '../evidence/merge-sessions';
import { ABSENT, type ObservedFile, type StepCause } from '../evidence/steps';
import type { ParsedCommand } from '../shell/command-steps';
import { type GitCall, isLiteral } from '../shell/effects';
import type { Timeline } from '../timeline';
import { chooseHeadHistory, overrideHead } from './head/choose';
import { collectFileClues } from './head/file-clues';
import { collectHeadClues } from './head/head-clues';
import type { SessionClock } from './head/reflog';
import { GitHistory } from './history';
import { LfsObjects } from './lfs';
import type { LoggedGit } from './logged-calls';
import { GitRules } from './rules';
import { TreeSeries } from './trees';

/** An agent leaves larger new files out of its snapshots, and may keep an old version of one that grew. */
const MAX_SNAPSHOT_FILE_BYTES = 2 * 1024 * 1024;

export interface GitSources {
  repository?: Repository;
  /** The library's copy of the objects. */
  storedObjects?: string;
  /** The commit that the author says was checked out at a time, by any name that the repository has for it. */
  base?: { name: string; time: number };
}

/** The session's time span, with all the events in the folder from it and from other sessions. */
export interface GitSessionLog extends Span {
  events: CausedEvent[];
  commands: ParsedCommand[];
  timesReliable: boolean;
}

export function listObjectFolders({ repository, storedObjects }: GitSources, events: SessionEvent[]): GitObjectSource {
  const saved = new Set(
    events.flatMap((event) => (event.kind === 'saved-tree' ? path.join(event.gitdir, 'objects') : [])),
  );
  const folders = [...(repository?.folders ?? []), ...(storedObjects ? [storedObjects] : []), ...saved];
  return { folders, shallow: repository?.shallow ?? [], sha256: repository?.sha256 ?? false };
}

/** The stashes that are still listed, and those whose id the log printed when they were dropped. */
export function listStashIds(repository: Repository | undefined, calls: GitCall[]): string[] {
  const dropped = calls.flatMap(
    (git) => /^Dropped .* \(([\da-f]{40,64})\)$/m.exec(git.verb === 'stash' ? (git.output ?? '') : '')?.[1] ?? [],
  );
  return [...new Set([...(repository?.refs['refs/stash']?.log.map(({ to }) => to) ?? []), ...dropped])];
}

/** Takes an id, a branch or a tag, with any `~` and `^` after it. */
export function resolveCommit({ refs, head }: Repository, reader: GitObjectReader, given: string): Commit {
  const [, name = '', steps = ''] = /^([^\s~^]+)([~^\d]*)$/.exec(given) ?? [];
  const ref = ['', 'refs/tags/', 'refs/heads/', 'refs/remotes/']
    .map((folder) => `${folder}${name}`)
    .find((full) => Object.hasOwn(refs, full));
  const id = name === 'HEAD' ? head : (refs[ref ?? '']?.oid ?? /^[\da-f]{4,64}$/i.exec(name)?.[0]);
  const [commit] = id === undefined ? [] : reader.commits([`${id}${steps}`]);
  if (commit) return commit;
  throw notFound(`The project’s repository has no commit ${given}, or more than one by that name.`);
}

export class GitEvidence {
  private readonly reader: GitObjectReader;
  private readonly rules: GitRules;

  constructor(
    private readonly timeline: Timeline,
    private readonly sources: GitSources,
    events: SessionEvent[],
  ) {
    this.reader = new GitObjectReader(listObjectFolders(sources, events));
    this.rules = new GitRules(new LfsObjects(sources.repository, timeline.today));
    if (!sources.repository && !events.some(({ kind }) => kind === 'saved-tree')) return;
    this.rules.ignored.addText('', sources.repository?.exclude ?? '');
    this.rules.load((name) => [...(timeline.today?.copy.entries ?? [])].filter(([file]) => baseName(file) === name));
  }

  /** The calls of git that a command made in the project's own repository. */
  projectCalls({ effects, cause, times }: ParsedCommand): LoggedGit[] {
    // A command that was running at a cut does not tell on which side of it a commit fell.
    if (times.length > 1 || cause.end === Infinity) return [];
    return effects.flatMap((git) =>
      git.kind === 'git' && git.likelihood !== 'unlikely' && this.isInRepository(git.cwd) ? { git, cause } : [],
    );
  }

  /** Works out where HEAD was over time, and sets the timeline's `history`. */
  openHistory(log: GitSessionLog, clock: SessionClock): void {
    const { timeline, reader, rules } = this;
    const { repository, base } = this.sources;
    const isDuring = ({ cause }: { cause: StepCause }): boolean => cause.start <= log.end && cause.end >= log.start;
    const events = log.events.filter(isDuring);
    const heads = events.filter(
      (caused): caused is CausedEvent<HeadEvent> =>
        caused.event.kind === 'head' && this.isInRepository(caused.event.folder),
    );
    if (!repository) {
      if (base)
        throw badInput(`No repository is at hand in which to look for ${base.name}. Give the project with --project.`);
      if (heads.some(({ event: { commit, branch = 'HEAD' } }) => commit ?? branch !== 'HEAD'))
        timeline.warnings.push(
          'The project was a git repository, but its history is not at hand, so the workspace has no .git.',
        );
      return;
    }
    this.readOrWarn('The project’s git history', undefined, () => {
      const calls = new Map(log.commands.map((command) => [command, this.projectCalls(command)]));
      const { start, end, timesReliable } = log;
      const commands = log.commands.filter(isDuring);
      const undated = heads.some(({ event }) => event.undated);
      const clues = {
        start,
        end,
        timesReliable,
        undated,
        requests: clock.requests,
        heads: collectHeadClues(heads, new Map([...calls].filter(([command]) => isDuring(command))), this.isPath),
        files: () => collectFileClues(timeline.pathIndex, events, commands, undated),
      };
      const all = [...calls.values()].flat();
      const chosen = chooseHeadHistory({ repository, reader, log: clues, calls: all, clock, today: timeline.today });
      const head = base
        ? overrideHead(chosen.head, resolveCommit(repository, reader, base.name), base.time)
        : chosen.head;
      const first = log.events.reduce((time, { cause }) => Math.min(time, cause.start), start);
      const history = new GitHistory(repository, reader, rules, head, { start: first, end, calls: all });
      const { paths } = history;
      // The folder merely lies inside someone else's work tree.
      if (repository.prefix !== '' && paths.length === 0) return;
      rules.load((name) => history.trees.named(name));
      for (const file of paths) timeline.pathIndex.addTracked(file);
      for (const file of history.later.rewrittenPaths) timeline.pathIndex.addFile(file, true);
      timeline.history = history;
      timeline.isOtherCheckout = chosen.isOtherCheckout;
      if (repository.branch === '.invalid')
        timeline.warnings.push('The project’s repository is in the reftable format, whose branches are not read.');
    });
  }

  /** Oldest first. */
  readStashes(): Commit[] {
    const { history, timesReliable, isOtherCheckout } = this.timeline;
    if (!history || !timesReliable || isOtherCheckout) return [];
    const calls = history.log.calls.map(({ git }) => git);
    const ids = listStashIds(history.repository, calls);
    return this.readOrWarn('The project’s stashes', [], () => this.reader.commits(ids).sort((a, b) => a.time - b.time));
  }

  /** Adds a listing for each snapshot that the agent saved as a git tree. */
  addSavedTrees(saved: { event: SavedTree; cause: StepCause }[]): void {
    const { timeline, reader, rules } = this;
    if (saved.length === 0) return;
    this.readOrWarn('The agent’s snapshots', undefined, () => {
      const ids = saved.map(({ event }) => event.tree).filter((tree) => /^[\da-f]+$/.test(tree));
      const there = reader.resolve([...new Set(ids)], 'tree');
      const usable = saved.filter(({ event }) => there.has(event.tree));
      if (usable.length < saved.length)
        timeline.warnings.push(`${count(saved.length - usable.length, 'snapshot')} of the agent’s could not be found.`);
      const usableIds = usable.map(({ event }) => event.tree);
      const trees = new TreeSeries(reader, usableIds, { prefix: timeline.history?.repository.prefix });
      rules.load((name) => trees.named(name));
      for (const file of trees.paths) timeline.pathIndex.addFile(file, true);

      usable.forEach(({ event, cause }, index) => {
        const seen = (file: string): ObservedFile | undefined => {
          const entry = trees.at(file, index);
          if (!rules.isTrackable(file) || (timeline.today?.body(file)?.content.size ?? 0) > MAX_SNAPSHOT_FILE_BYTES)
            return undefined;
          if (entry !== null) return rules.seen(file, entry, true);
          return trees.hidesBelow(file, index) ? undefined : ABSENT;
        };
        const snapshotFor = event.forRequest && cause.request > 0 ? cause.request : undefined;
        timeline.addListing(event.forRequest ? event.start : event.end, { cause, seen, snapshotFor });
      });
    });
  }

  /** False for a folder elsewhere, and for one in a repository of its own inside the project. */
  private isInRepository(recorded: string | undefined): boolean {
    if (recorded === undefined || !isLiteral(recorded)) return true;
    const { pathIndex, today } = this.timeline;
    const name = pathIndex.nameFor(recorded);
    if (name.startsWith('/')) return !!this.sources.repository?.prefix && pathIndex.root.startsWith(`${recorded}/`);
    return ![name, ...foldersAbove(name)].some((folder) => today?.copy.leftOut.includes(`${folder}/.git`));
  }

  /** Tells a path from a branch or commit, among the words of `git checkout` and `git reset`. */
  private readonly isPath = (word: string, { cwd }: GitCall): boolean => {
    const { pathIndex } = this.timeline;
    const refs = this.sources.repository?.refs ?? {};
    const prefixes = ['refs/heads/', 'refs/remotes/origin/', 'refs/remotes/', 'refs/tags/'];
    if (prefixes.some((prefix) => Object.hasOwn(refs, prefix + word))) return false;
    const name = pathIndex.nameFor(resolveRecorded(cwd, word));
    return !isLiteral(word) || pathIndex.isFile(name) || pathIndex.isFolder(name) || /\.[a-z]\w*$|\/$/i.test(word);
  };

  private readOrWarn<T>(what: string, otherwise: T, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      this.timeline.warnings.push(`${what} cannot be read (${error.message}), so replay does without.`);
      return otherwise;
    }
  }
}
