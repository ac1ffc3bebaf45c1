// Tells which sessions worked on the same project, though their logs name different folders.
import { groupBy } from '../../lib/collections';
import { getOrCompute } from '../../lib/maps';
import { UnionFind } from '../../lib/union-find';
import { GitError, runGit } from '../../platform/git/run';
import type { Library } from '../../platform/library/library';
import { type Engine, perEngine } from '../../rpc/engine';
import { storedHistoryFolder } from '../replay/store/stored-history';
import { findStoredProject, loadStoredListing } from '../replay/store/stored-project';
import type { StoredSession } from '../sessions/store/store';

/** By project folder. A repository's first commit does not change, and finding it starts git. */
const repositoryKeys = perEngine(() => new Map<string, string>());

/** What all clones and worktrees have in common: the first commit, and the project's place in the repository. */
function readRepositoryKey(library: Library, session: StoredSession): string | undefined {
  const repository = loadStoredListing(library, session.id)?.repository;
  if (!repository?.head) return undefined;
  const objects = { ...repository, folders: [storedHistoryFolder(library, session), ...repository.folders] };
  try {
    const first = runGit(objects, ['rev-list', '--first-parent', '--max-parents=0', repository.head]);
    return `${first.toString().trim()} ${repository.prefix}`;
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

/** `projectRoot` is the same for all sessions of a project: the folder that most of them recorded. */
export function findProjectRoots(
  engine: Engine,
  sessions: StoredSession[],
): (StoredSession & { projectRoot: string })[] {
  const { library } = engine;
  const byRoot = [...groupBy(sessions, ({ root }) => root)].sort(([, a], [, b]) => b.length - a.length);
  const sameProject = new UnionFind(byRoot.map(([root]) => root));
  const rootsByKey = new Map<string, string>();
  for (const session of sessions) {
    const folder = findStoredProject(library, session.id)?.folder;
    if (folder === undefined || session.root === '') continue;
    const key = getOrCompute(repositoryKeys(engine), folder, () => readRepositoryKey(library, session) ?? folder);
    sameProject.union(
      session.root,
      getOrCompute(rootsByKey, key, () => session.root),
    );
  }
  return sessions.map((session) => ({ ...session, projectRoot: sameProject.find(session.root) }));
}
