// Tells by its grammar whether an English sentence says how things are done, rather than asking for a job or reporting.
import { hasCue } from './cues';
import { QUOTED, splitClauses } from './sentences';

const CONJUNCTION = /^(?:and|but|so|also|then|just)\s+/i;
/** A guess, a wish, a memory or something under way. */
const NOT_TIMELESS =
  /\b(?:should|would|could|might|maybe|probably|was|were|did|still|currently|now|yet|I (?:think|guess))(?:n['’]t)?\b|\b(?:is|are) \w+ing\b|\.\.\.|…/i;

/** Each is tried on every clause. */
const GENERAL_FORMS = [
  // A custom: "we don't squash".
  /^we (?:don['’]?t|do not|only) (?!need|want|have|know|care|see|get|seem)/i,
  // Any member of a class: "any table that we publish has a caption".
  /^(?:any(?:thing)?|(?:every(?:thing)?|each|all)(?: \w+){0,2} (?:we|you)) .*\b(?:is|are|gets?|go(?:es)?|has|needs?|uses?)\b/i,
  // A whole class, named by a bare plural: "migrations live in db/".
  /^\p{L}{3,}(?<![isu])s (?:use|go|live|belong|stay)\b/iu,
  // An obligation that lies on a thing. On "I", "we" or "you" it is a next step, and on "this plan" a part of one job.
  /^(?!(?:I|we|you|it|there|th(?:is|at) (?!has|must)\w+)\b)(?:\S+ ){1,5}(?:must|ha(?:s|ve) to) (?!have\b|be an?\b)/i,
  // A limit on each of many occasions: "at most 2 GB per job".
  /\b(?:than|most|least|under) \d\S*(?: \w+)? per \w/i,
  // Something that waits for the speaker: "deploys happen when I say so".
  /\b(?:(?:when|unless|until) I (?:ask|say|tell)|(?:through|past|ask|with) me first)\b/i,
];

export function isGeneralStatement(sentence: string): boolean {
  const said = sentence.replace(QUOTED, 'x');
  if (NOT_TIMELESS.test(said) || hasCue('correcting', said)) return false;
  return said
    .split(/:\s/)
    .flatMap(splitClauses)
    .some((clause) => GENERAL_FORMS.some((form) => form.test(clause.replace(CONJUNCTION, ''))));
}

/** "That is slow: cache it" goes on in the same voice, where "The reviewer wrote: cache it" does not. */
export const continuesAfterColon = (sentence: string): boolean =>
  /^(?!here\b|this\b)[^:]* (?:is|are) (?:too )?(?!this|here|below|\w+ing:)\p{L}+: \p{Ll}/u.test(
    sentence.replace(/^./, (first) => first.toLowerCase()),
  );
