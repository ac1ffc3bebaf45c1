// Classifies each sentence of a message: whether it sets a rule, how firmly, and whether it revises an earlier one.
import { MAX_CACHED_MESSAGES, memoize } from '../../../lib/memoize';
import { hasCue } from '../language/cues';
import { isQuestion, splitSentences } from '../language/sentences';

/** How firmly a sentence states a rule, strongest first. Each is the name of a cue. */
export type RuleForce = 'standing' | 'binding' | 'deciding' | 'wishing';

export interface ClassifiedSentence {
  /** With the list that it announces, if it is a rule. */
  text: string;
  /** Absent if it states no rule. */
  force?: RuleForce;
  /** It would be a rule, but holds for one turn. */
  passing: boolean;
  question: boolean;
  revises?: 'lifting' | 'permitting' | 'changing' | 'allowing';
}

export function detectRuleForce(sentence: string): RuleForce | undefined {
  // What stands in backticks or quotation marks is mentioned, not said.
  const unquoted = sentence.replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, 'x');
  const force = (['standing', 'binding', 'deciding', 'wishing'] as const).find((cue) => hasCue(cue, unquoted));
  return force && hasCue('musing', unquoted) && !/\b(?:must|from now on)\b/i.test(unquoted) ? undefined : force;
}

function classify(message: string): ClassifiedSentence[] {
  const sentences: ClassifiedSentence[] = [];
  let listed = '';
  for (const { text, list } of splitSentences(message)) {
    if (listed.includes(text)) continue;
    const question = isQuestion(text);
    // "Can you always…?" is a rule put politely.
    const asksOnly = question && !(/^(?:can|could|would|will) you\b/i.test(text) && hasCue('standing', text));
    const force = asksOnly ? undefined : detectRuleForce(text);
    const passing = force !== 'standing' && hasCue('passing', text);
    const revises = (['permitting', 'lifting', 'changing', 'allowing'] as const).find((cue) => hasCue(cue, text));
    if (force && !passing && list.length > 0) listed = list.join('\n');
    sentences.push({
      text: force && !passing ? [text, ...list].join('\n') : text,
      force,
      passing,
      question,
      revises: asksOnly || passing ? undefined : revises,
    });
  }
  return sentences;
}

export const classifySentences = memoize(MAX_CACHED_MESSAGES, classify);
