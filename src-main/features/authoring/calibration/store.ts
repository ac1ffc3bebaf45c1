// Stores calibrations. Like a status, each belongs to the exact task content that it was made for.
import { inTransaction, type Library } from '../../../platform/library/library';
import { readTaskStatus, saveStatus, type TaskStamp } from '../../tasks/status';
import { hashTask, listTaskVersions } from '../../tasks/store';
import { blocksApproval, type SavedCalibration } from '../shared/calibration';

/** The calibration of this exact content, or else the task's latest, marked `stale`. */
export function findCalibration(
  { db }: Library,
  { task, stamp }: TaskStamp,
): (SavedCalibration & { stale: boolean }) | undefined {
  const row = db
    .prepare<[string, string], { stamp: string; outcome: string }>(
      'SELECT stamp, outcome FROM calibrations WHERE task = ? ORDER BY stamp = ? DESC, rowid DESC',
    )
    .get(task, stamp);
  return row && { ...(JSON.parse(row.outcome) as SavedCalibration), stale: row.stamp !== stamp };
}

/** Deletes those of earlier drafts, keeps those of versions, and withdraws an approval that the outcome disproves. */
export function saveCalibration(library: Library, stamped: TaskStamp, outcome: SavedCalibration): void {
  const { db } = library;
  const { task, stamp } = stamped;
  if (db.readonly) return;
  inTransaction(library, () => {
    const sealed = listTaskVersions(library, task).map(({ version }) => hashTask(library, task, version));
    const draft = sealed.length > 0 ? [hashTask(library, task)] : [];
    db.prepare('DELETE FROM calibrations WHERE task = ? AND stamp NOT IN (SELECT value FROM json_each(?))').run(
      task,
      JSON.stringify([...sealed, ...draft]),
    );
    db.prepare('INSERT OR REPLACE INTO calibrations VALUES (?, ?, ?)').run(task, stamp, JSON.stringify(outcome));
    if (outcome.flags.some(blocksApproval) && readTaskStatus(library, stamped) === 'approved')
      saveStatus(library, stamped, 'checked');
  });
}
