// The reasons for which an inferred file is marked doubtful. Lack of proof is not one, as it would mark nearly all.
import { isSameEntry } from '../../../platform/folders/folder';
import { isRedacted } from '../../sessions/reading/exactness';
import { entryText, FileBody } from '../content/file-body';
import { isStillRedacted, unredact } from '../content/redaction';
import { type FileEstimate, hasContent, isSameVersion } from '../estimate/estimate';
import { changesContent, countBefore, describeCause, DOUBT } from '../evidence/steps';
import { shortCommitId } from '../git/head/head-history';
import { type CutContext, type FileGuess, findContradiction, hasUnloggedChange, isChangedAfterCut } from './guess';

type DoubtCheck = (
  context: CutContext,
  path: string,
  guess: FileGuess,
  chosen: FileEstimate,
) => string | false | undefined;

/** The versions in which lines that the log's publisher redacted can be looked up. */
function unredactedVersions({ git }: CutContext, path: string, { later }: FileGuess): string[] {
  const committed = git ? [git.entry(path), ...git.nextVersions(path)].map(entryText) : [];
  const { exact, body } = later?.estimate ?? {};
  return [...committed, exact ? body?.text : undefined].flatMap((text) => text ?? []);
}

/** The guess with the redacted lines of its text restored, as far as other versions have them. */
export function unredactGuess(context: CutContext, path: string, guess: FileGuess): FileGuess {
  const { chosen } = guess;
  const text = chosen && isFromLog(chosen) ? chosen.body?.text : undefined;
  if (!chosen || text === undefined || !isRedacted(text)) return guess;
  const restored = unredactedVersions(context, path, guess).reduce(unredact, text);
  return { ...guess, chosen: { ...chosen, body: FileBody.ofText(restored) } };
}

const isFromLog = ({ exact, committed, changeCount }: FileEstimate): boolean =>
  !exact && (!committed || changeCount > 0);

const checkRedaction: DoubtCheck = (context, path, guess, chosen) => {
  const text = isFromLog(chosen) ? chosen.body?.text : undefined;
  const stays =
    text !== undefined && isRedacted(text) && isStillRedacted(text, unredactedVersions(context, path, guess));
  return stays && 'the log’s publisher replaced some of its text, and git does not have those lines';
};

const checkEarlierChange: DoubtCheck = ({ git, moment }, path, { outcome, earlier, later }, chosen) => {
  if (outcome === 'stale' && git?.history.trackedAt(path, moment.seq)?.unfiltered)
    return 'git stores it through a filter, and these are the stored bytes';
  if (outcome === 'stale') return `it had changed by the time of ${describeCause(chosen.origin.cause)}`;
  if (outcome !== 'earlier' || !earlier?.doubt || !hasUnloggedChange(earlier)) return false;
  return (
    !(later && isSameVersion(earlier.estimate, later.estimate)) &&
    `${describeCause(earlier.doubt.cause)} probably changed it`
  );
};

/** The session, or the commit that follows the cut, has other bytes, and nothing after the cut accounts for that. */
const checkLaterDifference: DoubtCheck = (context, path, { outcome, later }, chosen) => {
  const { timeline, git } = context;
  if (outcome !== 'earlier' || !later || later.doubt?.level === DOUBT.changed) return false;
  const { estimate } = later;
  const horizon = Math.max(timeline.seqAt(timeline.sessionEnd), git?.nextCommitSeq ?? -1);
  const isSeenSoon = estimate.by === 'observation' && estimate.since <= horizon;
  const differs =
    isSeenSoon && (hasContent(estimate) || estimate.state === 'absent') && !isSameVersion(chosen, estimate);
  if (differs && !isChangedAfterCut(context, path, estimate.since))
    return `it differs in ${describeCause(estimate.origin.cause)}, and the log does not show when that came about`;
  const refuted = findContradiction(context, path, chosen);
  return (
    refuted !== undefined &&
    refuted < horizon &&
    !isChangedAfterCut(context, path, refuted) &&
    'a later look at a part of it shows other lines'
  );
};

const checkNextEdit: DoubtCheck = (context, path, _, { body }) => {
  const { estimator, moment } = context;
  const steps = estimator.index.actionsOn(path);
  const next = steps.slice(countBefore(steps, moment.seq)).find(changesContent);
  if (next?.kind !== 'edit' || !next.cause.tool || next.cause.end >= moment.nextPause || !body) return false;
  const fits = next.apply(body, () => undefined) !== undefined;
  return !fits && !isChangedAfterCut(context, path, next.seq) && 'the agent’s next edit does not fit it';
};

/** Bytes from after the cut are sure only if nothing can have come in between. */
const checkLaterSource: DoubtCheck = ({ git }, path, { outcome, earlier, later, renamed }) => {
  if (outcome !== 'later') return false;
  if (renamed !== undefined) return 'the move is only a guess';
  const isContested = hasContent(earlier?.estimate) ? !hasUnloggedChange(earlier) : git?.wouldTrack(path);
  const { doubt } = later ?? {};
  return (
    doubt &&
    (isContested || (doubt.level === DOUBT.pause && hasUnloggedChange(earlier))) &&
    `${describeCause(doubt.cause)}, after the cut, may have made these bytes`
  );
};

/** A file that the log never shows depends entirely on the choice of base commit. */
const checkOtherBase: DoubtCheck = (context, path, { outcome }, chosen) => {
  if (outcome !== 'earlier' || !chosen.committed || chosen.doubt?.level !== DOUBT.commitOnly) return false;
  const tie = context.git?.tiedVersion(path);
  if (tie) return `commit ${shortCommitId(tie.commit)} fits the evidence as well as the base, and has another version`;
  return findRewriteDoubt(context, path);
};

/** A rebased or squashed commit changes the file in a way that the log does not show, perhaps before the cut. */
export function findRewriteDoubt({ git, estimator }: CutContext, path: string): string | undefined {
  const version = git?.rewrittenVersion(path);
  if (!version || isSameEntry(version.entry ?? undefined, git?.entry(path))) return undefined;
  if (estimator.index.actionsOn(path).some(changesContent)) return undefined;
  return `commit ${shortCommitId(version.commit)} holds the session’s work and changes this file too, perhaps from before the cut`;
}

const DOUBT_CHECKS = [
  checkEarlierChange,
  checkRedaction,
  checkNextEdit,
  checkLaterDifference,
  checkLaterSource,
  checkOtherBase,
];

/** The first reason to doubt a guess, as a clause. */
export function findDoubtReason(context: CutContext, path: string, guess: FileGuess): string | undefined {
  const { chosen, outcome } = guess;
  if (!chosen || outcome === 'untouched') return undefined;
  for (const check of DOUBT_CHECKS) {
    const reason = check(context, path, guess, chosen);
    if (reason) return reason;
  }
  return undefined;
}
