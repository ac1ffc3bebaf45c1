// Runs the verifier's checks as a user of their own. A container cannot hold a sandbox, but it can keep users apart.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../../lib/node/disk';
import { runProcess, shellQuote } from '../../../platform/sandbox/process';
import type { SandboxPolicy } from '../../../platform/sandbox/sandbox';
import { CHECK_USER_ID } from './contract';

const BECOME_USER = `setpriv --reuid=${CHECK_USER_ID} --regid=${CHECK_USER_ID} --clear-groups --no-new-privs`;
/** Where any user may write. */
const SHARED_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm', '/run/lock'];

const runAsRoot = (program: string, ...args: string[]): void => void execFileSync(program, args, { stdio: 'pipe' });

/** Touches only what is closed, because changing a file of the image copies it. */
function openForReading(folder: string): void {
  const closed = ['(', '!', '-perm', '-o=r', '-o', '-perm', '-u=x', '!', '-perm', '-o=x', ')'];
  runAsRoot('find', folder, '!', '-type', 'l', ...closed, '-exec', 'chmod', 'o+rX', '{}', '+');
}

/** Lets the user pass through the folders above a folder, without being able to list them. */
function openWayTo(folder: string): void {
  const above = path.dirname(folder);
  if (above === folder) return;
  const { mode } = fs.statSync(above);
  if ((mode & fs.constants.S_IXOTH) === 0) fs.chmodSync(above, mode | fs.constants.S_IXOTH);
  openWayTo(above);
}

/** What one command leaves running, or in `/tmp`, could change the next one's verdict. */
function cleanUpAfterUser(): void {
  spawnSync('/bin/sh', ['-c', 'kill -9 -1'], { uid: CHECK_USER_ID, gid: CHECK_USER_ID, cwd: '/', env: {} });
  const owned = ['-mindepth', '1', '-maxdepth', '1', '-user', String(CHECK_USER_ID)];
  runAsRoot('find', ...SHARED_FOLDERS.filter(tryStat), ...owned, '-exec', 'rm', '-rf', '{}', '+');
}

/** Where the user cannot be changed, no command starts, and its item stays ungraded. */
export function createCheckUserRunner(closed: string[]): NonNullable<SandboxPolicy['confine']> {
  const opened = new Set<string>();
  return async (job, { readable, writable }) => {
    if (process.getuid?.() !== 0) throw new Error('The verifier has to be root, to run checks as another user.');
    for (const folder of closed) fs.chmodSync(folder, 0o700);
    for (const folder of [...readable, ...writable]) openWayTo(folder);
    for (const folder of readable.filter((name) => !writable.includes(name) && !opened.has(name))) {
      openForReading(folder);
      opened.add(folder);
    }
    runAsRoot('chown', '-hR', `${CHECK_USER_ID}:${CHECK_USER_ID}`, ...writable);
    // The output is a pipe of root's, which `echo > /dev/stderr` opens again.
    const inner = (script: string): string =>
      `chmod o+w /dev/stdout; exec ${BECOME_USER} /bin/sh -c ${shellQuote(script)}`;
    try {
      return await runProcess(job, (script) => Promise.resolve(`/bin/sh -c ${shellQuote(inner(script))}`));
    } finally {
      cleanUpAfterUser();
    }
  };
}
