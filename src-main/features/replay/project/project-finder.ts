// Finds the folders that a session worked in on this machine, and scans them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { badInput, CutpointError } from '../../../lib/errors';
import { isWithin, realPath, tryStat } from '../../../lib/node/disk';
import { baseName, relativeToRoot, resolveRecorded } from '../../../lib/paths';
import { scanFolder } from '../../../platform/folders/scan';
import { findRepository, isGitDir, isLinkedWorktree, listWorktrees, type Repository } from '../../../platform/git/refs';
import type { Session } from '../../sessions/shared/session';
import type { ProjectCopy } from '../evidence/todays-project';
import { findWorkFolders, type WorkFolder, type WorkFolders } from '../work-folders';
import { findProjectMismatch, type ProjectMismatch } from './mismatch';

export const LOG_ONLY_ADVICE =
  'so replay has only the log. Say where the project lies to recover the files that the log does not show.';

export interface ProjectChoice {
  /** By default, the recorded folder. */
  project?: string;
  /** The project is the repository that held the log. A mismatch is then not the user's error. */
  isLogsRepository?: boolean;
  /** Folders that are no part of it, even if they lie inside. */
  except: string[];
}

/** Where one work folder's evidence lies on this machine. */
export interface ProjectLocation {
  folder: string;
  /** False if only its repository is available there, as for a worktree that was removed. */
  hasFiles: boolean;
}

export interface ProjectCheckout {
  /** The folder on this machine that it comes from. */
  source: string;
  project?: ProjectCopy;
  repository?: Repository;
}

const findRealFolder = (folder: string): string | undefined =>
  path.isAbsolute(folder) && tryStat(folder)?.isDirectory() ? fs.realpathSync(folder) : undefined;

const describeMismatch = (project: string, { reason }: ProjectMismatch): string =>
  `${project} does not fit the log: ${reason}`;

/** The repository as seen from a worktree that was removed: its commits, but no reflog of HEAD and no stash. */
export function asRemovedWorktree(repository: Repository | undefined): Repository | undefined {
  if (!repository) return undefined;
  const { 'refs/stash': _, ...refs } = repository.refs;
  return { ...repository, refs, headLog: [] };
}

export class ProjectFinder {
  /** The worktrees that the project's repository lists, by the paths that the log would have for them. */
  readonly worktrees: string[];
  readonly folders: WorkFolders;
  /** The folder that the user named, or else the one in which the session began. */
  private readonly main?: string;
  private readonly registered: string[];
  private readonly mismatches = new Map<WorkFolder, ProjectMismatch | undefined>();

  /** Refuses a folder that the user named, if it fits none of those that the session worked in. */
  constructor(
    private readonly session: Session,
    private readonly choice: ProjectChoice,
  ) {
    const main = choice.project ?? findRealFolder(session.root);
    this.main = main;
    this.registered = main === undefined ? [] : listWorktrees(main).filter((folder) => folder !== main);
    this.worktrees = this.registered.map((folder) =>
      main !== undefined && isWithin(main, folder)
        ? resolveRecorded(session.root, path.relative(main, folder).replaceAll(path.sep, '/'))
        : resolveRecorded('/', folder),
    );
    this.folders = findWorkFolders(session, this.worktrees);
    if (choice.project === undefined || choice.isLogsRepository) return;
    const mismatches = [...new Set(this.folders.byRequest)].map((folder) => this.mismatchFor(folder));
    const [mismatch] = mismatches;
    if (!mismatch || mismatches.includes(undefined)) return;
    const remedy =
      mismatch.better === undefined
        ? 'Name the folder that the session ran in, or a clone of it.'
        : `${mismatch.better} does fit: name that folder.`;
    throw badInput(`${describeMismatch(choice.project, mismatch)}. ${remedy}`);
  }

  /** Where a work folder is on this machine, or else a message that says why none can be used. */
  locate(folder: WorkFolder): ProjectLocation | string {
    const { main } = this;
    const own = this.choice.project === undefined ? this.findRecordedFolder(folder) : this.findWorktree(folder);
    if (own !== undefined && own !== main) return this.locateUnlessUserHome(own, folder);
    if (main === undefined) return `The project folder ${folder.root} is not on this machine, ${LOG_ONLY_ADVICE}`;

    const mismatch = this.mismatchFor(folder);
    if (mismatch?.better !== undefined && this.choice.isLogsRepository && isWithin(main, mismatch.better))
      return { folder: mismatch.better, hasFiles: true };
    if (mismatch)
      return `${describeMismatch(main, mismatch)}, ${LOG_ONLY_ADVICE}${mismatch.better ? ` ${mismatch.better} does fit.` : ''}`;
    if (this.choice.project === undefined && isWithin(main, realPath(os.homedir())))
      return this.locateUnlessUserHome(main, folder);
    return { folder: main, hasFiles: !isGitDir(main) && folder === this.mainWorkFolder() };
  }

  /** Throws if a folder that the user named is unreadable. For a recorded folder, it returns a message instead. */
  read({ folder, hasFiles }: ProjectLocation, { root, aliases }: WorkFolder): ProjectCheckout | string {
    if (!hasFiles) return { source: folder, repository: asRemovedWorktree(findRepository(folder)) };
    try {
      const scan = scanFolder(folder, { except: this.choice.except.map(realPath), isForeign: isLinkedWorktree });
      const original = [root, ...aliases].some((recorded) => findRealFolder(recorded) === folder);
      const repository = findRepository(folder) ?? this.findMovedRepository(folder);
      return { source: folder, project: { ...scan, original }, repository };
    } catch (error) {
      if (this.choice.project !== undefined || !(error instanceof CutpointError)) throw error;
      return `${error.message.replace(/\.$/, '')}, ${LOG_ONLY_ADVICE}`;
    }
  }

  private findRecordedFolder({ root, aliases }: WorkFolder): string | undefined {
    return [root, ...aliases].map(findRealFolder).find(Boolean);
  }

  private locateUnlessUserHome(place: string, { root }: WorkFolder): ProjectLocation | string {
    if (!isWithin(place, realPath(os.homedir()))) return { folder: place, hasFiles: true };
    return `The session ran in ${root}, which holds a whole home folder and is not read unasked, ${LOG_ONLY_ADVICE}`;
  }

  /** If the user named a folder, the only others that a log can make replay read are that repository's worktrees. */
  private findWorktree({ root }: WorkFolder): string | undefined {
    const { main, session } = this;
    if (main === undefined || root === session.root) return undefined;
    const inside = relativeToRoot(session.root, root);
    const nested = inside === undefined ? [] : [path.join(main, inside)];
    const named = this.registered.filter((folder) => path.basename(folder) === baseName(root));
    return [...nested, ...named].map(findRealFolder).find((folder) => folder !== undefined && isLinkedWorktree(folder));
  }

  /** A worktree names its repository by an absolute path, which leads nowhere once the project has been moved. */
  private findMovedRepository(folder: string): Repository | undefined {
    return this.main !== undefined && isLinkedWorktree(folder)
      ? asRemovedWorktree(findRepository(this.main))
      : undefined;
  }

  /** The work folder whose files `main` holds: the one of the same name, or else the first that it matches. */
  private mainWorkFolder(): WorkFolder | undefined {
    const { all } = this.folders;
    const { main = '' } = this;
    if (this.choice.project === undefined || all.length === 1) return all[0];
    const namesake = all.find(
      ({ root, isWorktree }) => baseName(root) === path.basename(main) && (!isWorktree || isLinkedWorktree(main)),
    );
    return namesake ?? all.find((folder) => !folder.isWorktree && !this.mismatchFor(folder));
  }

  private mismatchFor(folder: WorkFolder): ProjectMismatch | undefined {
    const { main } = this;
    if (main !== undefined && !this.mismatches.has(folder) && !isWithin(main, realPath(os.homedir())))
      this.mismatches.set(folder, findProjectMismatch(main, this.session, folder));
    return this.mismatches.get(folder);
  }
}
