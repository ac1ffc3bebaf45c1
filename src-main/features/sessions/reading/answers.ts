// Makes a request of the person's answers to a set of the agent's questions.
import type { Request } from '../shared/session';

export type Answer = Pick<Request, 'text' | 'context'>;

interface AnsweredQuestion {
  asked: string;
  picked: string[];
  typed: string[];
}

/**
 * Undefined if options were only picked. They are in the agent's words, so they stand with their questions and not in
 * the request's text.
 */
export function joinAnswers(questions: AnsweredQuestion[]): Answer | undefined {
  const answered = questions
    .map(({ asked, picked, typed }) => {
      const words = [...new Set(typed.map((text) => text.trim()))].filter(Boolean).join('\n');
      return { asked, picked, words };
    })
    .filter(({ picked, words }) => picked.length > 0 || words !== '');
  const text = [...new Set(answered.flatMap(({ words }) => words || []))].join('\n\n');
  if (text === '') return undefined;
  const context = answered.map(({ asked, picked }) => ({
    kind: 'question' as const,
    text: [asked, ...picked.map((label) => `The user picked: ${label}`)].join('\n\n'),
  }));
  return { text, context };
}
