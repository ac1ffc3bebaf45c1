// Makes virtual environments and git worktrees, which contain their own absolute path, work in a copy of a folder.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath, tryLstat } from '../../../lib/node/disk';
import { escapeRegExp } from '../../../lib/words';
import { writeEntries } from '../../../platform/folders/write-folder';
import { buildRepository, copyHistory } from '../../../platform/git/pack';
import { isLinkedWorktree, readRepository, resolveGitDir } from '../../../platform/git/refs';
import { withGit } from '../../../platform/git/run';

/** Where installers write the project's path: scripts, editable installs, and pointers to repositories. */
const RELOCATABLE_FILE =
  /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/_+editable[^/]*\.py$|\/site-packages\/_[^/]*\.py$|\/(pyvenv\.cfg|direct_url\.json|\.git)$/;
const MAX_SCRIPT_BYTES = 1024 * 1024;

function readScript(file: string): string | undefined {
  const stat = tryLstat(file);
  const bytes = stat?.isFile() && stat.size <= MAX_SCRIPT_BYTES ? fs.readFileSync(file) : undefined;
  return bytes?.includes(0) ? undefined : bytes?.toString('latin1');
}

/** The folder's path and, if it was moved or copied since, the paths at which its virtual environments were made. */
export function findFormerRoots(root: string, leftOut: string[]): string[] {
  const made = leftOut.flatMap((name) => {
    const script = path.join(root, name, 'bin', 'activate');
    const text = Buffer.from((fs.existsSync(script) && readScript(script)) || '', 'latin1').toString();
    return new RegExp(`VIRTUAL_ENV=["']?(/.+?)/${escapeRegExp(name)}["']?$`, 'm').exec(text)?.[1] ?? [];
  });
  return [...new Set([root, ...made])].sort((a, b) => b.length - a.length);
}

/** Rewrites any of the old `places` to `target` in a copied file. */
export function relocateFile(file: string, places: string[], target: string): void {
  const text = RELOCATABLE_FILE.test(file.slice(target.length)) ? readScript(file) : undefined;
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
 * The `.git` of a worktree or a submodule only points to a repository elsewhere. Writes a real one to `target`, with
 * the same commits and index, and without hooks or settings. Returns whether it did.
 */
export function writeStandaloneGitDir(root: string, target: string, hidden: string[]): boolean {
  const gitdir = realPath(resolveGitDir(root));
  const isOwn = isLinkedWorktree(root) || /^\s*worktree\s*=/m.test(readScript(path.join(gitdir, 'config')) ?? '');
  const repository = isOwn && !isWithin(root, gitdir) ? readRepository(gitdir) : undefined;
  if (!repository) return false;
  const { head, branch, exclude, autocrlf } = repository;
  const index = fs.readdirSync(gitdir).filter((name) => /^(index|sharedindex\.\w+)$/.test(name));
  const copyIndex = (folder: string): void => {
    for (const name of index) fs.copyFileSync(path.join(gitdir, name), path.join(folder, name));
  };
  const { staged, ancestors } = withGit(repository, (git, scratch) => {
    copyIndex(scratch);
    const listed = git(['ls-files', '--stage']).toString();
    const staged = Array.from(listed.matchAll(/^1[02]\d+ (\w+)/gm), ([, oid = '']) => oid);
    return { staged, ancestors: head ? git(['rev-list', head]).toString() : '' };
  });
  // The other branches of a hidden project may hold the answer.
  const isHidden = hidden.some((folder) => isWithin(folder, gitdir));
  const shown = Object.entries(repository.refs).filter(([, { oid }]) => !isHidden || ancestors.includes(oid));
  const refs = new Map(shown.map(([name, { oid }]) => [name, oid]));
  writeEntries(buildRepository(repository, { head, branch, refs, stashes: [], exclude, autocrlf }), target);
  copyHistory(repository, staged, head ? [`${head}^{tree}`] : [], path.join(target, 'objects'));
  copyIndex(target);
  return true;
}
