// Checks that a folder is the project that a log worked on, by looking for the files that the log shows.
import fs from 'node:fs';
import path from 'node:path';
import ignore from 'ignore';
import { errorCode, hasErrorCode, tryStat } from '../../../lib/node/disk';
import { foldersAbove, isWorkspacePath, relativeToRoot } from '../../../lib/paths';
import { count, listSome } from '../../../lib/words';
import { isLeftOutName } from '../../../platform/folders/scan';
import { GitObjectReader } from '../../../platform/git/objects';
import { findRepository, isGitDir, type Repository } from '../../../platform/git/refs';
import { GitError } from '../../../platform/git/run';
import type { SessionEvent } from '../../sessions/shared/events';
import type { Session } from '../../sessions/shared/session';
import { isLiteral, isSure } from '../shell/effects';
import { parseShellCommand } from '../shell/parse-command';
import type { WorkFolder } from '../work-folders';

const MAX_PATHS = 40;
const MAX_COMMANDS = 200;
const MAX_FOLDERS = 2000;
const MAX_DEPTH = 3;
/** The share of the logged paths from which a folder matches, and that under which it is another project. */
const MIN_MATCHING_SHARE = 0.6;
const UNRELATED_SHARE = 0.2;
/** Fewer files than this may all have been removed since. */
const MIN_MISSING_FILES = 3;

export interface ProjectMismatch {
  reason: string;
  /** A folder above or below that does fit. */
  better?: string;
}

function pathsShownBy(event: SessionEvent, readsCommands: boolean): string[] {
  if (event.kind === 'observation') return event.source === 'read' ? [event.path] : [];
  if (event.kind === 'edit' || event.kind === 'write') return [event.path];
  if (event.kind !== 'command' || !readsCommands) return [];
  return parseShellCommand(event).effects.flatMap((effect) => {
    const isShown = effect.kind === 'see' ? effect.seen !== undefined : effect.kind === 'rewrite' && isSure(effect);
    return isShown && 'path' in effect && isLiteral(effect.path) ? effect.path : [];
  });
}

/** The first files that the log shows in a folder, each with whether it was there before the agent wrote it. */
function loggedPaths({ events }: Session, { root, aliases, nested }: WorkFolder): Map<string, boolean> {
  const paths = new Map<string, boolean>();
  let commands = 0;
  for (const event of events) {
    if (paths.size >= MAX_PATHS) break;
    for (const recorded of pathsShownBy(event, event.kind === 'command' && commands++ < MAX_COMMANDS)) {
      const name = [root, ...aliases].map((folder) => relativeToRoot(folder, recorded)).find(Boolean);
      if (!name || paths.has(name) || nested.some((folder) => relativeToRoot(folder, recorded))) continue;
      if (isWorkspacePath(name) && !name.split('/').some(isLeftOutName)) paths.set(name, event.kind !== 'write');
    }
  }
  return paths;
}

function listSubfolders(folder: string): string[] {
  try {
    const children = fs.readdirSync(folder, { withFileTypes: true });
    return children.flatMap((child) =>
      child.isDirectory() && !isLeftOutName(child.name) ? path.join(folder, child.name) : [],
    );
  } catch (error) {
    if (hasErrorCode(error, 'EACCES', 'EPERM', 'ENOENT')) return [];
    throw error;
  }
}

/** The folders above, and those below, nearest first. */
function listNearbyFolders(folder: string): string[] {
  const neighbours = foldersAbove(folder.replaceAll(path.sep, '/'))
    .slice(0, MAX_DEPTH)
    .filter(Boolean)
    .map((above) => path.resolve(above));
  let level = [folder];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    level = level.flatMap(listSubfolders).slice(0, MAX_FOLDERS);
    neighbours.push(...level);
  }
  return neighbours;
}

function hasPath(folder: string, name: string): boolean {
  try {
    return tryStat(path.join(folder, name)) !== undefined;
  } catch (error) {
    if (errorCode(error) === 'EACCES') return false;
    throw error;
  }
}

/** For a folder whose files have changed since: which of the paths git ever tracked, and whether it has a logged id. */
function searchHistory(
  repository: Repository | undefined,
  session: Session,
  names: string[],
): { everHad: string[]; isNamed: boolean } {
  const refTips = Object.values(repository?.refs ?? {}).map(({ oid }) => oid);
  const tips = repository?.head ? [...refTips, repository.head] : refTips;
  if (!repository || tips.length === 0) return { everHad: [], isNamed: false };
  const reader = new GitObjectReader(repository);
  const printed = session.events.flatMap((event) => {
    if (event.kind === 'head') return event.commit ?? [];
    return (event.kind === 'command' && event.text.includes('git ') && event.output?.match(/\b[\da-f]{7,40}\b/g)) || [];
  });
  try {
    const everHad = reader.everTracked([...new Set(tips)], { prefix: repository.prefix, paths: names });
    return { everHad, isNamed: reader.commits([...new Set(printed)].filter((id) => /^[\da-f]+$/.test(id))).length > 0 };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return { everHad: [], isNamed: false };
  }
}

/** Undefined if `project` fits, or if the log shows too little to tell. */
export function findProjectMismatch(
  project: string,
  session: Session,
  folder: WorkFolder,
): ProjectMismatch | undefined {
  const logged = loggedPaths(session, folder);
  const gitignore = path.join(project, '.gitignore');
  const rules = tryStat(gitignore)?.isFile() ? fs.readFileSync(gitignore, 'utf8') : '';
  const ignored = ignore({ allowRelativePaths: true }).add(rules);
  // A clone rightly lacks what git ignores.
  const names = [...logged.keys()].filter((name) => hasPath(project, name) || !ignored.ignores(name));
  const shareIn = (place: string): number => names.filter((name) => hasPath(place, name)).length / names.length;
  const lacking = names.filter((name) => !hasPath(project, name));
  if (lacking.length === 0) return undefined;

  const hasMore = (place: string): boolean => lacking.slice(0, 5).some((name) => hasPath(place, name));
  const near = isGitDir(project) ? [] : listNearbyFolders(project).filter(hasMore);
  const [best] = near.map((place) => ({ place, share: shareIn(place) })).sort((a, b) => b.share - a.share);
  const beats = (share: number): boolean =>
    !!best && best.share >= MIN_MATCHING_SHARE && best.share > share + UNRELATED_SHARE;
  if (!beats(shareIn(project)) && shareIn(project) >= UNRELATED_SHARE) return undefined;

  const { everHad, isNamed } = searchHistory(findRepository(project), session, lacking);
  const missing = lacking.filter((name) => !everHad.includes(name));
  const share = 1 - missing.length / names.length;
  const reason = `it lacks ${missing.length === names.length ? '' : `${missing.length} of `}the ${count(names.length, 'file')} that the session worked with in ${folder.root}, such as ${listSome(missing.slice(0, 3))}`;
  if (beats(share)) return { reason, better: best?.place };
  const wereThere = missing.filter((name) => logged.get(name)).length;
  return share < UNRELATED_SHARE && wereThere >= MIN_MISSING_FILES && !isNamed ? { reason } : undefined;
}
