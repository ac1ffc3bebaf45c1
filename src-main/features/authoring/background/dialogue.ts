// Recognises decisions that the user made by answering the agent: in the next request, or through a question tool.
import { collectStrings } from '../../../lib/json-strings';
import type { ToolUse } from '../../sessions/shared/session';
import { hasCue } from '../language/cues';
import { isQuestion } from '../language/sentences';

export interface UserAnswer {
  question: string;
  answer: string;
}

const ASKS = /^ask_?user|^question$|user_?input$/i;
const PRESENTS_PLAN = /^exit_?plan/i;
const PICKS = /^[^\p{L}\p{N}]*[\da-d][.)]?\s*$/iu;
const POINTS_BACK =
  /\b(?:you(?:r)? (?:just )?(?:propos|suggest|recommend|describ|outlin|plan)|(?:the|that|this) (?:plan|proposal)\b)|你的(?:方案|建议|计划)/i;
/** A few words after a question are its answer, whatever they are. */
const SHORT_CHARACTERS = 60;

export const isAcceptance = (text: string): boolean =>
  !hasCue('declining', text) && (hasCue('accepting', text) || PICKS.test(text) || POINTS_BACK.test(text));

export const answersQuestion = (text: string, reply: string): boolean =>
  isQuestion(reply) && text.trim().length <= SHORT_CHARACTERS;

/** Whether the request cannot be understood without the reply before it. */
export function isResponseTo(text: string, reply: string): boolean {
  return isAcceptance(text) || hasCue('declining', text) || answersQuestion(text, reply);
}

/** Agents report answers as `"question"="answer"` pairs, or as JSON with one answer for each question in order. */
export function parseUserAnswers({ name, input, output, status }: ToolUse): UserAnswer[] {
  if (status !== 'done' || !ASKS.test(name)) return [];
  const pairs = [...output.matchAll(/"(.+?)"="(.*?)"(?=[,.]\s|\.?$| \w)/gm)];
  if (pairs.length > 0) return pairs.map(([, question = '', answer = '']) => ({ question, answer }));
  try {
    const questions = [...input.matchAll(/"question":("(?:[^"\\]|\\.)*")/g)].map(
      ([, text = '']) => JSON.parse(text) as string,
    );
    const given = Object.values((JSON.parse(output) as { answers?: object }).answers ?? {});
    if (given.length !== questions.length) return [];
    return questions.map((question, at) => ({ question, answer: collectStrings(given[at]).join(', ') }));
  } catch {
    // Plain words, such as that the person closed the question.
    return [];
  }
}

export function parseApprovedPlan({ name, input, status }: ToolUse): string | undefined {
  return status === 'done' && PRESENTS_PLAN.test(name) ? input.replace(/^plan:\s*/, '') : undefined;
}
