// In a git project, OpenCode saves the folder as a tree before and after each step.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { getOrCompute } from '../../../../lib/maps';
import { resolveRecorded } from '../../../../lib/paths';
import { type JsonFields, string } from '../../files/json';
import type { SessionBuilder } from '../../reading/builder';
import type { Span } from '../../shared/events';
import { MISSING_COPIES } from '../../shared/session';
import { findDataFolder } from './stores';

interface Folders {
  project: string;
  /** The top of the project's repository, as it was logged. */
  worktree?: string;
}

export class OpencodeSnapshots {
  private readonly gitdirs = new Map<string, string | undefined>();
  private last?: string;

  constructor(
    private readonly builder: SessionBuilder,
    private readonly log: string,
    private readonly session: JsonFields,
  ) {}

  add(tree: unknown, { project, worktree = project }: Folders, { start, end }: Span, forRequest: boolean): void {
    if (typeof tree !== 'string' || !/^[\da-f]{40}$/.test(tree) || (tree === this.last && !forRequest)) return;
    this.last = tree;
    const gitdir = getOrCompute(this.gitdirs, worktree, () => this.find(worktree, project));
    if (gitdir !== undefined) this.builder.event({ kind: 'saved-tree', start, end, tree, gitdir, forRequest });
  }

  private find(worktree: string, root: string): string | undefined {
    const { builder } = this;
    if (resolveRecorded('/', worktree) !== root) {
      builder.notice('project', "The agent's snapshots are of another folder than the session's, and were not used");
      return undefined;
    }
    const project = string(this.session.projectID) ?? '';
    const store = path.join(findDataFolder(this.log), 'snapshot', project);
    // Older versions have one repository for all the worktrees of a project.
    const places = /^\w+$/.test(project)
      ? [path.join(store, createHash('sha1').update(worktree).digest('hex')), store]
      : [];
    const gitdir = places.map((place) => builder.files.repository(place)).find(Boolean);
    if (!gitdir) builder.notice('missing', MISSING_COPIES.snapshots);
    return gitdir;
  }
}
