// Moves one session's snapshots to another library, for `cutpoint pack`. To pack, archive each of `listSnapshotFiles`
// under its name. To import, extract them into any folder and pass that to `addPackedSnapshots`. Files over 50 MB are
// in no snapshot, so they count as lost on a machine that does not have them.
import fs from 'node:fs';
import path from 'node:path';
import { CutpointError } from '../../lib/errors';
import { LIMITS } from '../../lib/limits';
import { tryLstat } from '../../lib/node/disk';
import type { Session } from '../sessions/shared/session';
import { matchSnapshots } from './cuts/list-cuts';
import { ReachableObjects } from './store/listing';
import { acquireWriteLock } from './store/locks';
import { isMarkName, markFolder, parseMark } from './store/marks';
import { hashBytes, listIfExists, readIfExists, SnapshotStore } from './store/snapshot-store';

export interface SnapshotFile {
  /** Relative, with forward slashes. Two sessions that share content give it the same name, so pack it once. */
  name: string;
  /** Its path on this machine. */
  file: string;
}

/** Only snapshots that belong to a request: one taken for a blocked prompt stays behind. */
export function listSnapshotFiles(libraryFolder: string, session: Session): SnapshotFile[] {
  const store = new SnapshotStore(libraryFolder);
  const matches = matchSnapshots(store, session);
  const reach = new ReachableObjects(store);
  for (const { snapshot } of matches) reach.add(snapshot);
  const objects = [...reach.objects].map((hash) => store.objectFile(hash)).filter((file) => fs.existsSync(file));
  return [...objects, ...matches.map(({ file }) => file)].map((file) => ({
    name: path.relative(store.folder, file).replaceAll(path.sep, '/'),
    file,
  }));
}

/** The plain files two levels below `folder`. No link is followed, since a pack may come from anyone. */
function listNestedFiles(folder: string): string[] {
  const inside = (parent: string): string[] =>
    tryLstat(parent)?.isDirectory() ? listIfExists(parent).map((name) => path.join(parent, name)) : [];
  return inside(folder)
    .flatMap(inside)
    .filter((file) => fs.lstatSync(file).isFile());
}

/** Returns how many snapshots were new. Idempotent. */
export function addPackedSnapshots(libraryFolder: string, unpacked: string): number {
  const store = new SnapshotStore(libraryFolder);
  const damaged = (file: string): CutpointError => {
    const name = path.relative(unpacked, file);
    return new CutpointError('damaged', `The pack's snapshot file ${name} is damaged. Pack it again.`);
  };
  const read = (file: string): Buffer => {
    if (fs.statSync(file).size > LIMITS.lineBytes) throw damaged(file);
    return fs.readFileSync(file);
  };
  const marks = listNestedFiles(path.join(unpacked, 'sessions')).map((file) => {
    const name = path.basename(file);
    const mark = parseMark(read(file));
    if (!mark || !isMarkName(name) || parseInt(name) !== mark.start) throw damaged(file);
    return { mark, name, folder: markFolder(store, mark.agent, mark.session) };
  });
  if (marks.length === 0) return 0;

  let lock = acquireWriteLock(store);
  try {
    for (const file of listNestedFiles(path.join(unpacked, 'objects'))) {
      if (!lock.isValid()) {
        const next = acquireWriteLock(store);
        lock.release();
        lock = next;
      }
      const bytes = read(file);
      if (hashBytes(bytes) !== path.basename(path.dirname(file)) + path.basename(file)) throw damaged(file);
      store.put(bytes);
    }
    const added = marks.filter(({ folder, name }) => !parseMark(readIfExists(path.join(folder, name)))?.snapshot);
    for (const { mark, name, folder } of added) store.writeAtomic(path.join(folder, name), JSON.stringify(mark));
    return added.length;
  } finally {
    lock.release();
  }
}
