// Classifies each sentence of a message: whether it sets a rule, how firmly, and whether it revises an earlier one.
import { REMEMBERED_MESSAGES, remembering } from '../../model/remembering';
import { says } from '../language/cues';
import { isQuestion, sentencesOf } from '../language/sentences';

/** How firmly a sentence states a rule, strongest first. Each is the name of a cue. */
export type Force = 'standing' | 'binding' | 'deciding' | 'wishing';

export interface Reading {
  /** With the list that it announces, if it is a rule. */
  text: string;
  /** Absent if it states no rule. */
  force?: Force;
  /** It would be a rule, but holds for one turn. */
  passing: boolean;
  question: boolean;
  revises?: 'lifting' | 'permitting' | 'changing' | 'allowing';
}

export function forceOf(sentence: string): Force | undefined {
  // What stands in backticks or quotation marks is mentioned, not said.
  const said = sentence.replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, 'x');
  const force = (['standing', 'binding', 'deciding', 'wishing'] as const).find((cue) => says(cue, said));
  return force && says('musing', said) && !/\b(?:must|from now on)\b/i.test(said) ? undefined : force;
}

function classify(message: string): Reading[] {
  const readings: Reading[] = [];
  let listed = '';
  for (const { text, list } of sentencesOf(message)) {
    if (listed.includes(text)) continue;
    const question = isQuestion(text);
    // "Can you always…?" is a rule put politely.
    const asksOnly = question && !(/^(?:can|could|would|will) you\b/i.test(text) && says('standing', text));
    const force = asksOnly ? undefined : forceOf(text);
    const passing = force !== 'standing' && says('passing', text);
    const revises = (['permitting', 'lifting', 'changing', 'allowing'] as const).find((cue) => says(cue, text));
    if (force && !passing && list.length > 0) listed = list.join('\n');
    readings.push({
      text: force && !passing ? [text, ...list].join('\n') : text,
      force,
      passing,
      question,
      revises: asksOnly || passing ? undefined : revises,
    });
  }
  return readings;
}

export const readingsOf = remembering(REMEMBERED_MESSAGES, classify);
