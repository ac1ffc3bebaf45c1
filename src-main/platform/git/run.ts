// Git only ever runs in an empty temporary repository, which borrows the objects of the one being read (as alternates).
// So no hook, filter, monitor or other setting of a user's repository can start a program, and it is never written to.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { isAppleStub } from '../../lib/node/apple-tools';
import { errorCode, removeScratch } from '../../lib/node/disk';

export interface GitObjectSource {
  /** The `objects` folders to borrow from. */
  folders: string[];
  /** Commits whose parents are not there. */
  shallow: string[];
  sha256: boolean;
}

export class GitError extends Error {}

type BatchObject = { oid: string; type: string; bytes?: Buffer };

export type Git = (args: string[], input?: string | Buffer) => Buffer;

export function formatGitConfig({ sha256 }: Pick<GitObjectSource, 'sha256'>, bare: boolean): string {
  const extension = sha256 ? '[extensions]\n\tobjectformat = sha256\n' : '';
  return `[core]\n\trepositoryformatversion = ${Number(sha256)}\n\tfilemode = true\n\tbare = ${bare}\n${extension}`;
}

/** `gitdir` is removed when `work` returns. */
export function withGit<T>(objects: GitObjectSource, work: (git: Git, gitdir: string) => T): T {
  if (isAppleStub('git')) throw new GitError('git is not installed');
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
    write('config', [formatGitConfig(objects, true)]);
    const alternates = objects.folders
      .filter((folder) => fs.existsSync(folder))
      .map((folder) => JSON.stringify(folder));
    write('objects/info/alternates', alternates);
    if (objects.shallow.length > 0) write('shallow', objects.shallow);
    return work(git, gitdir);
  } finally {
    removeScratch(gitdir);
  }
}

/** Runs one git command, with `lines` on its standard input. */
export function runGit(objects: GitObjectSource, args: string[], lines: string[] = []): Buffer {
  return withGit(objects, (git) => git(args, lines.map((line) => `${line}\n`).join('')));
}

/** Reads objects with `git cat-file --batch`. One that is missing has no `bytes`. */
export function* readGitBatch(objects: GitObjectSource, oids: string[]): Generator<BatchObject> {
  const output = runGit(objects, ['cat-file', '--batch'], oids);
  for (let at = 0; at < output.length;) {
    const start = output.indexOf(10, at) + 1;
    const [oid = '', type = '', size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    yield { oid, type, bytes: size === undefined ? undefined : output.subarray(start, at - 1) };
  }
}
