// Diagnoses the library. Opening it in the usual way would create or migrate it, so this reads the database directly.
import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '../../lib/errors';
import { isDiskFull, tryStat } from '../../lib/node/disk';
import { formatBytes, oneLine } from '../../lib/words';
import { DATABASE, hasLostDatabase, type Library, libraryExists } from '../../platform/library/library';
import { isReadOnly, openReadOnly } from '../../platform/library/read-only';
import { type Database, openDatabase } from '../../platform/library/sqlite';
import type { ModelSettings } from '../../platform/llm/shared/settings';
import type { Engine } from '../../rpc/engine';
import { listModels } from '../models/store';
import type { Diagnosis } from './shared/diagnosis';

const MIN_FREE_BYTES = 200 * 2 ** 20;
const ELSEWHERE = 'name another folder with --library or CUTPOINT_LIBRARY';

interface LibraryDiagnosis {
  examined: Diagnosis[];
  /** Undefined if they could not be read. */
  models?: ModelSettings[];
}

const ok = (name: string, detail: string): Diagnosis => ({ name, state: 'ok', detail });
const problem = (name: string, detail: string, remedy: string): Diagnosis => ({
  name,
  state: 'problem',
  detail,
  remedy,
});

function diagnoseSqlite(): Diagnosis {
  try {
    const db = openDatabase(':memory:');
    const version = db.prepare<[], string>('SELECT sqlite_version()').pluck().get();
    db.close();
    return ok('sqlite', `SQLite ${version}, on Node ${process.versions.node}.`);
  } catch (error) {
    const remedy =
      Number(process.versions.napi) >= 10
        ? 'Install Cutpoint again. On Linux with a glibc before 2.34, use Node 20 and a C++ compiler.'
        : 'Use Node 22.14 or newer, or get a C++ compiler, make and python3 and install Cutpoint again.';
    return problem('sqlite', `It does not load: ${oneLine(errorMessage(error), 200)}`, remedy);
  }
}

/** Looks at the folder, or at its nearest existing parent if it is yet to be made. */
function diagnoseDisk(folder: string): Diagnosis {
  if (!tryStat(folder) && folder !== path.dirname(folder)) return diagnoseDisk(path.dirname(folder));
  if (!tryStat(folder)?.isDirectory())
    return problem('disk', `${folder} is not a folder.`, `Move it, or ${ELSEWHERE}.`);
  if (isReadOnly(folder))
    return problem('disk', `${folder} cannot be written to.`, `Give yourself that right, or ${ELSEWHERE}.`);
  const { bavail, bsize } = fs.statfsSync(folder);
  const detail = `${formatBytes(bavail * bsize)} free.`;
  return bavail * bsize < MIN_FREE_BYTES
    ? problem('disk', detail, `Free some space, or ${ELSEWHERE}.`)
    : ok('disk', detail);
}

function diagnoseDatabase({ folder, setup: { migrations } }: Engine): LibraryDiagnosis {
  const name = 'library';
  if (hasLostDatabase(folder))
    return {
      examined: [
        problem(name, `${folder} has lost its ${DATABASE}.`, 'Put it back, or restore a backup into a new folder.'),
      ],
    };
  if (!libraryExists(folder)) return { examined: [ok(name, `${folder} will be made when first needed.`)], models: [] };
  const file = path.join(folder, DATABASE);
  let db: Database | undefined;
  try {
    // A read-only connection would leave a new WAL file behind, and a writing one would checkpoint an existing one.
    db = [folder, file].some(isReadOnly)
      ? openReadOnly(file)
      : openDatabase(file, { readonly: fs.existsSync(`${file}-wal`) });
    const format = db.pragma('user_version', { simple: true }) as number;
    if (format > migrations.length) {
      return { examined: [problem(name, `A newer Cutpoint wrote ${folder}.`, 'Update Cutpoint.')] };
    }
    if (format < migrations.length) {
      const detail = `An older Cutpoint wrote ${folder}.`;
      return { examined: [{ name, state: 'optional', detail, remedy: 'Run `cutpoint models`, which upgrades it.' }] };
    }
    const models = listModels({ db } as Library).map(({ settings }) => settings);
    if (!tryStat(path.join(folder, 'objects.git')) && db.prepare('SELECT 1 FROM tasks').get()) {
      return {
        examined: [problem(name, `${folder} has tasks, but no objects.git.`, 'Restore it from a backup.')],
        models,
      };
    }
    return { examined: [ok(name, `${folder} opens. \`cutpoint library verify\` reads all of it.`)], models };
  } catch (error) {
    const remedy = isDiskFull(error) ? 'Free some space on its disk.' : `Restore it from a backup, or ${ELSEWHERE}.`;
    return { examined: [problem(name, `${folder} cannot be opened: ${errorMessage(error)}.`, remedy)] };
  } finally {
    db?.close();
  }
}

export function diagnoseLibrary(engine: Engine): LibraryDiagnosis {
  const sqlite = diagnoseSqlite();
  const { examined, models }: LibraryDiagnosis = sqlite.state === 'ok' ? diagnoseDatabase(engine) : { examined: [] };
  return { examined: [sqlite, ...examined, diagnoseDisk(engine.folder)], models };
}
