// Checks whether today's mtimes can be trusted. Copying may have reset them, and a wrong folder has the wrong ones.
import type { Session } from '../model/session';
import { changesContent } from './steps';
import { Sweeps } from './sweeps';
import type { Timeline } from './timeline';
import type { Today } from './today';

/** With fewer files than this, all of them may well have changed since the session. */
const MIN_FILES_FOR_COPY = 5;

/** Turns the use of mtimes off if they are unreliable. A fresh copy needs no warning if git has its files. */
export function checkFileTimes(line: Timeline, session: Session): void {
  const { today } = line;
  if (!today) return;
  const sweeps = Sweeps.over(line);
  const error = line.isOtherCheckout ? undefined : findMtimeBeforeChange(sweeps, today, session);
  const isCopy = !line.isOtherCheckout && !error && isFreshCopy(sweeps, today, session);
  line.timesHold = !line.isOtherCheckout && !error && !isCopy;
  if (error) line.warnings.push(`${error}, so file times are not used.`);
  else if (isCopy && !line.history) {
    line.warnings.push(
      'Every file of the project is newer than the session, as in a fresh copy, and git has none of them. ' +
        'Only those that the log shows are written. Copy a project with `cp -a` or `tar` to keep its times.',
    );
  }
}

function findMtimeBeforeChange(sweeps: Sweeps, today: Today, session: Session): string | undefined {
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
  return files.length >= MIN_FILES_FOR_COPY || files.some(unchanged);
}
