// The library's copy of a project's git objects and of the agent's snapshots. Sessions on one project share it.
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../../lib/limits';
import { tryStat } from '../../../lib/node/disk';
import { sum } from '../../../lib/statistics';
import { formatBytes } from '../../../lib/words';
import { sha256Hex } from '../../../platform/folders/folder';
import { GitObjectReader } from '../../../platform/git/objects';
import { copyHistory } from '../../../platform/git/pack';
import type { Repository } from '../../../platform/git/refs';
import { GitError } from '../../../platform/git/run';
import type { Library } from '../../../platform/library/library';
import type { CommandEvent } from '../../sessions/shared/events';
import type { Session } from '../../sessions/shared/session';
import { listObjectFolders, listStashIds } from '../git/evidence';
import { parseShellCommand } from '../shell/parse-command';

const MAX_IDS_PER_COMMAND = 20;

/** A git `objects` folder, which may not exist. */
export function storedHistoryFolder(library: Pick<Library, 'folder'>, { root }: Pick<Session, 'root'>): string {
  return path.join(library.folder, 'histories', sha256Hex([root]).slice(0, 16));
}

function packedBytes(objects: string): number {
  const folder = path.join(objects, 'pack');
  if (!tryStat(folder)) return 0;
  return sum(fs.readdirSync(folder).map((name) => tryStat(path.join(folder, name))?.size ?? 0));
}

/** Copies the commits and trees that replay may need into the library. Returns warnings for the user. */
export function storeHistory(library: Library, session: Session, repository: Repository | undefined): string[] {
  const trees = session.events.flatMap((event) => (event.kind === 'saved-tree' ? event.tree : []));
  if (!repository && trees.length === 0) return [];
  if (repository?.folders.some((folder) => packedBytes(folder) > LIMITS.keptProjectBytes)) {
    return [
      `The project’s git history is over ${formatBytes(LIMITS.keptProjectBytes)}, so it stays where it is, and is needed there.`,
    ];
  }
  const gitCommands = session.events.filter(
    (event): event is CommandEvent => event.kind === 'command' && event.text.includes('git '),
  );
  const effects = gitCommands.flatMap((event) =>
    event.text.includes('stash') ? parseShellCommand(event).effects : [],
  );
  const stashCalls = effects.filter((effect) => effect.kind === 'git');
  const commits = [
    ...Object.values(repository?.refs ?? {}).flatMap(({ oid, log }) => [oid, ...log.map(({ to }) => to)]),
    ...(repository?.headLog.flatMap(({ from, to }) => [from ?? to, to]) ?? []),
    ...session.events.flatMap((event) => (event.kind === 'head' && event.commit) || []),
    ...listStashIds(repository, stashCalls),
    ...(repository?.head ? [repository.head] : []),
    ...(repository?.submoduleHeads ?? []),
    // A commit that the log names may no longer be on any branch.
    ...gitCommands.flatMap(({ output }) => output?.match(/\b[\da-f]{7,64}\b/g)?.slice(0, MAX_IDS_PER_COMMAND) ?? []),
  ];
  const stored = storedHistoryFolder(library, session);
  const objects = listObjectFolders({ repository, storedObjects: stored }, session.events);
  const resolveIn = (folders: string[]): string[] => {
    const reader = new GitObjectReader({ ...objects, folders });
    const ids = (names: string[]): string[] => [...new Set(names)].filter((name) => /^[\da-f]{7,64}$/.test(name));
    return [...reader.resolve(ids(commits), 'commit').keys(), ...reader.resolve(ids(trees), 'tree').keys()];
  };
  try {
    const existing = new Set(resolveIn([stored]));
    const wanted = resolveIn(objects.folders).filter((oid) => !existing.has(oid));
    if (wanted.length > 0) copyHistory(objects, wanted, [...existing], stored);
    return [];
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return [`The project’s git history cannot be copied (${error.message}), so it is needed where it is.`];
  }
}
