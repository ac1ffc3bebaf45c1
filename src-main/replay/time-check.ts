// Whether today's file times can be believed. A copy may have reset them, and a wrong folder has the wrong ones.
import type { Session } from '../model/session';
import { changesContent } from './steps';
import { Sweeps } from './sweeps';
import type { Timeline } from './timeline';
import type { Today } from './today';

/** With fewer files than this, all of them may well have changed since the session. */
const FILES_TO_TELL = 5;

/** Turns the use of file times off where they say nothing. That needs no warning if git can do their work. */
export function checkFileTimes(line: Timeline, session: Session): void {
  const { today } = line;
  if (!today) return;
  const sweeps = Sweeps.over(line);
  const fault = line.isOtherCheckout ? undefined : olderThanLog(sweeps, today, session);
  const isCopy = !line.isOtherCheckout && !fault && isFreshCopy(sweeps, today, session);
  line.timesHold = !line.isOtherCheckout && !fault && !isCopy;
  if (fault) line.warnings.push(`${fault}, so file times are not used.`);
  else if (isCopy && !line.history) {
    line.warnings.push(
      'Every file of the project is newer than the session, as in a fresh copy, and git has none of them. ' +
        'Only those that the log shows are written. Copy a project with `cp -a` or `tar` to keep its times.',
    );
  }
}

function olderThanLog(sweeps: Sweeps, today: Today, session: Session): string | undefined {
  const { line } = sweeps.tracks;
  for (const path of line.stepsAt.keys()) {
    if (today.seen(path) === undefined || !line.places.isFile(path)) continue;
    const last = sweeps.tracks
      .stepsOf(path)
      .findLast((step) => changesContent(step) && step.seq < (line.todayListing?.seq ?? 0));
    const asked = session.requests[(last?.cause.request ?? 0) - 1]?.earliest;
    if (!last?.cause.tool || asked === undefined || (last.kind !== 'write' && last.kind !== 'edit')) continue;
    const modified = today.modified(path) ?? today.folderModified(path);
    if (modified && modified.end < asked && !line.keeperDuring(path, asked, Infinity)) {
      return `The log changes ${path} in request ${last.cause.request}, but the project’s times are older than that. It may be another folder or an older copy`;
    }
  }
  return undefined;
}

function isFreshCopy(sweeps: Sweeps, today: Today, session: Session): boolean {
  const { line } = sweeps.tracks;
  const files = [...today.copy.entries.keys()];
  if (files.some((path) => (today.modified(path)?.start ?? 0) <= session.lastTime)) return false;
  const unchanged = (path: string): boolean => {
    const known = sweeps.forward(path, line.seqAt(session.lastTime + 1));
    const body = today.body(path);
    return known?.state === 'file' && body !== undefined && known.body?.equals(body) === true;
  };
  return files.length >= FILES_TO_TELL || files.some(unchanged);
}
