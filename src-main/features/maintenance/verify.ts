// Reads all that the library holds, and says what is damaged or missing. It changes nothing.
import path from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import zlib from 'node:zlib';
import { errorMessage } from '../../lib/errors';
import { getOrCompute } from '../../lib/maps';
import { errorCode } from '../../lib/node/disk';
import type { Progress } from '../../lib/progress';
import { count, listSome } from '../../lib/words';
import { sha256Hex } from '../../platform/folders/folder';
import { GitError, withGit } from '../../platform/git/run';
import { findLargeFile, type LargeFile } from '../../platform/library/large-files';
import type { Library } from '../../platform/library/library';
import type { StoredFolder } from '../../platform/library/stored-folder';
import type { StoredListing } from '../replay/store/stored-project';
import { DISK_FILES } from '../sessions/files/log-files';
import type { Verification } from './shared/reports';

export function findDatabaseProblems({ db }: Library): string[] {
  try {
    const errors = db.prepare<[], string>('PRAGMA integrity_check(5)').pluck().all();
    const orphans = (db.pragma('foreign_key_check') as { table: string }[]).map(({ table }) => table);
    return [
      ...errors.filter((error) => error !== 'ok').map((error) => `The database fails SQLite's check: ${error}.`),
      ...[...new Set(orphans)].map((table) => `Rows of ${table} belong to something that the database lacks.`),
    ];
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(errorCode(error) ?? '')) throw error;
    return [`The database cannot be read: ${errorMessage(error)}.`];
  }
}

/** Yields to the event loop now and then, so that the window and the job's heartbeat keep going. */
async function forEachYielding<T>(
  items: T[],
  detail: string,
  progress: Progress,
  visit: (item: T) => void,
): Promise<void> {
  let due = 0;
  for (const [index, item] of items.entries()) {
    if (Date.now() >= due) {
      progress.report(detail, index / items.length);
      await pause();
      due = Date.now() + 100;
    }
    visit(item);
  }
}

async function checkLogs({ db }: Library, progress: Progress, problems: Set<string>): Promise<number> {
  type Key = [session: string, file: string, start: number];
  const keys = db.prepare<[], Key>('SELECT session, file, start FROM log_blocks').raw().all();
  const select = db.prepare<Key, { sha256: string; data: Buffer }>(
    'SELECT sha256, data FROM log_blocks WHERE session = ? AND file = ? AND start = ?',
  );
  await forEachYielding(keys, 'Checking the copies of logs', progress, (key) => {
    try {
      const block = select.get(...key);
      if (!block || sha256Hex([zlib.brotliDecompressSync(block.data)]) === block.sha256) return;
    } catch {
      // It cannot even be read.
    }
    problems.add(`The copy of ${key[1]}, of session ${key[0]}, is damaged.`);
  });
  return keys.length;
}

/** The stored files that each task, result and session needs, with the words that name it in a problem. */
function* listNeededFiles({
  db,
}: Library): Generator<[string, { folders?: StoredFolder[]; blobs?: [string, string][] }]> {
  const rows = (sql: string): IterableIterator<[string, string]> =>
    db.prepare<[], [string, string]>(sql).raw().iterate();
  const versions = `SELECT task || '@' || version, material -> 'parts' FROM task_versions`;
  for (const [id, parts] of rows(`SELECT id, material -> 'parts' FROM tasks UNION ALL ${versions}`))
    yield [`Task ${id}`, { folders: Object.values(JSON.parse(parts) as Record<string, StoredFolder>) }];
  for (const [id, files] of rows('SELECT id, files FROM results'))
    yield [`Result ${id}`, { folders: [JSON.parse(files) as StoredFolder] }];
  for (const [id, entries] of rows(`SELECT session, listing -> 'entries' FROM kept_projects`)) {
    const blobs = (JSON.parse(entries) as StoredListing['entries']).flatMap(([name, entry]): [string, string][] =>
      'oid' in entry && entry.oid ? [[name, entry.oid]] : [],
    );
    yield [`The project of session ${id}`, { blobs }];
  }
  for (const table of ['cut_decisions', 'remade_files']) {
    for (const [id, blob] of rows(`SELECT session, json_array(path, object) FROM ${table} WHERE object NOT NULL`))
      yield [`A cut of session ${id}`, { blobs: [JSON.parse(blob) as [string, string]] }];
  }
}

async function checkObjects(library: Library, progress: Progress, problems: Set<string>): Promise<number> {
  const { objects } = library;
  const all = objects.list();
  const sound = new Map<string, boolean>();
  const isSound = (oid: string): boolean => sound.get(oid) ?? objects.isIntact(oid);
  await forEachYielding(
    all,
    'Checking the stored files',
    progress,
    (oid) => void sound.set(oid, objects.isIntact(oid)),
  );
  const damaged = all.filter((oid) => !sound.get(oid));
  if (damaged.length > 0)
    problems.add(`${count(damaged.length, 'object is', 'objects are')} damaged: ${listSome(damaged, 3)}.`);

  const lostBelow = new Map<string, string[]>();
  const listLostInTree = (tree: string): string[] => {
    if (!isSound(tree)) return [''];
    return getOrCompute(lostBelow, tree, () =>
      objects.readTree(tree).flatMap(({ path: name, oid, type }) => {
        if (type === 'tree') return listLostInTree(oid).map((below) => `${name}/${below}`);
        return isSound(oid) ? [] : name;
      }),
    );
  };
  const lostLarge = new Map<string, boolean>();
  const isLost = (file: LargeFile): boolean =>
    getOrCompute(lostLarge, `${file.sha256} ${file.source}`, () => findLargeFile(objects, file) === undefined);
  const listLost = ({ tree, large, chunked = [], git }: StoredFolder): string[] => [
    ...listLostInTree(tree).map((name) => name || 'a whole folder'),
    ...large.filter(isLost).map(({ source }) => source),
    ...chunked.filter(({ chunks }) => listLostInTree(chunks).length > 0).map((file) => file.path),
    ...(git ? listLost(git).map((name) => `.git/${name}`) : []),
  ];
  for (const [owner, { folders = [], blobs = [] }] of listNeededFiles(library)) {
    const lost = [...folders.flatMap(listLost), ...blobs.filter(([, oid]) => !isSound(oid)).map(([name]) => name)];
    if (lost.length > 0) problems.add(`${owner} has lost ${listSome([...new Set(lost)])}.`);
  }
  return all.length;
}

async function checkHistories({ folder }: Library, progress: Progress, problems: Set<string>): Promise<number> {
  const indexes = DISK_FILES.list(path.join(folder, 'histories'), 2).filter((file) => file.endsWith('.idx'));
  await forEachYielding(indexes, "Checking the projects' histories", progress, (index) => {
    try {
      withGit({ folders: [], shallow: [], sha256: /[\da-f]{64}\.idx$/.test(index) }, (git) =>
        git(['verify-pack', index]),
      );
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      problems.add(`The git history in ${index} fails git's check: ${error.message}.`);
    }
  });
  return indexes.length;
}

export function verifyLibrary(library: Library, progress: Progress): Promise<Verification> {
  return library.gcLock.withShared(async () => {
    progress.report('Checking the database');
    await pause();
    const problems = new Set(findDatabaseProblems(library));
    // Whatever else was found through a damaged database would mislead.
    if (problems.size > 0) return { problems: [...problems], checked: { objects: 0, logBlocks: 0, histories: 0 } };
    const checked = {
      objects: await checkObjects(library, progress, problems),
      logBlocks: await checkLogs(library, progress, problems),
      histories: await checkHistories(library, progress, problems),
    };
    return { problems: [...problems], checked };
  });
}
