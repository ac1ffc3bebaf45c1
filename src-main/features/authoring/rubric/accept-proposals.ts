// Puts the proposals that the author chose into the task's draft.
import { badInput } from '../../../lib/errors';
import { inTransaction, type Library } from '../../../platform/library/library';
import type { Item } from '../../grading/shared/rubric';
import { addRubricItem } from '../../grading/shared/rubric-text';
import type { TaskText } from '../../tasks/shared/task';
import { changeTask, editTask, readDraftText } from '../../tasks/store';
import { requireUnacceptedProposal, setProposalState } from '../store';
import { addHiddenTest, type HiddenTest } from './hidden-tests';

type Chosen = { id: number; edited?: Omit<Item, 'id'> }[];

/** Items go to the end of the rubric as it is now. A concern changes nothing. */
function planChanges(
  library: Library,
  task: string,
  chosen: Chosen,
): { fields: Partial<TaskText>; tests: HiddenTest[] } {
  const current = readDraftText(library, task);
  const fields: Partial<TaskText> = {};
  const tests: HiddenTest[] = [];
  for (const [at, { id, edited }] of chosen.entries()) {
    if (chosen.findIndex((other) => other.id === id) < at) throw badInput(`Proposal ${id} is named twice.`);
    const proposal = requireUnacceptedProposal(library, task, id);
    if ('item' in proposal) {
      fields.rubric = addRubricItem(fields.rubric ?? current.rubric, edited ?? proposal.item);
      continue;
    }
    const { advice } = proposal;
    if (edited) throw badInput(`Proposal ${id} is no item, so it can only be accepted as it is.`);
    if (advice.kind === 'test') tests.push(advice);
    else if (advice.kind !== 'concern') {
      if ((fields[advice.kind] ?? current[advice.kind]) !== advice.replaces)
        throw badInput(
          `The task's ${advice.kind} has changed since proposal ${id} was drafted. Edit it, or draft again.`,
        );
      fields[advice.kind] = advice.text;
    }
  }
  return { fields, tests };
}

/** If one cannot be taken, none is. */
export async function acceptProposals(library: Library, task: string, chosen: Chosen): Promise<void> {
  const { tests } = planChanges(library, task, chosen);
  if (tests.length > 0) await changeTask(library, task, (draft) => tests.forEach((test) => addHiddenTest(draft, test)));
  inTransaction(library, () => {
    // Planned again, since the author may have typed while the files were stored.
    editTask(library, task, planChanges(library, task, chosen).fields);
    for (const { id } of chosen) setProposalState(library, task, id, 'accepted');
  });
}
