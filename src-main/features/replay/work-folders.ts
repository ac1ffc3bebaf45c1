// Finds the folder in which each request was worked. A session may move on to a git worktree, or to another project.
import { parentPath, relativeToRoot, resolveRecorded } from '../../lib/paths';
import type { ChangeEvent, CommandEvent, SessionEvent } from '../sessions/shared/events';
import type { Session } from '../sessions/shared/session';
import { countBelow } from './evidence/steps';
import { parseGitOperands } from './git/logged-calls';
import { isLiteral } from './shell/effects';
import { parseShellCommand } from './shell/parse-command';
import { touchedPaths } from './shell/targets';
import { INSTANT } from './timeline';

/** Where Claude Code and the common skills put worktrees inside a project. */
const NESTED_WORKTREE = /^.*?\/(\.claude\/worktrees|\.worktrees)\/[^/]+(?=\/|$)/;
/** An agent falls back on a folder like this when its own is gone. It holds many projects, and is none. */
const HOME_OR_ABOVE = /^([a-z]:)?\/((Users|home)(\/[^/]+)?|root|tmp)?$/i;

/** All paths are as recorded. */
export interface WorkFolder {
  root: string;
  /** Other names of the same folder, where it was renamed during the session. */
  aliases: string[];
  /** It shares its repository with the folder in which the session began. */
  isWorktree: boolean;
  /** The worktrees inside it, which are no part of it. */
  nested: string[];
  /** When `root` stopped existing. The agent's later snapshots report files as absent that were only moved with it. */
  vanishedAt?: number;
}

const containsPath = (folder: string, path: string): boolean => relativeToRoot(folder, path) !== undefined;

function worktreeAddedBy(command: CommandEvent): string[] {
  return parseShellCommand(command).effects.flatMap((git) => {
    if (git.kind !== 'git' || git.verb !== 'worktree' || git.likelihood === 'unlikely') return [];
    const [action, folder = ''] = parseGitOperands(git).words;
    return action === 'add' && isLiteral(git.cwd + folder) ? resolveRecorded(git.cwd, folder) : [];
  });
}

const isChange = (event: SessionEvent): event is ChangeEvent =>
  event.kind === 'write' || event.kind === 'edit' || event.kind === 'delete' || event.kind === 'move';

const changedPaths = (events: SessionEvent[]): string[] => events.filter(isChange).map(({ path }) => path);

class Checkouts {
  /** The longest first, so that the innermost is found first. */
  readonly worktrees: string[];
  readonly others: string[];

  constructor({ root, worktrees, requests, events }: Session, registered: string[]) {
    const added = events
      .filter((event): event is CommandEvent => event.kind === 'command' && event.text.includes('worktree'))
      .flatMap(worktreeAddedBy);
    const used = new Set([...requests.flatMap(({ folder }) => folder ?? []), ...changedPaths(events)]);
    const known = [...worktrees, ...registered, ...added];
    const usual = [...used].flatMap((path) =>
      known.some((folder) => containsPath(folder, path)) ? [] : (NESTED_WORKTREE.exec(path)?.[0] ?? []),
    );
    this.worktrees = [...new Set([...known, ...usual])]
      .filter((folder) => !containsPath(folder, root))
      .sort((a, b) => b.length - a.length);
    this.others = [root];
  }

  findContaining(path: string): string | undefined {
    return [...this.worktrees, ...this.others].find((folder) => containsPath(folder, path));
  }

  /** The checkout that holds a working folder, which is a new one if none does. */
  enter(folder: string | undefined): string | undefined {
    if (folder === undefined) return undefined;
    if (this.findContaining(folder) === undefined && !HOME_OR_ABOVE.test(folder)) this.others.push(folder);
    return this.findContaining(folder);
  }

  /** The checkout that most of the paths lie in. `usual` wins a tie, and over any folder that merely lies above it. */
  findMostUsed(paths: string[], usual: string): string | undefined {
    const counts = new Map([[usual, 0]]);
    for (const path of paths) {
      const folder = this.findContaining(path);
      const counted =
        folder !== undefined && !this.worktrees.includes(folder) && containsPath(usual, path) ? usual : folder;
      if (counted !== undefined) counts.set(counted, (counts.get(counted) ?? 0) + 1);
    }
    const [[folder, most] = [usual, 0]] = [...counts].sort(([, a], [, b]) => b - a);
    return most > 0 ? folder : undefined;
  }

  /** Changes count first. Without any, the agent worked where it read files and ran commands. */
  findWorkFolder(events: SessionEvent[], asked: string): string {
    const edited = changedPaths(events);
    const editsOutside = edited.length > 0 && edited.every((path) => this.findContaining(path) === undefined);
    if (this.worktrees.length + this.others.length === 1 && !editsOutside) return asked;

    const effects = events.flatMap((event) => (event.kind === 'command' ? parseShellCommand(event).effects : []));
    const gitFolders = effects.flatMap((git) => (git.kind === 'git' && isLiteral(git.cwd) ? git : []));
    // A folder outside is another checkout if the agent edited there and used a repository that it found there.
    const isNew = gitFolders.some(({ verb }) => verb === 'init' || verb === 'clone');
    for (const { cwd } of editsOutside && !isNew ? gitFolders.sort((a, b) => a.cwd.length - b.cwd.length) : [])
      if (edited.some((path) => containsPath(cwd, path))) this.enter(cwd);

    const changed = [...edited, ...effects.flatMap((effect) => touchedPaths(effect).changed.filter(isLiteral))];
    const read = events.flatMap((event) => (event.kind === 'observation' && event.source === 'read' ? event.path : []));
    const ranIn = effects.flatMap((run) => (run.kind === 'run' && run.argv[0] !== 'git' ? run.cwd : []));
    return this.findMostUsed(changed, asked) ?? this.findMostUsed([...read, ...ranIn], asked) ?? asked;
  }
}

/** Git lets only one worktree be on a branch, so a feature branch that goes on in another folder shows a renaming. */
function findFormerName({ events }: Session, folder: string, others: string[]): string | undefined {
  const heads = events.filter((event) => event.kind === 'head');
  const first = heads.find((head) => head.folder === folder);
  const before = first && heads.findLast((head) => head.start < first.start && others.includes(head.folder ?? ''));
  return before?.branch === first?.branch && !/^(main|master|develop|dev|trunk)$/.test(first?.branch ?? '')
    ? before?.folder
    : undefined;
}

/** The time from which the agent’s snapshots, which had files in a folder, lack every one of them for good. */
function findVanishTime({ events }: Session, folder: string): number | undefined {
  const saved = events.flatMap((event) =>
    event.kind === 'observation' && event.source === 'snapshot' && containsPath(folder, event.path) ? event : [],
  );
  const there = saved.filter(({ seen }) => seen.form !== 'absent');
  const lastThere = there.at(-1)?.start ?? Infinity;
  return new Set(there.map(({ path }) => path)).size > 1
    ? saved.find(({ start }) => start > lastThere)?.start
    : undefined;
}

export interface WorkFolders {
  /** That of the session's start comes first, whether or not a request was worked there. */
  all: [WorkFolder, ...WorkFolder[]];
  /** For each request, in order. */
  byRequest: WorkFolder[];
}

/** `registered` are the worktrees that the project's repository lists. */
export function findWorkFolders(session: Session, registered: string[]): WorkFolders {
  const { root, requests, events } = session;
  const checkouts = new Checkouts(session, registered);
  const starts = requests.filter(({ midTurn, n }) => !midTurn || n === 1);
  const times = starts.map(({ time }) => time);
  const turns = starts.map((): SessionEvent[] => []);
  for (const event of events) turns[countBelow(times, event.start + INSTANT) - 1]?.push(event);

  let asked = root;
  const worked = starts.map(({ folder }, turn) => {
    asked = checkouts.enter(folder) ?? asked;
    return checkouts.findWorkFolder(turns[turn] ?? [], asked);
  });

  const folderAt = (name: string): WorkFolder => ({
    root: name,
    aliases: [],
    isWorktree: checkouts.worktrees.includes(name),
    nested: checkouts.worktrees.filter((other) => other !== name && containsPath(name, other)),
    vanishedAt: worked.slice(worked.indexOf(name) + 1).some((other) => other !== name)
      ? findVanishTime(session, name)
      : undefined,
  });
  const first = folderAt(root);
  const byName = new Map([[root, first]]);
  for (const [turn, name] of worked.entries()) {
    if (byName.has(name)) continue;
    // The agent went on beside a folder that had just vanished.
    const left = byName.get(worked[turn - 1] ?? root);
    const isBeside = left && !left.isWorktree && parentPath(left.root) === parentPath(name);
    const moved = isBeside && (left.vanishedAt ?? Infinity) <= (times[turn] ?? 0) + INSTANT ? left : undefined;
    const renamed = checkouts.worktrees.includes(name)
      ? undefined
      : (moved ?? byName.get(findFormerName(session, name, [...byName.keys()]) ?? ''));
    renamed?.aliases.push(name);
    byName.set(name, renamed ?? folderAt(name));
  }
  return {
    all: [first, ...[...new Set(byName.values())].slice(1)],
    byRequest: requests.map(({ time }) => byName.get(worked[countBelow(times, time + INSTANT) - 1] ?? root) ?? first),
  };
}

/** Whether a snapshot misses a file only because it looked for it under a folder name that no longer held. */
export function isStaleSnapshotPath({ root, vanishedAt = Infinity }: WorkFolder, event: SessionEvent): boolean {
  return (
    event.start >= vanishedAt &&
    event.kind === 'observation' &&
    event.source === 'snapshot' &&
    containsPath(root, event.path)
  );
}
