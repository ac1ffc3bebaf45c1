// The SQL for studies, their measurements, and the cache of command runs.
import { badInput, notFound } from '../../lib/errors';
import { listRunningJobs } from '../../platform/jobs';
import { inTransaction, type Library, newId } from '../../platform/library/library';
import { deleteSession } from '../sessions/store/store';
import type { CommandSource, Measurement, Study, StudyPlan } from './shared/study';
import { listSuiteMeasurements } from './sources/suite';

type StudyDraft = Omit<Study, 'id' | 'created'>;

type StudyRow = Pick<Study, 'id' | 'name' | 'created'> & { definition: string };

const COLUMNS = 'id, name, created, definition';

const toStudy = ({ definition, ...row }: StudyRow): Study => ({
  ...row,
  ...(JSON.parse(definition) as Omit<StudyDraft, 'name'>),
});

export function findStudy({ db }: Library, idOrName: string): Study | undefined {
  const row = db
    .prepare<[{ given: string }], StudyRow>(
      `SELECT ${COLUMNS} FROM studies WHERE id = @given OR name = @given ORDER BY id = @given DESC`,
    )
    .get({ given: idOrName });
  return row && toStudy(row);
}

export function getStudy(library: Library, idOrName: string): Study {
  const study = findStudy(library, idOrName);
  if (study) return study;
  throw notFound(`The library has no study ${idOrName}. \`cutpoint effects list\` lists them.`);
}

/** Newest first. */
export function listStudies({ db }: Library): Study[] {
  return db.prepare<[], StudyRow>(`SELECT ${COLUMNS} FROM studies ORDER BY rowid DESC`).all().map(toStudy);
}

/** The name, with a number after it if a study has it already. */
export function freeStudyName(library: Library, name: string): string {
  let free = name;
  for (let n = 2; findStudy(library, free); n++) free = `${name} (${n})`;
  return free;
}

export function saveStudy(library: Library, { id, name, created, ...definition }: Study): void {
  const { source } = definition;
  const holder = findStudy(library, name);
  if (holder && holder.id !== id) {
    throw badInput(`The library already has a study named ${name}. Choose another name.`);
  }
  const owners = { task: null, version: null, suite: null, ...source };
  library.db
    .prepare(
      `INSERT INTO studies (id, name, created, definition, task, version, suite) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET name = excluded.name, definition = excluded.definition`,
    )
    .run(id, name, created, JSON.stringify(definition), owners.task, owners.version, owners.suite);
}

export function createStudy(
  library: Library,
  draft: StudyDraft,
  measurements: Measurement[] = [],
  id = newId('y'),
): Study {
  return inTransaction(library, () => {
    saveStudy(library, { ...draft, id, created: Date.now() });
    replaceMeasurements(library, id, measurements);
    return getStudy(library, id);
  });
}

/** Also deletes its episodes and their logs. The suite that holds its rollouts stays. */
export function deleteStudy(library: Library, id: string): void {
  const { db } = library;
  inTransaction(library, () => {
    const sessions = db
      .prepare<[string], string>('SELECT DISTINCT session FROM study_episodes WHERE study = ? AND session NOT NULL')
      .pluck()
      .all(id);
    db.prepare('DELETE FROM studies WHERE id = ?').run(id);
    for (const session of sessions) deleteSession(library, session);
  });
}

/** A suite's measurements are computed from its rollouts each time, so they follow regrading and human decisions. */
export function listMeasurements(library: Library, study: Study): Measurement[] {
  if (study.source.kind === 'suite') return listSuiteMeasurements(library, study, study.source);
  return library.db
    .prepare<[string], string>('SELECT record FROM study_measurements WHERE study = ? ORDER BY rowid')
    .pluck()
    .all(study.id)
    .map((record) => JSON.parse(record) as Measurement);
}

export function saveMeasurement({ db }: Library, study: string, measurement: Measurement): void {
  db.prepare(
    'INSERT INTO study_measurements VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record',
  ).run(study, measurement.mask, measurement.repeat, JSON.stringify(measurement));
}

export function replaceMeasurements(library: Library, study: string, measurements: Measurement[]): void {
  library.db.prepare('DELETE FROM study_measurements WHERE study = ?').run(study);
  for (const measurement of measurements) saveMeasurement(library, study, measurement);
}

export type CachedCommandRun = Pick<Measurement, 'value' | 'error' | 'hash' | 'onlyValue' | 'seconds' | 'ended'>;

export function getCachedRun({ db }: Library, key: string): CachedCommandRun | undefined {
  const record = db.prepare<[string], string>('SELECT record FROM study_cache WHERE key = ?').pluck().get(key);
  return record ? (JSON.parse(record) as CachedCommandRun) : undefined;
}

/** A failed run clears the entry, so that an older result does not come back in its place. */
export function setCachedRun(
  { db }: Library,
  key: string,
  { task, version }: CommandSource,
  run: CachedCommandRun,
): void {
  if (run.error !== undefined) db.prepare('DELETE FROM study_cache WHERE key = ?').run(key);
  else
    db.prepare('INSERT OR REPLACE INTO study_cache VALUES (?, ?, ?, ?)').run(key, task, version, JSON.stringify(run));
}

/** The study's unfinished plan, and the live job that is executing it. */
export function getStudyRun(library: Library, study: string): { plan?: StudyPlan; job?: number } {
  const row = library.db
    .prepare<[string], { plan: string | null; job: number | null }>('SELECT plan, job FROM studies WHERE id = ?')
    .get(study);
  return {
    plan: row?.plan ? (JSON.parse(row.plan) as StudyPlan) : undefined,
    job: listRunningJobs(library).find(({ id }) => id === row?.job)?.id,
  };
}

export function requireIdleStudy(library: Library, { id, name }: Study): void {
  if (getStudyRun(library, id).job === undefined) return;
  throw badInput(`The study ${name} is being run. Wait for that, or stop it.`);
}

export function setStudyRun({ db }: Library, study: string, { plan, job }: { plan?: StudyPlan; job?: number }): void {
  const stored = plan ? JSON.stringify(plan) : null;
  db.prepare('UPDATE studies SET plan = ?, job = ? WHERE id = ?').run(stored, job ?? null, study);
}
