// Agents prune the git repositories in which they snapshot the project, so import copies those that a session names.
import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../../lib/limits';
import { errorCode, isWithin } from '../../../lib/node/disk';
import { sum } from '../../../lib/statistics';
import { sha256Hex } from '../../../platform/folders/folder';
import { commitFileSync } from '../../../platform/library/flush';
import type { Library } from '../../../platform/library/library';
import { DISK_FILES, relativeToLog } from '../files/log-files';
import type { Session } from '../shared/session';

const OBJECT_FILE = /^objects\/([\da-f]{2}\/[\da-f]+|pack\/pack-\w+\.(pack|idx)|info\/alternates)$/;

export const savedTreesFolder = (library: Library, session: string): string =>
  path.join(library.folder, 'saved-trees', session);

/** Where the library keeps its copy of `gitdir`. */
export function repositoryCopyPath(library: Library, session: string, log: string, gitdir: string): string {
  return path.join(savedTreesFolder(library, session), sha256Hex([relativeToLog(log, gitdir)]).slice(0, 12));
}

function copyAtomic(library: Library, from: string, to: string): void {
  const temporary = library.objects.stage(to);
  try {
    fs.copyFileSync(from, temporary, fs.constants.COPYFILE_FICLONE);
    commitFileSync(temporary, to);
  } catch (error) {
    // The agent may pack its objects at any time. The next import gets the pack.
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}

/** Only objects are copied: never a repository's settings or hooks. Too large a one is left where it is. */
export function copySavedRepositories(library: Library, id: string, log: string, { events }: Session): void {
  const gitdirs = new Set(events.flatMap((event) => (event.kind === 'saved-tree' ? event.gitdir : [])));
  for (const gitdir of gitdirs) {
    if (isWithin(library.folder, gitdir)) continue;
    library.gcLock.sharedForTick();
    const copy = repositoryCopyPath(library, id, log, gitdir);
    const added = DISK_FILES.list(path.join(gitdir, 'objects'), 1)
      .map((file) => path.relative(gitdir, file).replaceAll(path.sep, '/'))
      .filter((name) => OBJECT_FILE.test(name) && !fs.existsSync(path.join(copy, name)));
    const readSize = (name: string): number =>
      fs.statSync(path.join(gitdir, name), { throwIfNoEntry: false })?.size ?? 0;
    // HEAD makes the copy count as a repository, so it is there only while the copy is complete.
    if (added.length > 0) fs.rmSync(path.join(copy, 'HEAD'), { force: true });
    if (sum(added.map(readSize)) > LIMITS.keptProjectBytes) continue;
    for (const name of added) copyAtomic(library, path.join(gitdir, name), path.join(copy, name));
    for (const name of ['objects', 'refs']) fs.mkdirSync(path.join(copy, name), { recursive: true });
    const head = library.objects.stage(path.join(copy, 'HEAD'));
    fs.writeFileSync(head, 'ref: refs/heads/main\n');
    commitFileSync(head, path.join(copy, 'HEAD'));
  }
}
