// Copies part of a repository's history: into the library, or into a new `.git` that holds nothing else.
import fs from 'node:fs';
import path from 'node:path';
import { type Folder, type FolderEntry, toFileEntry, toFolder } from '../folders/folder';
import { commitFileSync, flushSync } from '../library/flush';
import { importCommits, type NewCommit } from './import-commits';
import { readRepository, resolveGitDir } from './refs';
import { formatGitConfig, type Git, GitError, type GitObjectSource, withGit } from './run';

/** Packs what `revisions` reach, and gives the pack's two files by name, the index last. */
function writePack(git: Git, gitdir: string, revisions: string[]): string[] {
  // A partial clone lacks some objects, and its copy lacks the same.
  // Deltas name their base by id, not by offset, so that they are the same bytes in the pack of every cut.
  // Most deltas are reused, so a wider search for new ones takes nearly twice as long and saves little.
  const options = ['--revs', '--quiet', '--non-empty', '--threads=1', '--window=2', '--missing=allow-any'];
  const args = ['pack-objects', ...options, path.join(gitdir, 'pack')];
  const input = `${revisions.join('\n')}\n`;
  const id = git(args, input).toString().trim();
  return id === '' ? [] : [`pack-${id}.pack`, `pack-${id}.idx`];
}

/** Adds to an `objects` folder what `tips` reach and `stored` do not. Git ignores a pack until its index is there. */
export function copyHistory(objects: GitObjectSource, tips: string[], stored: string[], folder: string): void {
  fs.mkdirSync(path.join(folder, 'pack'), { recursive: true });
  for (const above of ['.', '..', '../..']) flushSync(path.join(folder, above));
  withGit(objects, (git, gitdir) => {
    for (const name of writePack(git, gitdir, [...tips, ...stored.map((oid) => `^${oid}`)])) {
      const target = path.join(folder, 'pack', name);
      const partial = path.join(folder, `partial-${process.pid}`);
      fs.copyFileSync(path.join(gitdir, name), partial);
      commitFileSync(partial, target);
    }
  });
}

export interface RepositoryState {
  /** Absent before the first commit. */
  head?: string;
  /** To be made on top of `head`. */
  newCommits?: NewCommit[];
  /** Absent on a detached head. */
  branch?: string;
  /** By full name. */
  refs: Map<string, string>;
  /** Oldest first. */
  stashes: { oid: string; time: number; subject: string }[];
  exclude: string;
  autocrlf?: 'true' | 'input';
}

/** The content of a `.git` with these refs and only the objects that they reach. It has no remote, hook or log. */
export function buildRepository(objects: GitObjectSource, state: RepositoryState): Folder {
  return withGit(objects, (git, gitdir) => buildGitFolder(objects, state, git, gitdir));
}

function buildGitFolder(objects: GitObjectSource, state: RepositoryState, git: Git, gitdir: string): Folder {
  const { branch, refs, stashes, exclude, autocrlf, newCommits = [] } = state;
  const head = newCommits.length > 0 ? importCommits(git, state.head, newCommits) : state.head;
  const files = new Map<string, FolderEntry>();
  const write = (name: string, data: string | Buffer): void => void files.set(name, toFileEntry(data));
  const named = new Map(refs);
  if (head && branch) named.set(`refs/heads/${branch}`, head);
  for (const { oid } of stashes) named.set('refs/stash', oid);
  const tips = [...named.values(), ...stashes.map(({ oid }) => oid), ...(head ? [head] : [])];

  write('HEAD', branch || !head ? `ref: refs/heads/${branch ?? 'main'}\n` : `${head}\n`);
  write('config', formatGitConfig(objects, false) + (autocrlf ? `[core]\n\tautocrlf = ${autocrlf}\n` : ''));
  if (exclude !== '') write('info/exclude', exclude);
  for (const [name, oid] of named) write(name, `${oid}\n`);
  // A stash is nothing but the entries of this log.
  const stashLog = stashes.map(({ oid, time, subject }, at) => {
    return `${stashes[at - 1]?.oid ?? '0'.repeat(oid.length)} ${oid} Cutpoint <> ${time / 1000} +0000\t${subject}\n`;
  });
  if (stashes.length > 0) write('logs/refs/stash', stashLog.join(''));

  if (tips.length > 0) {
    for (const name of writePack(git, gitdir, tips))
      write(`objects/pack/${name}`, fs.readFileSync(path.join(gitdir, name)));
    if (head) {
      git(['read-tree', head]);
      write('index', fs.readFileSync(path.join(gitdir, 'index')));
    }
    const reached = objects.shallow.length > 0 ? git(['rev-list', '--stdin'], `${tips.join('\n')}\n`).toString() : '';
    const shallow = objects.shallow.filter((oid) => reached.includes(oid));
    if (shallow.length > 0) write('shallow', `${shallow.join('\n')}\n`);
  }
  return { ...toFolder(files), emptyFolders: ['objects/info', 'refs/heads', 'refs/tags'] };
}

/**
 * Adds a scanned folder's git history, so that the library can store it. Only branches and tags are taken: its own
 * `.git` may hold credentials and hooks, or be a mere pointer to another.
 */
export function readWithCommits(folder: Folder): Folder {
  const repository = folder.root === undefined || folder.git ? undefined : readRepository(resolveGitDir(folder.root));
  if (!repository) return folder;
  const { head, branch, exclude, autocrlf } = repository;
  const own = Object.entries(repository.refs).filter(([name]) => /^refs\/(heads|tags)\//.test(name));
  const refs = new Map(own.map(([name, { oid }]) => [name, oid]));
  try {
    return { ...folder, git: buildRepository(repository, { head, branch, refs, stashes: [], exclude, autocrlf }) };
  } catch (error) {
    // The delivery then lists its `.git` as not kept, which a later check is told.
    if (error instanceof GitError) return folder;
    throw error;
  }
}
