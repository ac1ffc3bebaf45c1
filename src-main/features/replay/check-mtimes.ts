// Checks whether today's mtimes can be trusted. Copying may have reset them, and a wrong folder has the wrong ones.
import type { Session } from '../sessions/shared/session';
import { FileEstimator } from './estimate/estimator';
import { changesContent } from './evidence/steps';
import type { TodaysProject } from './evidence/todays-project';
import type { Timeline } from './timeline';

/** With fewer files than this, all of them may well have changed since the session. */
const MIN_FILES_FOR_COPY = 5;

/** Turns the use of mtimes off if they are unreliable. A fresh copy needs no warning if git has its files. */
export function checkMtimes(timeline: Timeline, session: Session): void {
  const { today } = timeline;
  if (!today) return;
  if (timeline.isOtherCheckout) return void (timeline.timesReliable = false);
  const estimator = FileEstimator.create(timeline);
  const error = findMtimeBeforeChange(estimator, today, session);
  const isCopy = !error && isFreshCopy(estimator, today, session);
  timeline.timesReliable = !error && !isCopy;
  if (error) timeline.warnings.push(`${error}, so file times are not used.`);
  else if (isCopy && !timeline.history) {
    timeline.warnings.push(
      'Every file of the project is newer than the session, as in a fresh copy, and git has none of them. ' +
        'Only those that the log shows are written. Copy a project with `cp -a` or `tar` to keep its times.',
    );
  }
}

/** Describes a file whose mtime is older than a change that the log makes to it. */
function findMtimeBeforeChange(estimator: FileEstimator, today: TodaysProject, session: Session): string | undefined {
  const { timeline } = estimator.index;
  for (const path of timeline.stepsAt.keys()) {
    if (today.seen(path) === undefined || !timeline.pathIndex.isFile(path)) continue;
    const last = estimator.index
      .stepsFor(path)
      .findLast((step) => changesContent(step) && step.seq < (timeline.todayListing?.seq ?? 0));
    const asked = session.requests[(last?.cause.request ?? 0) - 1]?.earliest;
    if (!last?.cause.tool || asked === undefined || (last.kind !== 'write' && last.kind !== 'edit')) continue;
    const modified = today.modified(path) ?? today.folderModified(path);
    if (modified && modified.end < asked && !timeline.backdatingDuring(path, asked, Infinity)) {
      return `The log changes ${path} in request ${last.cause.request}, but the project’s times are older than that. It may be another folder or an older copy`;
    }
  }
  return undefined;
}

function isFreshCopy(estimator: FileEstimator, today: TodaysProject, session: Session): boolean {
  const { timeline } = estimator.index;
  const files = [...today.copy.entries.keys()];
  if (files.some((path) => (today.modified(path)?.start ?? 0) <= session.lastTime)) return false;
  const unchanged = (path: string): boolean => {
    const known = estimator.forward(path, timeline.seqAt(session.lastTime + 1));
    const body = today.body(path);
    return known?.state === 'file' && body !== undefined && known.body?.equals(body) === true;
  };
  return files.length >= MIN_FILES_FOR_COPY || files.some(unchanged);
}
