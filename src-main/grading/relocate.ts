// Makes what is bound to a folder's place on disk work in a copy of it: virtual environments and git worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { escapeRegExp } from '../model/words';
import { isWithin, realPath } from '../platform/disk';
import { gitDirOf, isLinkedWorktree, readRepository } from '../platform/git/refs';
import { configFor } from '../platform/git/run';

/** Where installers write the project's path: scripts, editable installs, and pointers to repositories. */
const NAMES_ITS_PLACE =
  /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/_+editable[^/]*\.py$|\/site-packages\/_[^/]*\.py$|\/(pyvenv\.cfg|direct_url\.json|\.git)$/;
const SCRIPT_BYTES = 1024 * 1024;

function smallText(file: string): string | undefined {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  const bytes = stat?.isFile() && stat.size <= SCRIPT_BYTES ? fs.readFileSync(file) : undefined;
  return bytes?.includes(0) ? undefined : bytes?.toString('latin1');
}

/** The folder's place and, if it was moved or copied since, the places where its virtual environments were made. */
export function formerPlaces(root: string, leftOut: string[]): string[] {
  const made = leftOut.flatMap((name) => {
    const script = path.join(root, name, 'bin', 'activate');
    const text = Buffer.from((fs.existsSync(script) && smallText(script)) || '', 'latin1').toString();
    return new RegExp(`VIRTUAL_ENV=["']?(/.+?)/${escapeRegExp(name)}["']?$`, 'm').exec(text)?.[1] ?? [];
  });
  return [...new Set([root, ...made])].sort((a, b) => b.length - a.length);
}

/** Has a copied file name `target` where it named one of the `places`. */
export function relocate(file: string, places: string[], target: string): void {
  const text = NAMES_ITS_PLACE.test(file.slice(target.length)) ? smallText(file) : undefined;
  if (text === undefined) return;
  const asBytes = (name: string): string => Buffer.from(name).toString('latin1');
  const mention = new RegExp(`(?<![\\w.-])(?:${places.map(asBytes).map(escapeRegExp).join('|')})(?=[/\\s'":;]|$)`, 'g');
  const moved = text.replace(mention, () => asBytes(target));
  if (moved === text) return;
  const { mode } = fs.statSync(file);
  fs.rmSync(file);
  fs.writeFileSync(file, moved, { encoding: 'latin1', mode });
}

/**
 * The `.git` of a worktree or a submodule only points to a repository elsewhere. Writes one of its own to `target`, with
 * the same commits and index, and without hooks or settings. Returns whether it did.
 */
export function writeRepository(root: string, target: string, hidden: string[]): boolean {
  const gitdir = realPath(gitDirOf(root));
  const isOwn = isLinkedWorktree(root) || /^\s*worktree\s*=/m.test(smallText(path.join(gitdir, 'config')) ?? '');
  const repository = isOwn && !isWithin(root, gitdir) ? readRepository(gitdir) : undefined;
  const [objects] = repository?.folders ?? [];
  if (!repository || !objects) return false;
  const common = realPath(path.dirname(objects));
  if (hidden.some((folder) => isWithin(folder, common) && !isWithin(folder, root))) return false;

  const own = fs.readdirSync(gitdir).filter((name) => /^(\w*HEAD|index|sharedindex\.\w+|logs|info)$/.test(name));
  const sources = [
    ...['objects', 'refs', 'packed-refs', 'shallow', 'info'].map((name) => path.join(common, name)),
    ...own.map((name) => path.join(gitdir, name)),
  ];
  const isPlain = (source: string): boolean => !fs.lstatSync(source).isSymbolicLink();
  for (const source of new Set(sources.filter((name) => fs.existsSync(name)))) {
    const options = { recursive: true, preserveTimestamps: true, mode: fs.constants.COPYFILE_FICLONE, filter: isPlain };
    fs.cpSync(source, path.join(target, path.basename(source)), options);
  }
  const lineEndings = repository.autocrlf ? `[core]\n\tautocrlf = ${repository.autocrlf}\n` : '';
  fs.writeFileSync(path.join(target, 'config'), configFor(repository, false) + lineEndings);
  return true;
}
