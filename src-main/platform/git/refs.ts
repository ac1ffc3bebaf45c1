// Reads a repository's refs, reflogs and settings from its plain files, without running git.
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../lib/node/disk';
import type { GitObjectSource } from './run';

export interface RefLogEntry {
  /** Absent where the ref was made. */
  from?: string;
  to: string;
  /** Epoch milliseconds, in whole seconds. */
  time: number;
  message: string;
}

export interface GitRef {
  oid: string;
  log: RefLogEntry[];
  /** When its file was last written, which is all that dates a plain tag. */
  written: number;
}

export interface Repository extends GitObjectSource {
  /** The project's place in the work tree, ending with a slash. Empty if the project is the whole of it. */
  prefix: string;
  /** Absent on a detached head. */
  branch?: string;
  head?: string;
  headLog: RefLogEntry[];
  /** By full name, such as `refs/heads/main` or `refs/remotes/origin/main`. */
  refs: Record<string, GitRef>;
  /** The commits that its submodules have checked out. Their objects are among `folders`. */
  submoduleHeads?: string[];
  /** The ignore rules that lie outside the work tree. */
  exclude: string;
  excludeWritten?: number;
  /** The one setting without which a clean work tree would look changed. */
  autocrlf?: 'true' | 'input';
}

const OID = '[\\da-f]{40}(?:[\\da-f]{24})?';
export const isOid = (text: string): boolean => new RegExp(`^${OID}$`).test(text);

/** The tool Entire keeps session logs and snapshots under these refs. They are not part of the project's history. */
export const isEntireRef = (name: string): boolean => /^refs\/((heads|remotes\/[^/]+)\/)?entire\//.test(name);

const isProjectRef = (name: string): boolean =>
  /^refs\/((heads|tags|remotes|pull|merge-requests)\/|stash$)/.test(name) && !isEntireRef(name);

const readText = (...names: string[]): string => {
  const file = path.join(...names);
  return tryStat(file)?.isFile() ? fs.readFileSync(file, 'utf8') : '';
};

function parseRefLog(text: string): RefLogEntry[] {
  const entries = text.matchAll(new RegExp(`^(${OID}) (${OID}) .*?> (\\d+) [+-]\\d+\\t?(.*)$`, 'gm'));
  const isNull = (oid: string): boolean => /^0+$/.test(oid);
  return [...entries].flatMap(([, from = '', to = '', seconds, message = '']) =>
    isNull(to) ? [] : { from: isNull(from) ? undefined : from, to, time: Number(seconds) * 1000, message },
  );
}

function readRefs(common: string, wanted: (name: string) => boolean): Repository['refs'] {
  const refs: Repository['refs'] = {};
  const writtenAt = (file: string): number => tryStat(path.join(common, file))?.mtimeMs ?? Infinity;
  const add = (name: string, oid: string, written: number): void => {
    if (!isOid(oid) || !wanted(name) || /\.\.|[\\\s]/.test(name)) return;
    const isLocal = /^refs\/(heads\/|tags\/|stash$)/.test(name);
    refs[name] = { oid, log: isLocal ? parseRefLog(readText(common, 'logs', name)) : [], written };
  };
  const packed = writtenAt('packed-refs');
  for (const [, oid = '', name = ''] of readText(common, 'packed-refs').matchAll(/^(\w+) (\S+)$/gm))
    add(name, oid, packed);
  const visit = (name: string): void => {
    if (!fs.lstatSync(path.join(common, name)).isDirectory())
      return add(name, readText(common, name).trim(), writtenAt(name));
    for (const child of fs.readdirSync(path.join(common, name))) visit(`${name}/${child}`);
  };
  if (tryStat(path.join(common, 'refs'))) visit('refs');
  return refs;
}

export const isGitDir = (folder: string): boolean =>
  tryStat(path.join(folder, 'HEAD'))?.isFile() === true &&
  tryStat(path.join(folder, 'objects'))?.isDirectory() === true;

/** Where the `.git` of a work tree leads: it is either that folder, or a file that names it. */
export function resolveGitDir(top: string): string {
  return path.resolve(top, /^gitdir: (.+)/.exec(readText(top, '.git'))?.[1]?.trim() ?? '.git');
}

/** Whether the folder is one that `git worktree add` made. It may since have been moved away from its repository. */
export function isLinkedWorktree(folder: string): boolean {
  return /^gitdir: .*[\\/]worktrees[\\/][^\\/]+$/.test(readText(folder, '.git').trim());
}

/** Where the linked worktrees of a work tree's repository were when git last saw them. */
export function listWorktrees(top: string): string[] {
  const gitdir = resolveGitDir(top);
  const folder = path.resolve(gitdir, readText(gitdir, 'commondir').trim(), 'worktrees');
  const names = tryStat(folder)?.isDirectory() ? fs.readdirSync(folder) : [];
  return names.flatMap((name) => {
    const dotGit = readText(folder, name, 'gitdir').trim();
    return dotGit === '' ? [] : path.dirname(path.resolve(folder, name, dotGit));
  });
}

/** The git directories of the submodules that were ever checked out, at any depth. A name may hold slashes. */
function findSubmodules(folder: string): string[] {
  if (!tryStat(folder)?.isDirectory()) return [];
  if (isGitDir(folder)) return [folder, ...findSubmodules(path.join(folder, 'modules'))];
  const children = fs.readdirSync(folder, { withFileTypes: true }).filter((child) => child.isDirectory());
  return children.flatMap(({ name }) => findSubmodules(path.join(folder, name)));
}

/** Reads a git directory, which may be bare or a linked worktree's. Undefined if it is none. */
export function readRepository(gitdir: string, wanted = isProjectRef): Repository | undefined {
  const common = path.resolve(gitdir, readText(gitdir, 'commondir').trim());
  const head = readText(gitdir, 'HEAD').trim();
  const branch = /^ref: refs\/heads\/(\S+)$/.exec(head)?.[1];
  if ((!branch && !isOid(head)) || !isGitDir(common)) return undefined;

  const refs = readRefs(common, wanted);
  const shallow = readText(common, 'shallow').split(/\s+/).filter(isOid);
  const config = readText(common, 'config');
  const submodules = findSubmodules(path.join(gitdir, 'modules')).flatMap((folder) => readRepository(folder) ?? []);
  return {
    folders: [path.join(common, 'objects'), ...submodules.flatMap(({ folders }) => folders.slice(0, 1))],
    shallow: [...shallow, ...submodules.flatMap((submodule) => submodule.shallow)],
    sha256: /objectformat\s*=\s*sha256/i.test(config),
    prefix: '',
    branch,
    head: branch ? refs[`refs/heads/${branch}`]?.oid : head,
    headLog: parseRefLog(readText(gitdir, 'logs', 'HEAD')),
    refs,
    submoduleHeads: submodules.flatMap((submodule) => submodule.head ?? []),
    exclude: readText(common, 'info', 'exclude'),
    excludeWritten: tryStat(path.join(common, 'info', 'exclude'))?.mtimeMs,
    autocrlf: (['true', 'input'] as const).find((value) =>
      new RegExp(`^\\s*autocrlf\\s*=\\s*${value}`, 'im').test(config),
    ),
  };
}

/** The repository that holds a folder, if one does. A `.git` that is no repository counts as none. */
export function findRepository(project: string): Repository | undefined {
  if (isGitDir(project)) return readRepository(project);
  let top = project;
  while (!tryStat(path.join(top, '.git'))) {
    if (top === path.dirname(top)) return undefined;
    top = path.dirname(top);
  }
  const repository = readRepository(resolveGitDir(top));
  const prefix = top === project ? '' : `${path.relative(top, project).split(path.sep).join('/')}/`;
  return repository && { ...repository, prefix };
}
