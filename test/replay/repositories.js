// Sessions in git repositories, and the clones that replay is then given in their place.
import { execFileSync } from 'node:child_process';
import { writeEntries } from '../../src-main/platform/folders/write-folder';
import { workspaceFiles } from '../../src-main/features/replay/workspace';
import { folderWith } from '../support/files.js';
import { Stage } from './stage.js';

export const COMMIT = (subject) => `git add -A && git commit -qm '${subject}'`;

/** A stage whose project has one commit. `files` are added to the usual three. */
export function repository({ files, ...options } = {}) {
  const usual = { 'a.txt': 'one\n', 'b.txt': 'two\n', '.gitignore': '*.log\n' };
  return new Stage({ ...usual, ...files }, { backups: false, ...options }).unseen(
    `git init -q -b main && ${COMMIT('Start')}`,
  );
}

/** A way to run git in a folder. */
export function gitIn(folder) {
  const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  return Object.assign(git, { folder });
}

/** It has no reflog from the time, no unreachable commit, and today's time on every file. */
export function cloneOf(stage, ...options) {
  const git = gitIn(folderWith());
  git('-c', 'protocol.file.allow=always', 'clone', '-q', ...options, `file://${stage.folder}`, '.');
  return git.folder;
}

/** Writes the workspace at a cut, and gives a way to run git in it. */
export function checkOut(replay, n) {
  const folder = folderWith();
  writeEntries({ ...workspaceFiles(replay.at(n)), git: replay.repositoryAt(replay.cutAt(n)).git }, folder);
  return gitIn(folder);
}
