// Lists a folder on disk by `stat` alone. Links are listed, never followed.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError, notFound } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { hasErrorCode, tryLstat } from '../../lib/node/disk';
import { baseName, foldersAbove, isWorkspacePath } from '../../lib/paths';
import { type Content, type Folder, toFolder } from './folder';

const LEFT_OUT = new Set([
  '.git',
  'node_modules',
  '.venv',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.ipynb_checkpoints',
  '.tox',
  '.pixi',
]);
/** Files that mark a Python environment, a conda environment and a cache, whatever the folder is called. */
export const DEPENDENCY_MARKERS = new Set(['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG']);

export function isLeftOutName(name: string): boolean {
  return LEFT_OUT.has(name);
}

const JUNK =
  /^(\.DS_Store|\._.+|__MACOSX|Thumbs\.db|[dD]esktop\.ini|.+\.egg-info|\.eggs|\.coverage(\..+\.\w+)?|\.hypothesis|\.nox|\.nyc_output|\.eslintcache|.+\.tsbuildinfo|\.Rhistory|\.Rproj\.user|\..+\.sw[op])$/;

/** Junk that file managers, editors and build tools leave behind. It is copied and stored, but is not a change. */
export function isJunkName(name: string): boolean {
  return JUNK.test(name);
}

export const isJunkPath = (name: string): boolean => name.split('/').some(isJunkName);

export interface FileTimes {
  mtime: number;
  ctime: number;
}

export interface FolderScan extends Folder {
  root: string;
  /** Of every file, link and folder. The root is ''. */
  times: Map<string, FileTimes>;
  unreadable: string[];
}

export interface ScanOptions {
  /** Absolute folders to leave out, such as a library that lies inside the project. */
  except?: string[];
  /** Enter dependency and cache folders too. */
  everything?: boolean;
  /** Leave out each folder below the root for which this holds. It is asked only of those that have a `.git`. */
  isForeign?(folder: string): boolean;
  /** Files to list even if they lie in a dependency or cache folder, because the project tracks them. */
  tracked?: Iterable<string>;
  /** Keep small files in memory once they are read, for a caller that reads each several times. */
  cache?: boolean;
}

export function contentOnDisk(file: string, size: number, mtime: number): Content {
  const locate = (): string => {
    const now = tryLstat(file);
    if (now?.isFile() && now.size === size && now.mtimeMs === mtime) return file;
    throw notFound(`${file} has changed or gone since Cutpoint listed it. Try again, or import anew.`);
  };
  return { size, locate, read: () => fs.readFileSync(locate()) };
}

const MAX_CACHED_FILE_BYTES = 1 << 16;
const MAX_CACHE_BYTES = 1 << 27;

function readOnce(content: Content): Content {
  let bytes: Buffer | undefined;
  return { ...content, read: () => (bytes ??= content.read()) };
}

export function scanFolder(root: string, options: ScanOptions = {}): FolderScan {
  const { except = [], everything = false, tracked = [] } = options;
  const scan: FolderScan = { ...toFolder(), root, times: new Map(), unreadable: [] };
  let cacheLeft = options.cache ? MAX_CACHE_BYTES : 0;

  const visit = (relative: string, absolute: string, depth: number): void => {
    const stat = fs.lstatSync(absolute);
    if (stat.isDirectory()) {
      if (depth > LIMITS.nesting) {
        throw new CutpointError('too-large', `${root} nests deeper than the limit of ${LIMITS.nesting} folders.`);
      }
      const names = fs.readdirSync(absolute);
      const isMarked = (name: string): boolean =>
        DEPENDENCY_MARKERS.has(name) || (name === '.git' && !!options.isForeign?.(absolute));
      if (depth > 0 && !everything && names.some(isMarked)) return void scan.leftOut.push(relative);
      if (depth > 0 && names.length === 0) scan.emptyFolders.push(relative);
      for (const name of names) tryVisit(depth > 0 ? `${relative}/${name}` : name, name, absolute, depth + 1);
    } else if (stat.isSymbolicLink()) {
      scan.entries.set(relative, { kind: 'link', target: fs.readlinkSync(absolute) });
    } else if (stat.isFile()) {
      if ((stat.mode & 0o444) !== 0o444) fs.accessSync(absolute, fs.constants.R_OK);
      const onDisk = contentOnDisk(absolute, stat.size, stat.mtimeMs);
      const content = stat.size <= MAX_CACHED_FILE_BYTES && (cacheLeft -= stat.size) > 0 ? readOnce(onDisk) : onDisk;
      scan.entries.set(relative, { kind: 'file', content, executable: (stat.mode & 0o100) !== 0 });
    }
    scan.times.set(relative, { mtime: stat.mtimeMs, ctime: stat.ctimeMs });
    if (scan.entries.size > LIMITS.workspaceFiles) {
      const limit = LIMITS.workspaceFiles.toLocaleString('en');
      throw new CutpointError('too-large', `${root} holds more than the limit of ${limit} files.`);
    }
  };

  const tryVisit = (relative: string, name: string, parent: string, depth: number): void => {
    const absolute = parent + path.sep + name;
    const unwanted = !everything && (isLeftOutName(name) || !isWorkspacePath(name));
    if (unwanted || except.includes(absolute)) return void scan.leftOut.push(relative);
    try {
      visit(relative, absolute, depth);
    } catch (error) {
      if (!hasErrorCode(error, 'EACCES', 'EPERM', 'ENOENT', 'ENAMETOOLONG')) throw error;
      scan.unreadable.push(relative);
    }
  };

  visit('', root, 0);
  const leftOut = new Set(
    scan.leftOut.filter((name) => baseName(name) !== '.git' && !except.includes(path.join(root, name))),
  );
  for (const name of leftOut.size > 0 ? tracked : []) {
    const folders = foldersAbove(name);
    if (!folders.some((folder) => leftOut.has(folder)) || !isWorkspacePath(name)) continue;
    const statAt = (place: string): fs.Stats | undefined => tryLstat(path.join(root, place));
    const isReachable = folders.reverse().every((folder) => statAt(folder)?.isDirectory());
    if (isReachable && statAt(name)?.isDirectory() === false) visit(name, path.join(root, name), folders.length);
  }
  return scan;
}

/** The scan with the content of its own `.git`, so that a copy of it is a repository too. */
export function withGitFolder(scan: FolderScan): FolderScan {
  const gitdir = path.join(scan.root, '.git');
  const isFolder = tryLstat(gitdir)?.isDirectory();
  return isFolder ? { ...scan, git: scanFolder(gitdir) } : scan;
}
