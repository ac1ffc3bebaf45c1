// Cues find what may be a rule. Without a model, only what leaves no reason for doubt is stated.
import { hasCue } from '../language/cues';
import { QUOTED } from '../language/sentences';
import { extractTopic } from '../language/words';
import type { DialogueTurn } from './before-cut';
import type { ClassifiedSentence } from './classify-sentences';

/** A longer reply discusses what was said. A shorter one only takes note of it. */
const MAX_ACKNOWLEDGEMENT_LENGTH = 160;

/** "It always hangs" and "whenever I click" report what happens, where "always ask" orders it. */
const REPORTING =
  /(?<!(?:^|[,;:—–*-]|\b(?:and|but|so|please|also|we|you|must))\s*)\b(?:always|never)\b|\b(?:always|never) (?:mind|\w+[^e]ed)\b|\bwhenever (?:I|it)\b/gi;
/** Unlike a job, a prohibition is never done with. */
const PROHIBITION = /^(?:(?:please )?(?:do not|don['’]?t) (?!forget|bother|worry)|[请請]?(?:不要|禁止))/i;
const HEDGE = /\b(?:(?:we|I) might|maybe|perhaps)\b/i;
const NAMES_PATH = /\w\/|\w\.\w/;

/** Whether the sentence itself says that it outlasts its request. */
export function saysItLasts(text: string): boolean {
  const said = text.replace(QUOTED, 'x').replace(REPORTING, '');
  if (HEDGE.test(said)) return false;
  return hasCue('standing', said) || PROHIBITION.test(said) || (hasCue('guarding', said) && NAMES_PATH.test(text));
}

/** "Always sign commits" is about the agent's work. "The button is always there" may be about one job's result. */
export const opensWithRule = (text: string): boolean => hasCue('standing', text.split(/\s+|，/, 3).join(' '));

export const opensWithOrder = (clause: string): boolean =>
  /^(?:always|never) /i.test(clause) || PROHIBITION.test(clause);

/** A request for which the agent did nothing but take note was no job, so what it demands is a rule. */
export const wasOnlyNoted = ({ usedTools, reply }: DialogueTurn): boolean =>
  !usedTools && reply !== '' && reply.length <= MAX_ACKNOWLEDGEMENT_LENGTH && !/[?？]/.test(reply);

/** Why the sentence cannot be stated as it is, however firm a rule it may be. */
export function findWordingDoubt({
  text,
  looksPasted,
  mayRunOn,
}: Pick<ClassifiedSentence, 'text' | 'looksPasted' | 'mayRunOn'>): string | undefined {
  if (looksPasted) return 'It may have been pasted or quoted.';
  if (mayRunOn || /[,，]$/.test(text)) return 'It may not be one whole sentence.';
  return extractTopic(text).terms.size === 0 ? 'It does not say what it is about.' : undefined;
}

export const MAY_BE_ONE_OFF = 'It may have held only for the work of that moment.';
