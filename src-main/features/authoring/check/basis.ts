// Checks the citations of items and Background statements: the source exists, precedes the cut and holds the quote.
import { oneLine } from '../../../lib/words';
import type { Item } from '../../grading/shared/rubric';
import { taskPart } from '../../tasks/task';
import { containsQuote } from '../language/words';
import type { TaskProblem } from '../shared/check';
import {
  citedRequestText,
  createTaskProblem,
  instructionPassages,
  itemProblem,
  readSearchableFile,
  type TaskCheckContext,
} from './context';

const INFERABLE = 'Cite what let a careful reader infer it at the cut, or remove the item.';

/** Why a request cannot be cited, if it cannot. */
function whyNotCitable({ task }: TaskCheckContext, request: number, last: number): string | undefined {
  if (request > last) return 'which does not come before the cut';
  return task.provenance.sources && citedRequestText(task, request) === undefined
    ? 'which the agent was never given'
    : undefined;
}

/** Checks that a latent item has a basis, and that any basis exists, precedes the cut and contains its quote. */
export function findBasisProblem(context: TaskCheckContext, item: Item): TaskProblem | undefined {
  const { task, workspace, unchecked } = context;
  const { request, file, quote = '' } = item.basis ?? {};
  const cut = task.provenance.cut?.request ?? Infinity;
  if (item.source === 'latent' && (!item.basis || quote.trim() === ''))
    return itemProblem('unfair-basis', item, '', 'is latent, but quotes no basis from before the cut.', INFERABLE);

  let text: string | undefined;
  if (request !== undefined) {
    const reason = whyNotCitable(context, request, cut);
    if (request > cut)
      return itemProblem('unfair-basis', item, request, `rests on request ${request}, ${reason}.`, INFERABLE);
    if (reason)
      return itemProblem('dead-citation', item, request, `cites request ${request}, ${reason}.`, 'Cite another.');
    text = citedRequestText(task, request);
    // The author may have reworded the request, and a task that was written from nothing has only its instruction.
    const shown = instructionPassages(task.text)
      .map((passage) => passage.text)
      .join('\n');
    if ((request === cut || text === undefined) && containsQuote(shown, quote)) return undefined;
    if (!task.provenance.cut) text = shown;
  } else if (file !== undefined) {
    const path = file.replace(/^\.\//, '');
    const [folder, name] = workspace.entries.has(path)
      ? [workspace, path]
      : [taskPart(task, 'attachments'), path.replace(/^attachments\//, '')];
    if (!folder.entries.has(name)) {
      const says = `cites ${file}, which the workspace does not have.`;
      return itemProblem('dead-citation', item, file, says, 'Supply the file, or cite another.');
    }
    text = readSearchableFile(folder, name);
  }

  const where = file ?? `request ${request}`;
  if (quote.trim() === '') return undefined;
  if (text === undefined)
    unchecked.add(`The quote of item ${item.id} was not looked for: the task has no text of ${where}.`);
  else if (!containsQuote(text, quote)) {
    const says = `quotes “${oneLine(quote)}”, which is not in ${where}.`;
    return itemProblem('missing-quote', item, quote, says, 'Copy the words as they stand there.');
  }
  return undefined;
}

export function findDeadCitations(context: TaskCheckContext): TaskProblem[] {
  const { text, provenance } = context.task;
  const last = (provenance.cut?.request ?? Infinity) - 1;
  return text.background.flatMap(({ requests, text: says }, statement) =>
    requests.flatMap((request) => {
      const reason = whyNotCitable(context, request, last);
      if (!reason) return [];
      return createTaskProblem('dead-citation', ['background', request, says], {
        message: `Statement ${statement + 1} of the Background cites request ${request}, ${reason}.`,
        remedy: 'Cite the request that set the rule, or drop the statement.',
        place: { part: 'instruction', section: 'background', statement },
      });
    }),
  );
}
