// Finds leaks in the stored dialogue, which only the history arm gives an agent.
import { type DialogueMessage, listMessages } from '../../tasks/shared/dialogue';
import { tokenizeWords } from '../language/words';
import type { TaskProblem } from '../shared/check';
import type { Passage, TaskCheckContext } from './context';
import { buildLeakSearches, mergeLeaks } from './leaks';
import { findGivenSolution } from './standalone';

const REMEDY = 'It favours only the history arm. Cut before it was said, or dismiss this.';

const toPassage = (messages: DialogueMessage[]): Passage => ({
  place: { part: 'dialogue' },
  text: messages.map(({ text }) => text).join('\n'),
});

/** What was really said before the cut, and tells that arm more than the others. */
export function findDialogueLeaks(context: TaskCheckContext): TaskProblem[] {
  const messages = listMessages(context.task.provenance.dialogue);
  if (messages.length === 0) return [];
  const search = (passage: Passage, kind: TaskProblem['kind'], within = context): TaskProblem[] => {
    let words: string[] | undefined;
    return buildLeakSearches(within)
      .flatMap((find) => find(passage, () => (words ??= tokenizeWords(passage.text))) ?? [])
      .filter((leak) => leak.kind === kind);
  };
  const whole = toPassage(messages);
  // The person's words, and the rules that they set or accepted, are what this arm is meant to pass on.
  const replies = toPassage(messages.filter(({ role }) => role === 'agent'));
  const items = context.items.filter(({ source }) => source !== 'inherited');
  const leaks = [
    ...search(whole, 'leaked-answer'),
    ...search(replies, 'leaked-wording', { ...context, items }),
    ...(findGivenSolution(context).length === 0 ? findGivenSolution(context, [whole]) : []),
  ];
  return mergeLeaks(leaks).map((leak) => ({ ...leak, remedy: REMEDY }));
}
