// Describes the evidence for a file in sentences for the author.
import { count } from '../../../lib/words';
import { type FileEstimate, hasContent } from '../estimate/estimate';
import { describeCause, DOUBT } from '../evidence/steps';
import type { CutSide, FileGuess } from './guess';
import type { FileProof } from './proofs';

export function describeOrigin({ origin, by, changeCount }: FileEstimate, direction: 'applied' | 'undone'): string {
  const verb = { observation: 'shown by', change: 'left by', rerun: 'made by running again' }[by];
  return `${verb} ${describeCause(origin.cause)}${changeCount > 0 ? `, with ${count(changeCount, 'logged change')} ${direction}` : ''}`;
}

function describeDoubt({ doubt }: CutSide): string {
  if (!doubt) return '';
  const cause = describeCause(doubt.cause);
  if (doubt.level === DOUBT.changed) return ' Its modification time shows that it changed after the cut.';
  if (doubt.level === DOUBT.commitOnly) return ' It may have had uncommitted changes.';
  if (doubt.level === DOUBT.laterWork) return ' Nothing shows that this version is older than the cut.';
  if (doubt.level === DOUBT.pause || doubt.level === DOUBT.gap)
    return ` It may have been changed unseen during ${cause}.`;
  return ` It ${doubt.level >= DOUBT.formatter ? 'was probably' : 'may have been'} changed by ${cause}.`;
}

function describeSide(side: CutSide | undefined, when: 'Before' | 'After'): string {
  if (!side) return `Nothing shows it ${when.toLowerCase()} the cut.`;
  const { estimate } = side;
  const cause = describeCause(estimate.origin.cause);
  if (hasContent(estimate)) {
    return `${when} the cut, its content is ${describeOrigin(estimate, when === 'Before' ? 'applied' : 'undone')}.${describeDoubt(side)}`;
  }
  if (estimate.state === 'absent')
    return `${when} the cut, it is not there according to ${cause}.${describeDoubt(side)}`;
  if (estimate.by === 'observation')
    return `${when} the cut, it is there according to ${cause}, but with content that is not known.`;
  return when === 'Before'
    ? `Before the cut, it was changed by ${cause}, in a way that the log does not show.`
    : `After the cut, whatever it held was replaced or removed by ${cause}.`;
}

export function explainProof({ name, estimate }: FileProof): string {
  if (name === 'snapshot') return 'The agent saved these exact bytes for this request, with no command running.';
  if (name === 'untouched-since')
    return 'Today’s file is older than the cut, and nothing since could have moved it here.';
  if (name === 'git-status')
    return `It is as the base commit has it, according to ${describeCause(estimate.origin.cause)}, which came before any change.`;
  const later = describeCause((estimate.exactSource ?? estimate.origin).cause);
  return `The exact bytes from before the cut equal those carried back from ${later}, across no pause and no unread command.`;
}

export function explainGuess({ outcome, earlier, later, renamed }: FileGuess): string {
  if (outcome === 'untouched') {
    return 'Today’s file is older than the cut. That alone is no proof, since a file keeps its time when it is moved or unpacked.';
  }
  if (renamed !== undefined)
    return `This file is gone later and ${renamed} appears, so it was probably moved there. These are that file’s bytes.`;
  if (outcome === 'earlier' && earlier?.doubt?.level === DOUBT.commitOnly && earlier.estimate.changeCount === 0)
    return `It is as ${earlier.estimate.origin.cause.what.replace(/^git \w+ to/, 'commit')} has it, and the log shows no change before the cut.`;
  const verdict = {
    both: 'Both sides of the cut agree, but no proof holds.',
    earlier: 'Taken from before the cut.',
    stale: 'Its content at the cut is lost, so this is the nearest version that is known.',
    later: 'Taken from after the cut.',
    unknown: 'Left out: its content at the cut is lost, or what is known is probably later.',
    absent: 'It was not there.',
  }[outcome];
  return `${verdict} ${describeSide(earlier, 'Before')} ${describeSide(later, 'After')}`;
}
