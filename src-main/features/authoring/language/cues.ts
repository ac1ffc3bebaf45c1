// Classifies sentences by cues: function words and set phrases. Every language is tried, since people mix them.
import { MAX_CACHED_MESSAGES, memoize } from '../../../lib/memoize';
import { CHINESE, JAPANESE, KOREAN } from './east-asian';
import { ENGLISH } from './english';
import { FRENCH, GERMAN, ITALIAN, PORTUGUESE, RUSSIAN, SPANISH } from './european';

/** Each cue is a regular expression of alternatives. Line breaks in it are ignored. */
interface Cues {
  /** Holds beyond the request at hand. */
  standing: string;
  /** Obliges or forbids. */
  binding: string;
  /** Obliges mildly, and is as often the job itself. */
  wishing: string;
  /** Speaks of a whole class of things. */
  general: string;
  deciding: string;
  /** Holds for one turn alone. */
  passing: string;
  /** Observes or wonders. */
  musing: string;
  /** Ends a rule and sets none. */
  lifting: string;
  /** Ends a rule by allowing what it forbade. */
  permitting: string;
  /** Allows, and may or may not mean to end a rule. */
  allowing: string;
  /** Makes an action wait for something. */
  gating: string;
  conditional: string;
  /** Puts something in another's place. */
  changing: string;
  excepting: string;
  /** Takes back the work just done. */
  undoing: string;
  negating: string;
  /** Finds fault with the work just done. */
  correcting: string;
  /** These two open an answer. */
  accepting: string;
  declining: string;
  /** The agent offers to do something. */
  proposing: string;
  /** Asks for a plan, not for work. */
  pondering: string;
  /** Stands beside the name of a file that is yet to be made. */
  creating: string;
  /** Says to leave a file as it is. */
  guarding: string;
  numbers: string;
}
export type Cue = keyof Cues;

export interface CueLanguage extends Partial<Cues> {
  name: string;
  unspaced?: boolean;
  /** Words that say nothing of a sentence's topic, separated by spaces. */
  filler: string;
}

const LANGUAGES = [ENGLISH, CHINESE, JAPANESE, KOREAN, SPANISH, PORTUGUESE, FRENCH, GERMAN, ITALIAN, RUSSIAN];

export const STOP_WORDS = new Set(LANGUAGES.flatMap(({ filler }) => filler.split(/\s+/)));

const matchers = new Map<Cue, (text: string) => boolean>();

function compile(cue: Cue): RegExp {
  const listed = (unspaced: boolean): string =>
    LANGUAGES.flatMap((language) => (!language.unspaced === !unspaced && language[cue]) || [])
      .join('|')
      .replace(/\n\s*/g, '');
  // A word inside a path or an identifier is no cue.
  const anywhere = `(?<![\\p{L}\\p{N}_/])(?:${listed(false)})(?![\\p{L}\\p{N}_/])|${listed(true) || '(?!)'}`;
  const opens = cue === 'accepting' || cue === 'declining';
  return new RegExp(opens ? `^[^\\p{L}\\p{N}]*(?:${anywhere})` : anywhere, 'iu');
}

export function hasCue(cue: Cue, text: string): boolean {
  let test = matchers.get(cue);
  if (!test) {
    const pattern = compile(cue);
    test = memoize(MAX_CACHED_MESSAGES, (said: string) => pattern.test(said.replaceAll('’', "'")));
    matchers.set(cue, test);
  }
  return test(text);
}
