// Detects unlogged renames. A moved file keeps its mtime, so by that alone it would seem to have always been there.
import { baseName, parentPath } from '../../../lib/paths';
import { hasContent } from '../estimate/estimate';
import { DOUBT } from '../evidence/steps';
import type { CutContext, FileGuess } from './guess';

/** Corrects the guesses for files that were moved to their path after the cut, and for their former paths. */
export function undoRenames({ timeline, estimator, moment }: CutContext, guesses: Map<string, FileGuess>): void {
  const { today } = timeline;
  const vanishing = [...guesses].filter(
    ([, { outcome, later }]) => outcome !== 'absent' && later?.estimate.state === 'absent',
  );
  const mover = timeline.backdatingAnywhere.during(moment.time, Infinity);
  if (vanishing.length === 0 && !mover) return;

  const byBytes = new Map<string, [string, FileGuess]>();
  const byName = new Map<string, [string, FileGuess]>();
  for (const source of vanishing) {
    const [path, { chosen }] = source;
    if (hasContent(chosen) && chosen.body.content.size > 0) byBytes.set(chosen.body.oid, source);
    else if (!chosen) byName.set(baseName(path), source);
  }

  const sizes = new Set([...byBytes.values()].map(([, { chosen }]) => chosen?.body?.content.size));

  for (const [path, found] of guesses) {
    const { outcome, chosen } = found;
    if ((outcome !== 'untouched' && outcome !== 'later') || !hasContent(chosen)) continue;
    const settled = timeline.timesReliable ? today?.lastFolderChange(parentPath(path)) : undefined;
    if ((settled ?? Infinity) < moment.time) continue;
    const source =
      (sizes.has(chosen.body.content.size) ? byBytes.get(chosen.body.oid) : undefined) ?? byName.get(baseName(path));
    const arrived = mover && today?.folderModified(path);
    const carrier =
      arrived &&
      arrived.end > moment.time &&
      timeline.backdatingAnywhere.during(Math.max(arrived.start, moment.time), arrived.end);
    // With no step of its own, nothing has shown an untouched file to be absent.
    if (!source && !carrier && (!mover || (outcome === 'untouched' && estimator.index.stepsFor(path).length === 0)))
      continue;
    const before = estimator.forward(path, moment.seq);
    if (before && before.state !== 'absent') continue;

    if (source) {
      const [from, there] = source;
      guesses.set(path, { outcome: 'absent' });
      if (!there.chosen) guesses.set(from, { ...there, outcome: 'later', chosen, renamed: path });
    } else if (carrier || (mover && before)) {
      const doubt = { level: DOUBT.writer, seq: moment.seq, cause: carrier || mover || chosen.origin.cause };
      guesses.set(path, { outcome: 'unknown', later: { estimate: chosen, doubt } });
    }
  }
}
