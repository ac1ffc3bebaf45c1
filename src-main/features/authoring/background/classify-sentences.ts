// Classifies each sentence of a message: whether it sets a rule, how firmly, and whether it revises an earlier one.
import { MAX_CACHED_MESSAGES, memoize } from '../../../lib/memoize';
import { hasCue } from '../language/cues';
import { continuesAfterColon } from '../language/grammar';
import { isQuestion, QUOTED, type Sentence, splitSentences } from '../language/sentences';

/** How firmly a sentence states a rule, strongest first. Each is the name of a cue. */
export type RuleForce = 'standing' | 'binding' | 'deciding' | 'wishing';

/** People rarely type more prose than this in one request. */
const MAX_TYPED_LENGTH = 1500;
/** What follows a label such as "Cleanup:" in lower case is no passage, and ends with its sentence. */
const OPENS_WITH_LABEL = /^\p{Lu}\p{Ll}+: \p{Ll}/u;

export interface ClassifiedSentence extends Pick<Sentence, 'mayRunOn'> {
  /** With the list that it announces, if it is a rule. */
  text: string;
  /** Absent if it states no rule. */
  force?: RuleForce;
  /** It would be a rule, but holds for one turn. */
  passing: boolean;
  question: boolean;
  looksPasted: boolean;
  revises?: 'lifting' | 'permitting' | 'changing' | 'allowing';
}

export function detectRuleForce(sentence: string): RuleForce | undefined {
  const unquoted = sentence.replace(QUOTED, 'x');
  const force = (['standing', 'binding', 'deciding', 'wishing'] as const).find((cue) => hasCue(cue, unquoted));
  return force && hasCue('musing', unquoted) && !/\b(?:must|from now on)\b/i.test(unquoted) ? undefined : force;
}

/** Whether the words before a colon hand over to someone else's, as "The reviewer wrote:" does and "Rules:" does not. */
function introducesQuotation(text: string): boolean {
  const lead = /^(.*?)(?::(?!\S)|：)/.exec(text.replace(QUOTED, 'x'))?.[1];
  return lead !== undefined && !detectRuleForce(`${lead}:`) && !continuesAfterColon(text);
}

function classify(message: string): ClassifiedSentence[] {
  const sentences: ClassifiedSentence[] = [];
  let listed = '';
  const all = splitSentences(message);
  let isQuoting = all.reduce((length, { text }) => length + text.length, 0) > MAX_TYPED_LENGTH;
  for (const { text, list, setting, mayRunOn } of all) {
    if (setting === 'output' && !/^\p{Lu}.*[.!]$|。$/u.test(text)) continue;
    if (listed.includes(text)) continue;
    // Nothing marks where a quotation ends.
    const quotes = introducesQuotation(text);
    isQuoting ||= (quotes && !OPENS_WITH_LABEL.test(text)) || /["“]/.test(text.replace(QUOTED, ''));
    const question = isQuestion(text);
    // "Can you always…?" is a rule put politely.
    const asksOnly = question && !(/^(?:can|could|would|will) you\b/i.test(text) && hasCue('standing', text));
    const breaksOff = /[:：]$/.test(text) && list.length === 0;
    const force = asksOnly || breaksOff ? undefined : detectRuleForce(text);
    const passing = force !== 'standing' && hasCue('passing', text);
    const revises = (['permitting', 'lifting', 'changing', 'allowing'] as const).find((cue) => hasCue(cue, text));
    if (force && !passing && list.length > 0) listed = list.join('\n');
    sentences.push({
      text: force && !passing ? [text, ...list].join('\n') : text,
      force,
      passing,
      question,
      looksPasted: setting !== undefined || quotes || isQuoting,
      mayRunOn,
      revises: asksOnly || passing ? undefined : revises,
    });
  }
  return sentences;
}

export const classifySentences = memoize(MAX_CACHED_MESSAGES, classify);
