// Git only ever runs in an empty repository of our own, which borrows the objects of the one being read. So no hook,
// filter, monitor or other setting of a foreign repository can start a program, and nothing in it is written.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorCode, removeScratch } from '../disk';

export interface Objects {
  /** The `objects` folders to borrow from. */
  folders: string[];
  /** Commits whose parents are not there. */
  shallow: string[];
  sha256: boolean;
}

export class GitError extends Error {}

export type Git = (args: string[], input?: string | Buffer) => Buffer;

export function configFor({ sha256 }: Pick<Objects, 'sha256'>, bare: boolean): string {
  const extension = sha256 ? '[extensions]\n\tobjectformat = sha256\n' : '';
  return `[core]\n\trepositoryformatversion = ${Number(sha256)}\n\tfilemode = true\n\tbare = ${bare}\n${extension}`;
}

/** `gitdir` is removed when `work` returns. */
export function withGit<T>(objects: Objects, work: (git: Git, gitdir: string) => T): T {
  const gitdir = fs.mkdtempSync(path.join(os.tmpdir(), 'cutpoint-git-'));
  const git: Git = (args, input) => {
    const env = {
      PATH: process.env.PATH,
      SystemRoot: process.env.SystemRoot,
      HOME: gitdir,
      GIT_DIR: gitdir,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_LITERAL_PATHSPECS: '1',
      LC_ALL: 'C',
    };
    const { status, stdout, stderr, error } = spawnSync('git', args, { cwd: gitdir, env, input, maxBuffer: Infinity });
    if (errorCode(error) === 'ENOENT') throw new GitError('git is not installed');
    if (status !== 0)
      throw new GitError(stderr?.toString().trim().split('\n').at(-1) || (error?.message ?? 'git was stopped'));
    return stdout;
  };
  try {
    for (const folder of ['objects/info', 'objects/pack', 'refs'])
      fs.mkdirSync(path.join(gitdir, folder), { recursive: true });
    const write = (name: string, lines: string[]): void =>
      fs.writeFileSync(path.join(gitdir, name), `${lines.join('\n')}\n`);
    write('HEAD', ['ref: refs/heads/main']);
    write('config', [configFor(objects, true)]);
    write(
      'objects/info/alternates',
      objects.folders.filter((folder) => fs.existsSync(folder)).map((folder) => JSON.stringify(folder)),
    );
    if (objects.shallow.length > 0) write('shallow', objects.shallow);
    return work(git, gitdir);
  } finally {
    removeScratch(gitdir);
  }
}
