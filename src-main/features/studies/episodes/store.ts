// The SQL for episodes, and for the files that they hide from agents.
import path from 'node:path';
import { notFound } from '../../../lib/errors';
import { removeScratch } from '../../../lib/node/disk';
import { listRunningJobs } from '../../../platform/jobs';
import type { Library } from '../../../platform/library/library';
import type { Episode } from '../shared/study';

interface EpisodeRow {
  record: string;
  session: string | null;
}

const toEpisode = ({ record, session }: EpisodeRow): Episode => ({
  ...(JSON.parse(record) as Episode),
  session: session ?? undefined,
});

/** Cancels the episodes of dead jobs, and removes their scratch folders, which may hold credentials. */
function recoverOrphans(library: Library): void {
  const held = library.db
    .prepare<[], { id: string; job: number; scratch: string }>(
      'SELECT id, job, scratch FROM study_episodes WHERE job NOT NULL',
    )
    .all();
  const live = listRunningJobs(library).map(({ id }) => id);
  for (const { id, scratch } of held.filter(({ job }) => !live.includes(job))) {
    library.db
      .prepare(
        `UPDATE study_episodes SET job = NULL, scratch = NULL,
           record = iif(record ->> 'state' = 'running', json_set(record, '$.state', 'cancelled'), record) WHERE id = ?`,
      )
      .run(id);
    if (/^cutpoint-\w{6}$/.test(path.basename(scratch))) removeScratch(scratch);
  }
}

/** Oldest first. */
export function listEpisodes(library: Library, study: string): Episode[] {
  recoverOrphans(library);
  return library.db
    .prepare<[string], EpisodeRow>('SELECT record, session FROM study_episodes WHERE study = ? ORDER BY rowid')
    .all(study)
    .map(toEpisode);
}

export function getEpisode(library: Library, id: string): Episode & { output: string } {
  recoverOrphans(library);
  const row = library.db
    .prepare<[string], EpisodeRow & { output: string }>(
      'SELECT record, session, output FROM study_episodes WHERE id = ?',
    )
    .get(id);
  if (row) return { ...toEpisode(row), output: row.output };
  throw notFound(`The library has no episode ${id}. \`cutpoint effects show\` lists a study's.`);
}

/** `holder` is the job that is playing it. Without one, the episode is over. */
export function saveEpisode(
  { db }: Library,
  { session, ...episode }: Episode,
  holder?: { job: number; scratch: string },
): void {
  db.prepare(
    `INSERT INTO study_episodes (id, study, job, scratch, session, record) VALUES (@id, @study, @job, @scratch, @session, @record)
     ON CONFLICT DO UPDATE SET job = @job, scratch = @scratch, session = @session, record = @record`,
  ).run({
    id: episode.id,
    study: episode.study,
    job: null,
    scratch: null,
    ...holder,
    session: session ?? null,
    record: JSON.stringify(episode),
  });
}

export function saveEpisodeOutput({ db }: Library, id: string, text: string): void {
  db.prepare('UPDATE study_episodes SET output = @text WHERE id = @id AND output != @text').run({ id, text });
}

/** The live jobs that are playing episodes of the study. */
export function listEpisodeJobs(library: Library, study: string): number[] {
  recoverOrphans(library);
  return library.db
    .prepare<[string], number>('SELECT DISTINCT job FROM study_episodes WHERE study = ? AND job NOT NULL')
    .pluck()
    .all(study);
}

export interface MeasurementFile {
  path: string;
  size?: number;
  sha256: string;
}

export function addMeasurementFile({ db }: Library, file: MeasurementFile): void {
  db.prepare('INSERT OR IGNORE INTO study_files VALUES (?, ?, ?)').run(file.path, file.size, file.sha256);
}

export function listMeasurementFiles({ db }: Library): MeasurementFile[] {
  return db.prepare<[], MeasurementFile>('SELECT path, size, sha256 FROM study_files').all();
}
