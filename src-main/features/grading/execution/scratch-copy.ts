// Writes a temporary copy of a folder for a command to work in.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath, tryLstat } from '../../../lib/node/disk';
import { baseName, foldersAbove, parentPath } from '../../../lib/paths';
import { listSome } from '../../../lib/words';
import { type Folder, type FolderEntry, followLinks, validatePaths } from '../../../platform/folders/folder';
import { writeEntries } from '../../../platform/folders/write-folder';
import type { TaskEnvironment } from '../../../platform/sandbox/environment';
import { isProgram, tryRealPath } from '../../../platform/sandbox/toolchains';
import { relativizeLink } from '../links';
import { isUnder } from '../path-pattern';
import { setFileTime } from './file-times';
import { findFormerRoots, relocateFile, writeStandaloneGitDir } from './relocate';
import type { MovedFiles, SpareFiles } from './spare-files';

/** pytest's compiled tests contain the path at which they were compiled, and it rebuilds them if they are missing. */
const PYTEST_CACHE = /-pytest-[^/]*\.pyc$/;

/** Removes from `files` those that it has moved to `target`. A left-out folder on disk has to stay whole, to be read. */
function takeSpareFiles(
  spare: SpareFiles,
  files: Map<string, FolderEntry>,
  { leftOut }: Folder,
  target: string,
): MovedFiles {
  const closed = new Set(leftOut);
  const isOpen = (name: string): boolean => !foldersAbove(name).some((above) => closed.has(above));
  const { names, moved } = spare.moveInto(
    target,
    closed.size > 0 ? new Map([...files].filter(([name]) => isOpen(name))) : files,
  );
  for (const name of names) files.delete(name);
  return moved;
}

/**
 * Copies a folder to `target`, with its `.git` and, if it is on disk, its dependency folders. Returns what was left
 * out: the `hidden` paths inside it, and the links that lead out of it.
 */
export async function writeScratchCopy(
  folder: Folder,
  target: string,
  hidden: string[],
  signal: AbortSignal,
  spare?: SpareFiles,
): Promise<{ hidden: string[]; links: string[]; moved?: MovedFiles }> {
  const root = folder.root && realPath(folder.root);
  const secrets = root
    ? hidden.filter((at) => at !== root && isWithin(root, at)).map((at) => path.relative(root, at))
    : [];
  const wanted = (name: string): boolean => !secrets.some((secret) => isUnder(secret, name));
  const unreadable = folder.unreadable?.filter(wanted) ?? [];
  if (unreadable.length > 0) throw new Error(`${listSome(unreadable)} cannot be read, so no whole copy can be made.`);

  const entries = [...folder.entries].filter(([name]) => wanted(name));
  const files = new Map(entries.filter(([, entry]) => entry.kind === 'file'));
  const links = new Map(entries.filter(([, entry]) => entry.kind === 'link'));
  const parents = [...links.keys(), ...(root ? folder.leftOut : [])].map(parentPath).filter(Boolean);
  const emptyFolders = [...folder.emptyFolders, ...parents].filter(wanted);
  const plain = { entries: files, emptyFolders, leftOut: [], git: root ? undefined : folder.git };
  if (spare) validatePaths(plain);
  const moved = spare && takeSpareFiles(spare, files, folder, target);
  writeEntries(plain, target);

  const places = root ? findFormerRoots(root, folder.leftOut.filter(wanted)) : [];
  const interpreters = new Map<string, string>();
  const copy = async (from: string, name: string): Promise<void> => {
    signal.throwIfAborted();
    const source = path.join(from, name);
    const destination = path.join(target, name);
    const stat = wanted(name) ? tryLstat(source) : undefined;
    if (stat?.isFile()) {
      if (PYTEST_CACHE.test(name) || (name === '.git' && writeStandaloneGitDir(from, destination, hidden))) return;
      await fs.promises.copyFile(source, destination, fs.constants.COPYFILE_FICLONE);
      relocateFile(destination, places, target);
      setFileTime(destination, stat.mtimeMs);
    } else if (stat?.isDirectory()) {
      fs.mkdirSync(destination, { recursive: true });
      for (const child of fs.readdirSync(source)) await copy(from, `${name}/${child}`);
      setFileTime(destination, stat.mtimeMs);
    } else if (stat?.isSymbolicLink()) {
      // An environment's `bin/python` is a link to a program outside it, and the environment is useless without.
      const program = baseName(parentPath(name)) === 'bin' ? tryRealPath(source) : undefined;
      if (program && isProgram(program) && !isWithin(from, program)) interpreters.set(name, program);
      else links.set(name, { kind: 'link', target: fs.readlinkSync(source) });
    }
  };
  if (root) for (const name of folder.leftOut) await copy(root, name);

  const inside = (name: string, link: FolderEntry): FolderEntry =>
    places.reduce((entry, place) => relativizeLink(place, name, entry), link);
  const relative = new Map([...links].map(([name, link]) => [name, inside(name, link)]));
  const escaping: string[] = [];
  for (const [name, link] of relative) {
    if (followLinks(relative, name) === undefined) escaping.push(name);
    else if (link.kind === 'link') fs.symlinkSync(link.target, path.join(target, name));
  }
  for (const [name, program] of interpreters) fs.symlinkSync(program, path.join(target, name));
  return { hidden: secrets, links: escaping, moved };
}

/** The folders that a stored delivery had, and that a check's copy of it lacks. */
export function listLostFolders({ root, git, leftOut }: Folder, environment?: TaskEnvironment): string[] {
  if (root !== undefined) return [];
  return leftOut.filter((name) => !(git && name === '.git') && !environment?.folders.includes(name));
}
