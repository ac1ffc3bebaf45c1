// The sample's recording is unpacked inside the library, which sandboxes hide, since its later files hold the answer.
import fs from 'node:fs';
import path from 'node:path';
import { hasErrorCode, removeScratch, tryStat } from '../../lib/node/disk';
import type { Library } from '../../platform/library/library';
import { packageFile } from '../../platform/locations';

const LOG = 'home/.claude/projects/-home-researcher-a-pegasos-repro/27b8961a-6f65-42df-9d44-d652d600017f.jsonl';
const PROJECT = 'final';

export const sampleFile = (name: string): string => packageFile('resources', 'sample', name);

async function unpack(target: string): Promise<void> {
  const { extract } = await import('tar');
  const staging = fs.mkdtempSync(`${target}-`);
  try {
    const folders: [string, Date][] = [];
    await extract({
      file: sampleFile('recording.tar.gz'),
      cwd: staging,
      strict: true,
      preserveOwner: false,
      onReadEntry({ type, path: name, mtime }) {
        if (type === 'Directory' && mtime) folders.push([name, mtime]);
      },
    });
    // Filling a folder changes its time, and replay reads times as evidence.
    for (const [name, time] of folders) fs.utimesSync(path.join(staging, name), time, time);
    fs.renameSync(staging, target);
  } catch (error) {
    // Another caller got there first.
    if (!hasErrorCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
  } finally {
    removeScratch(staging);
  }
}

/** The folder is created atomically, so one that exists is complete. */
export async function unpackRecording({ folder }: Library): Promise<{ log: string; project: string }> {
  const target = path.join(folder, 'sample');
  if (!tryStat(target)) await unpack(target);
  return { log: path.join(target, LOG), project: path.join(target, PROJECT) };
}
