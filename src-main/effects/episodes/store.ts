// Episodes in the library.
import path from 'node:path';
import { CutpointError } from '../../model/errors';
import type { Episode } from '../../model/study';
import { removeScratch } from '../../platform/disk';
import { runningJobs } from '../../platform/jobs';
import type { Library } from '../../platform/library/library';

interface Row {
  record: string;
  session: string | null;
}

const episodeOf = ({ record, session }: Row): Episode => ({
  ...(JSON.parse(record) as Episode),
  session: session ?? undefined,
});

/** Ends the episodes of dead jobs, and removes their scratch folders, which may hold a login. */
function recover(library: Library): void {
  const held = library.db
    .prepare<[], { id: string; job: number; scratch: string }>(
      'SELECT id, job, scratch FROM study_episodes WHERE job NOT NULL',
    )
    .all();
  const live = runningJobs(library).map(({ id }) => id);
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
  recover(library);
  return library.db
    .prepare<[string], Row>('SELECT record, session FROM study_episodes WHERE study = ? ORDER BY rowid')
    .all(study)
    .map(episodeOf);
}

export function getEpisode(library: Library, id: string): Episode & { output: string } {
  recover(library);
  const row = library.db
    .prepare<[string], Row & { output: string }>('SELECT record, session, output FROM study_episodes WHERE id = ?')
    .get(id);
  if (row) return { ...episodeOf(row), output: row.output };
  throw new CutpointError('not-found', `The library has no episode ${id}. \`cutpoint effects show\` lists a study's.`);
}

/** Without a `holder`, the episode is over. */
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
export function jobsPlaying(library: Library, study: string): number[] {
  recover(library);
  return library.db
    .prepare<[string], number>('SELECT DISTINCT job FROM study_episodes WHERE study = ? AND job NOT NULL')
    .pluck()
    .all(study);
}
