// What an agent is told in each arm. It comes from the task alone, so it is the same wherever the task is run.
import { badInput } from '../../lib/errors';
import { count, oneLine } from '../../lib/words';
import { createTaskCheckContext } from '../authoring/check/context';
import { buildLeakSearches } from '../authoring/check/leaks';
import { tokenizeWords } from '../authoring/language/words';
import { isTaskId } from '../tasks/find-task';
import { countOmitted, joinMessages, listMessages, renderDialogue } from '../tasks/shared/dialogue';
import { renderInstruction } from '../tasks/shared/instruction';
import type { Task } from '../tasks/task';
import type { Arm } from './shared/arms';

const describeTask = ({ id, text }: Task): string => `Task “${oneLine(text.title, 60)}” (${id})`;

function explainMissingDialogue({ id, provenance: { dialogue, cut } }: Task): string {
  const otherwise = 'run it with --background shown, withheld or both';
  if (!cut) return `it was not cut from a session. Make it with \`cutpoint cut\`, or ${otherwise}.`;
  if (countOmitted(dialogue) > 0)
    return `each message before its cut is too long to give. Leave it out, or ${otherwise}.`;
  if (dialogue) return `request ${cut.request} opens its conversation. Cut at a later request, or ${otherwise}.`;
  const remedy = isTaskId(id)
    ? `Run \`cutpoint task dialogue ${id}\`, and use the version after that`
    : 'Add the folder to the library, and run `cutpoint task dialogue` on it';
  return `it was cut before tasks kept theirs. ${remedy}.`;
}

/** Names every task that cannot be given in the history arm. */
export function requireDialogues(tasks: Task[]): void {
  const reasons = tasks
    .filter(({ provenance }) => listMessages(provenance.dialogue).length === 0)
    .map((task) => `${describeTask(task)} has no dialogue for the history arm: ${explainMissingDialogue(task)}`);
  if (reasons.length > 0) throw badInput(reasons.join('\n'));
}

export function renderArmInstruction(task: Task, arm: Arm): string {
  if (arm === 'shown') return renderInstruction(task.text);
  const bare = renderInstruction({ ...task.text, background: [] });
  if (arm === 'withheld') return bare;
  requireDialogues([task]);
  return `${renderDialogue(task.provenance.dialogue ?? [])}\n${bare}`;
}

/** What to know before comparing the history arm with the others. */
export function listDialogueWarnings(task: Task): string[] {
  const { dialogue } = task.provenance;
  const omitted = countOmitted(dialogue);
  const total = omitted + listMessages(dialogue).length;
  const text = joinMessages(dialogue);
  const answers = buildLeakSearches(createTaskCheckContext(task))
    .flatMap((search) => search({ place: { part: 'dialogue' }, text }, () => tokenizeWords(text)) ?? [])
    .filter(({ kind }) => kind === 'leaked-answer');
  return [
    ...(omitted > 0
      ? [`Its dialogue is too long to give whole, and lacks ${omitted} of ${count(total, 'message')}.`]
      : []),
    ...answers.map(({ item }) => `The answer to item ${item} stands in its dialogue, which favours the history arm.`),
  ].map((warning) => `${describeTask(task)}: ${warning}`);
}
