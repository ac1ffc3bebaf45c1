// Cues find what may be a rule. Without a model, only what leaves no reason for doubt is stated.
import { hasCue } from '../language/cues';
import { QUOTED } from '../language/sentences';
import { extractTopic, stripEmptyWords } from '../language/words';
import type { DialogueTurn } from './before-cut';
import type { ClassifiedSentence } from './classify-sentences';
import { isAcceptance, type UserAnswer } from './dialogue';

/** A longer reply discusses what was said. A shorter one only takes note of it. */
const MAX_ACKNOWLEDGEMENT_LENGTH = 160;

/** "It always hangs" and "whenever I click" report what happens, where "always ask" orders it. */
const REPORTING =
  /(?<!(?:^|[,;:—–*-]|\b(?:and|but|so|please|also|we|you|must))\s*)\b(?:always|never)\b|\b(?:always|never) (?:mind|\w+[^e]ed)\b|\bwhenever (?:I|it)\b/gi;
const PROHIBITION = /^(?:(?:please )?(?:do not|don['’]?t) (?!forget|bother|worry)|[请請]?(?:不要|禁止))/i;
const WAITS_FOR_PERSON = /\b(?:until|unless|without) (?:I|we|my|asking)\b/i;
const HEDGE = /\b(?:(?:we|I) might|maybe|perhaps)\b/i;
const NAMES_PATH = /\w\/|\w\.\w/;
/** "Don't fix anything, just check it" says what this one job is. */
const NARROWS_JOB = /\banything\b.*\bjust\b/i;
/** "No, don't set it" and "Never edit them by hand" need the words before. "This" may also open a name: "this file". */
const ORDERS_PRONOUN =
  /^(?:(?:no|please),? )?(?:do not|don['’]?t|never|always) \w+ (?:(?:it|them)(?![\w'’-])|th(?:at|is|ese|ose)(?=[,.!]|$| again))/i;
/** "B" or "P2" names an item of a list that a statement would lack. */
const ITEM_LABEL = /\b[A-H]\b(?! [a-z])|\b[A-Z#]\d\b/;

/** What an agent appends to the option that it favours. */
export const RECOMMENDATION = /\s*[(（](?:recommended|推[薦荐])[)）]$/i;

/** Whether the sentence itself says that it outlasts its request. A plain prohibition may end with its job. */
export function saysItLasts(text: string, isJobDone = false): boolean {
  const said = text.replace(QUOTED, 'x').replace(REPORTING, '');
  if (HEDGE.test(said) || (NARROWS_JOB.test(said) && !hasCue('standing', said))) return false;
  const forbids = PROHIBITION.test(said) && (WAITS_FOR_PERSON.test(said) || !(isJobDone || /\buntil\b/i.test(said)));
  return hasCue('standing', said) || forbids || (hasCue('guarding', said) && NAMES_PATH.test(text));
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
  return extractTopic(text).terms.size === 0 || ORDERS_PRONOUN.test(text)
    ? 'It does not say what it is about.'
    : undefined;
}

/** A question about either speaker asks what to do next. One about the work asks how it is to be. */
const SPEAKER = /\b(?:I|me|you)\b|[我你您](?![们們])/i;
/** A question about the past asks for a fact. */
const ASKS_OF_PAST = /^(?:\w+ ){0,2}(?:did|was|were)\b/i;
/** After this many further requests, the work may have moved on without a commit. */
const MAX_TURNS_SINCE_CHOICE = 2;

/** Whether the person picked an option that says how the work is to be, and not whether or how to go on. */
export function choosesDesign({ question, answer, option }: UserAnswer): boolean {
  const choice = answer.replace(RECOMMENDATION, '');
  if (option === undefined || SPEAKER.test(`${question} ${choice}`) || hasCue('passing', choice)) return false;
  if (ASKS_OF_PAST.test(question)) return false;
  if (isAcceptance(choice) || hasCue('declining', choice) || ITEM_LABEL.test(choice)) return false;
  const named = stripEmptyWords(choice);
  // "Next topic" and "Start the tests" open with a word that only moves the work on.
  return !named.startsWith(' ') && extractTopic(named).terms.size > 0;
}

/** Whether the job of the first of these turns is still under way after the last. New questions may open another. */
export const isJobOpen = (turns: DialogueTurn[]): boolean =>
  turns.length <= MAX_TURNS_SINCE_CHOICE + 1 &&
  !turns.some(({ committed, answers }, at) => committed || (at > 0 && answers.length > 0));

export const MAY_BE_ONE_OFF = 'It may have held only for the work of that moment.';
