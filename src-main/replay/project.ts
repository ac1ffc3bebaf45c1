// Finds where the folders that a session worked in lie today, and lists them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { CutpointError } from '../model/errors';
import { nameOf, relativeToRoot, resolveRecorded } from '../model/paths';
import type { Session } from '../model/session';
import { isWithin, realPath, statOf } from '../platform/disk';
import { findRepository, isGitDir, isLinkedWorktree, listWorktrees, type Repository } from '../platform/git/refs';
import { scanFolder } from '../platform/scan';
import { type Misfit, misfitOf } from './project-fit';
import type { ProjectCopy } from './today';
import { findWorkFolders, type WorkFolder, type WorkFolders } from './work-folders';

export const LOG_ALONE =
  'so replay has only the log. Say where the project lies to recover the files that the log does not show.';

export interface ProjectChoice {
  /** By default, the recorded folder. */
  project?: string;
  /** The project is the repository that held the log. It is then no fault of the user's if it does not fit. */
  isLogsRepository?: boolean;
  /** Folders that are no part of it, even if they lie inside. */
  except: string[];
}

/** Where one work folder's evidence lies on this machine. */
export interface Site {
  folder: string;
  /** False if only its repository is at hand there, as for a worktree that was removed. */
  hasFiles: boolean;
}

export interface Checkout {
  /** The folder on this machine that it comes from. */
  source: string;
  project?: ProjectCopy;
  repository?: Repository;
}

const existing = (folder: string): string | undefined =>
  path.isAbsolute(folder) && statOf(folder)?.isDirectory() ? fs.realpathSync(folder) : undefined;

const describeMisfit = (project: string, { reason }: Misfit): string => `${project} does not fit the log: ${reason}`;

/** The repository as a worktree of it would have it, of which nothing is left but its commits. */
export function asWorktreeOf(repository: Repository | undefined): Repository | undefined {
  if (!repository) return undefined;
  const { 'refs/stash': _, ...refs } = repository.refs;
  return { ...repository, refs, headLog: [] };
}

export class ProjectFinder {
  /** The worktrees that the project's repository lists, by the paths that the log would have for them. */
  readonly worktrees: string[];
  readonly folders: WorkFolders;
  /** The folder that the user named, or else the one in which the session began. */
  private readonly home?: string;
  private readonly registered: string[];
  private readonly misfits = new Map<WorkFolder, Misfit | undefined>();

  /** Refuses a folder that the user named, if it fits none of those that the session worked in. */
  constructor(
    private readonly session: Session,
    private readonly choice: ProjectChoice,
  ) {
    const home = choice.project ?? existing(session.root);
    this.home = home;
    this.registered = home === undefined ? [] : listWorktrees(home).filter((folder) => folder !== home);
    this.worktrees = this.registered.map((folder) =>
      home !== undefined && isWithin(home, folder)
        ? resolveRecorded(session.root, path.relative(home, folder).replaceAll(path.sep, '/'))
        : resolveRecorded('/', folder),
    );
    this.folders = findWorkFolders(session, this.worktrees);
    if (choice.project === undefined || choice.isLogsRepository) return;
    const misfits = [...new Set(this.folders.byRequest)].map((folder) => this.misfitFor(folder));
    const [misfit] = misfits;
    if (!misfit || misfits.includes(undefined)) return;
    const remedy =
      misfit.better === undefined
        ? 'Name the folder that the session ran in, or a clone of it.'
        : `${misfit.better} does fit: name that folder.`;
    throw new CutpointError('bad-input', `${describeMisfit(choice.project, misfit)}. ${remedy}`);
  }

  /** Gives the reason instead, where nothing can serve. */
  locate(folder: WorkFolder): Site | string {
    const { home } = this;
    const own = this.choice.project === undefined ? this.recorded(folder) : this.worktreeFor(folder);
    if (own !== undefined && own !== home) return this.unlessHome(own, folder);
    if (home === undefined) return `The project folder ${folder.root} is not on this machine, ${LOG_ALONE}`;

    const misfit = this.misfitFor(folder);
    if (misfit?.better !== undefined && this.choice.isLogsRepository && isWithin(home, misfit.better))
      return { folder: misfit.better, hasFiles: true };
    if (misfit)
      return `${describeMisfit(home, misfit)}, ${LOG_ALONE}${misfit.better ? ` ${misfit.better} does fit.` : ''}`;
    if (this.choice.project === undefined && isWithin(home, realPath(os.homedir())))
      return this.unlessHome(home, folder);
    return { folder: home, hasFiles: !isGitDir(home) && folder === this.folderOfHome() };
  }

  /** A folder that the user named has to be readable. For the recorded one, the reason is given instead. */
  read({ folder, hasFiles }: Site, { root, aliases }: WorkFolder): Checkout | string {
    if (!hasFiles) return { source: folder, repository: asWorktreeOf(findRepository(folder)) };
    try {
      const scan = scanFolder(folder, { except: this.choice.except.map(realPath), isForeign: isLinkedWorktree });
      const original = [root, ...aliases].some((recorded) => existing(recorded) === folder);
      return {
        source: folder,
        project: { ...scan, original },
        repository: findRepository(folder) ?? this.repositoryOfMoved(folder),
      };
    } catch (error) {
      if (this.choice.project !== undefined || !(error instanceof CutpointError)) throw error;
      return `${error.message.replace(/\.$/, '')}, ${LOG_ALONE}`;
    }
  }

  private recorded({ root, aliases }: WorkFolder): string | undefined {
    return [root, ...aliases].map(existing).find(Boolean);
  }

  private unlessHome(place: string, { root }: WorkFolder): Site | string {
    if (!isWithin(place, realPath(os.homedir()))) return { folder: place, hasFiles: true };
    return `The session ran in ${root}, which holds a whole home folder and is not read unasked, ${LOG_ALONE}`;
  }

  /** Beside a folder that the user named, a log can have only that repository's own worktrees read. */
  private worktreeFor({ root }: WorkFolder): string | undefined {
    const { home, session } = this;
    if (home === undefined || root === session.root) return undefined;
    const inside = relativeToRoot(session.root, root);
    const nested = inside === undefined ? [] : [path.join(home, inside)];
    const named = this.registered.filter((folder) => path.basename(folder) === nameOf(root));
    return [...nested, ...named].map(existing).find((folder) => folder !== undefined && isLinkedWorktree(folder));
  }

  /** A worktree names its repository by an absolute path, which leads nowhere once the project has been moved. */
  private repositoryOfMoved(folder: string): Repository | undefined {
    return this.home !== undefined && isLinkedWorktree(folder) ? asWorktreeOf(findRepository(this.home)) : undefined;
  }

  /** The work folder whose files `home` holds: the one of its name, or else the first that it fits. */
  private folderOfHome(): WorkFolder | undefined {
    const { all } = this.folders;
    const { home = '' } = this;
    if (this.choice.project === undefined || all.length === 1) return all[0];
    const namesake = all.find(
      ({ root, isWorktree }) => nameOf(root) === path.basename(home) && (!isWorktree || isLinkedWorktree(home)),
    );
    return namesake ?? all.find((folder) => !folder.isWorktree && !this.misfitFor(folder));
  }

  private misfitFor(folder: WorkFolder): Misfit | undefined {
    const { home } = this;
    if (home !== undefined && !this.misfits.has(folder) && !isWithin(home, realPath(os.homedir())))
      this.misfits.set(folder, misfitOf(home, this.session, folder));
    return this.misfits.get(folder);
  }
}
