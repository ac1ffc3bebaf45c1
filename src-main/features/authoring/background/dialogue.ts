// Recognises decisions that the user made by answering the agent: in the next request, or through a question tool.
import { collectStrings } from '../../../lib/json-strings';
import type { ToolUse } from '../../sessions/shared/session';
import { hasCue } from '../language/cues';
import { isQuestion } from '../language/sentences';

export interface UserAnswer {
  question: string;
  answer: string;
  /** Set if the answer is one of the agent's options: what the agent said of it, which may be nothing. */
  option?: string;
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

/** Agents report answers as `"question"="answer"` pairs, as one labelled line, or as JSON in the questions' order. */
function parseAnswerPairs({ input, output }: ToolUse): UserAnswer[] {
  const only = /^question:\s([^]+?)(?=\n\w+: |$)/.exec(input)?.[1];
  const said = /^User (?:selected|responded): ([^]+)/.exec(output)?.[1];
  if (only && said) return [{ question: only, answer: said.trim() }];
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

/** A label such as "A and B" says little without its description. The input may be cut short, so it is only searched. */
function findOption(input: string, { question, answer }: UserAnswer): string | undefined {
  const asked = input.slice(Math.max(0, input.indexOf(JSON.stringify(question))));
  const label = `"label":${JSON.stringify(answer)}`;
  if (!asked.includes(label)) return /^choices: .*/m.exec(input)?.[0].includes(JSON.stringify(answer)) ? '' : undefined;
  const description = /^,"description":("(?:[^"\\\n]|\\["\\nt])*")/.exec(
    asked.slice(asked.indexOf(label) + label.length),
  )?.[1];
  return (
    description
      ?.slice(1, -1)
      .replace(/\\[nt]/g, ' ')
      .replace(/\\(.)/g, '$1') ?? ''
  );
}

export function parseUserAnswers(tool: ToolUse): UserAnswer[] {
  if (tool.status !== 'done' || !ASKS.test(tool.name)) return [];
  return parseAnswerPairs(tool).map((pair) => ({ ...pair, option: findOption(tool.input, pair) }));
}

export function parseApprovedPlan({ name, input, status }: ToolUse): string | undefined {
  return status === 'done' && PRESENTS_PLAN.test(name) ? input.replace(/^plan:\s*/, '') : undefined;
}
