// Writes a backup: one archive with a snapshot of the database, and every file that it refers to.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import { badInput } from '../../lib/errors';
import { isWithin, realPath, removeScratch, tryLstat, tryStat } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { count, listSome } from '../../lib/words';
import { readBlocks } from '../../platform/folders/folder';
import { findLargeFile, listUncopiedLargeFiles } from '../../platform/library/large-files';
import { DATABASE, type Library } from '../../platform/library/library';
import { KEY_FILE } from '../../platform/library/local-key';
import { DISK_FILES } from '../sessions/files/log-files';
import { type ArchiveMember, isBackedUpFile, writeArchive } from './archive';

/** Made again when they are needed, or of use only to work that is under way. */
const NOT_BACKED_UP = /^(library\.(sqlite(-wal|-shm)?|lock)|environments|sample(-\w{6})?|tmp)$/;
/** Referring files come before those that they refer to, so that a concurrent hook or import leaves no dangling name. */
const FOLDERS = ['recorder/sessions', 'recorder/objects', 'objects.git/objects', 'histories', 'saved-trees', 'large'];

export interface Backup {
  out: string;
  bytes: number;
  warnings: string[];
}

export const parseObjectId = (name: string): string | undefined =>
  name.startsWith('objects.git/') ? name.slice(-41).replace('/', '') : undefined;

/** What the backup cannot hold: objects by id, and large files by the place that they came from. */
interface Gaps {
  damaged: string[];
  lost: string[];
}

function* listMembers(
  library: Library,
  snapshot: string,
  progress: Progress,
  { damaged, lost }: Gaps,
): Generator<ArchiveMember> {
  progress.report('Writing the database');
  yield { name: DATABASE, size: fs.statSync(snapshot).size, blocks: readBlocks(snapshot) };
  const key = path.join(library.folder, KEY_FILE);
  if (tryStat(key)) yield { name: KEY_FILE, size: fs.statSync(key).size, blocks: readBlocks(key) };
  const written = new Set<string>();
  for (const folder of FOLDERS) {
    const files = DISK_FILES.list(path.join(library.folder, folder), 5);
    for (const [index, file] of files.entries()) {
      progress.report(`Writing ${folder}`, index / files.length);
      const name = path.relative(library.folder, file).replaceAll(path.sep, '/');
      const oid = parseObjectId(name);
      const size = tryStat(file)?.size;
      if (size === undefined || !isBackedUpFile(name)) continue;
      if (folder === 'large') written.add(name);
      if (oid && !library.objects.isIntact(oid)) damaged.push(oid);
      else yield { name, size, blocks: readBlocks(file) };
    }
  }
  // An older library that could not be upgraded in place has these only where they came from.
  for (const file of listUncopiedLargeFiles(library)) {
    const name = `large/${file.sha256}`;
    if (written.has(name)) continue;
    const place = findLargeFile(library.objects, file);
    if (place === undefined) lost.push(file.source);
    else {
      written.add(name);
      yield { name, size: file.size, blocks: readBlocks(place) };
    }
  }
}

/** The database is copied as one snapshot, and every file that its rows name was written before those rows. */
export async function backUp(library: Library, given: string, progress: Progress): Promise<Backup> {
  const out = realPath(given);
  if (tryLstat(out)) throw badInput(`${given} exists already. Choose a new name for the backup.`);
  if (isWithin(library.folder, out))
    throw badInput(`${given} lies inside the library. Choose another place for the backup.`);
  fs.mkdirSync(path.dirname(out), { recursive: true });
  // Beside the backup, since the library's own disk may be full.
  const scratch = fs.mkdtempSync(path.join(path.dirname(out), '.cutpoint-'));
  const { damaged, lost }: Gaps = { damaged: [], lost: [] };
  try {
    await library.gcLock.withShared(async () => {
      progress.report('Copying the database');
      await pause();
      const snapshot = path.join(scratch, DATABASE);
      library.db.prepare('VACUUM INTO ?').run(snapshot);
      await writeArchive(listMembers(library, snapshot, progress, { damaged, lost }), out, progress);
    });
  } finally {
    removeScratch(scratch);
  }
  const foreign = fs
    .readdirSync(library.folder)
    .filter(
      (name) =>
        name !== KEY_FILE && !NOT_BACKED_UP.test(name) && !FOLDERS.some((folder) => folder.split('/')[0] === name),
    );
  const warnings = [
    foreign.length > 0 && `The backup lacks what is not the library's own: ${listSome(foreign)}.`,
    damaged.length > 0 &&
      `The backup lacks ${count(damaged.length, 'damaged object')}. \`cutpoint library verify\` says what needs them.`,
    lost.length > 0 && `The backup lacks large files that have changed or gone: ${listSome([...new Set(lost)])}.`,
  ].filter((warning) => typeof warning === 'string');
  return { out, bytes: fs.statSync(out).size, warnings };
}
