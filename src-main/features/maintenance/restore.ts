// A backup's rows are copied into the library's own tables, in one transaction. So a restore is atomic, a window
// may have the library open meanwhile, and no trigger or view from the backup ever runs here.
import fs from 'node:fs';
import path from 'node:path';
import { badInput, errorMessage } from '../../lib/errors';
import { errorCode, removeScratch, tryStat } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { listSome } from '../../lib/words';
import { commitFiles } from '../../platform/library/flush';
import { copyLargeFiles } from '../../platform/library/large-files';
import {
  DATABASE,
  inTransaction,
  type Library,
  libraryExists,
  type Migrations,
  openLibrary,
} from '../../platform/library/library';
import { quoteName, readTables } from '../../platform/library/schema';
import type { Engine } from '../../rpc/engine';
import { indexRestoredPassages } from '../sessions/store/search';
import { damagedBackup, readArchive, readBackupHeader } from './archive';
import { parseObjectId } from './backup';
import type { RestoreReport } from './shared/reports';
import { findDatabaseProblems } from './verify';

const listRestoredTables = ({ db }: Library): ReturnType<typeof readTables> =>
  new Map([...readTables(db)].filter(([name]) => name !== 'jobs'));

function requireEmpty(library: Library): void {
  const used = [...listRestoredTables(library).keys()].filter((name) =>
    library.db.prepare(`SELECT 1 FROM ${quoteName(name)}`).get(),
  );
  if (used.length === 0) return;
  throw badInput(`The library in ${library.folder} is not empty. Restore into a new folder.`);
}

interface Unpacked {
  file: string;
  folder: string;
  names: string[];
  migrations: Migrations;
}

/** Migrates the unpacked database to this release's format, and checks it and its objects. */
function checkUnpacked(library: Library, { file, folder, names, migrations }: Unpacked, progress: Progress): void {
  if (!names.includes(DATABASE) || !tryStat(path.join(folder, DATABASE))?.size)
    throw damagedBackup(file, 'it has no database');
  let unpacked: Library;
  try {
    unpacked = openLibrary(folder, migrations, `the backup ${file}`);
  } catch (error) {
    throw errorCode(error) === 'damaged' ? damagedBackup(file, 'its database cannot be opened') : error;
  }
  try {
    const own = listRestoredTables(library);
    const shapes = (tables: typeof own): string[] =>
      [...tables.values()].map(({ name, columns }) => `${name}(${columns.join()})`);
    const expected = shapes(own);
    const found = shapes(listRestoredTables(unpacked));
    const odd = [...expected, ...found].filter((shape) => !expected.includes(shape) || !found.includes(shape));
    if (odd.length > 0) throw damagedBackup(file, `its tables are not a library's: ${listSome(odd, 1)}`);
    const [problem] = findDatabaseProblems(unpacked);
    if (problem) throw damagedBackup(file, problem.replace(/\.$/, ''));
    for (const [index, name] of names.entries()) {
      progress.report('Checking the backup', index / names.length);
      const oid = parseObjectId(name);
      if (oid && !unpacked.objects.isIntact(oid)) throw damagedBackup(file, `its object ${oid} has other content`);
    }
  } finally {
    unpacked.db.close();
  }
}

async function moveFiles(library: Library, folder: string, names: string[]): Promise<void> {
  const files = names.filter((name) => name !== DATABASE);
  await commitFiles(new Map(files.map((name) => [path.join(library.folder, name), path.join(folder, name)])));
  // Git takes a folder for a repository only if it has these, and a backup holds no empty folder.
  for (const head of files.filter((name) => path.basename(name) === 'HEAD'))
    for (const part of ['objects', 'refs'])
      fs.mkdirSync(path.join(library.folder, head, '..', part), { recursive: true });
}

function copyRows(library: Library, file: string, database: string): void {
  const { db } = library;
  db.prepare('ATTACH ? AS backup').run(database);
  try {
    inTransaction(library, () => {
      requireEmpty(library);
      db.pragma('defer_foreign_keys = ON');
      for (const { name, columns } of listRestoredTables(library).values()) {
        const listed = columns.map(quoteName).join();
        db.exec(`INSERT INTO main.${quoteName(name)} (${listed}) SELECT ${listed} FROM backup.${quoteName(name)}`);
      }
      // Those jobs and their scratch folders belong to the library that was backed up, and may still be at work.
      // No job here may get the number of one of them.
      db.exec(`UPDATE main.rollouts SET job = NULL, scratch = NULL, state = iif(state = 'running', 'queued', state)`);
      db.exec(`UPDATE main.study_episodes SET scratch = '' WHERE scratch NOT NULL`);
      db.exec(`DELETE FROM main.sqlite_sequence WHERE name = 'jobs' AND seq < (SELECT seq FROM backup.sqlite_sequence WHERE name = 'jobs');
        INSERT INTO main.sqlite_sequence SELECT * FROM backup.sqlite_sequence WHERE name NOT IN (SELECT name FROM main.sqlite_sequence)`);
      indexRestoredPassages(library);
    });
  } catch (error) {
    throw errorCode(error)?.startsWith('SQLITE_CONSTRAINT') ? damagedBackup(file, errorMessage(error)) : error;
  } finally {
    db.exec('DETACH backup');
  }
}

/** The folder `into` has to be new, empty, or a library with nothing in it. */
export async function restoreBackup(
  engine: Engine,
  { file, into: folder = engine.folder }: { file: string; into?: string },
  progress: Progress,
): Promise<RestoreReport> {
  const { migrations } = engine.setup;
  const created = readBackupHeader(file);
  const found = tryStat(folder);
  // The hook records into a library before anything has opened it.
  if (
    found &&
    !libraryExists(folder) &&
    (!found.isDirectory() || fs.readdirSync(folder).some((name) => name !== 'recorder'))
  )
    throw badInput(`${folder} is not an empty folder. Restore into a new one.`);
  const library = openLibrary(folder, migrations);
  try {
    requireEmpty(library);
    await library.gcLock.withShared(async () => {
      fs.mkdirSync(path.join(library.folder, 'tmp'), { recursive: true });
      const scratch = fs.mkdtempSync(path.join(library.folder, 'tmp', 'restore-'));
      try {
        const names = await readArchive(file, scratch, progress);
        checkUnpacked(library, { file, folder: scratch, names, migrations }, progress);
        progress.report('Filling the library');
        await moveFiles(library, scratch, names);
        copyRows(library, file, path.join(scratch, DATABASE));
        copyLargeFiles(library);
      } finally {
        removeScratch(scratch);
      }
    });
    const total = (table: string): number =>
      library.db.prepare(`SELECT count(*) FROM ${table}`).pluck().get() as number;
    return {
      library: library.folder,
      created,
      sessions: total('sessions'),
      tasks: total('tasks'),
      results: total('results'),
    };
  } finally {
    library.db.close();
  }
}
