import { type ReactNode, useState } from 'react';
import type { Proposal } from '../../../../src-main/features/authoring/shared/drafts';
import {
  addRubricItem,
  EMPTY_RUBRIC,
  parseRubric,
  requireRubric,
  setItemField,
} from '../../../../src-main/features/grading/shared/rubric-text';
import { api } from '../../../rpc/client';
import { setParams } from '../../../state/route';
import { ActionDialog, Warnings } from '../../../ui/dialogs';
import { changeDraft } from '../../tasks/useTask';
import { ItemForm } from '../rubric/ItemForm';
import { filterProblems, getRawItems, type ItemPart } from '../rubric/raw-fields';

interface ProposalDialogProps {
  task: string;
  proposal: Proposal;
  onClose: () => void;
}

export function ProposalDialog({ task, proposal, onClose }: ProposalDialogProps): ReactNode {
  // A rubric of one item, so that the form validates it as it does any other.
  const [text, setText] = useState(() => addRubricItem(EMPTY_RUBRIC, proposal.item));
  const rubric = parseRubric(text);
  const item: ItemPart = {
    fields: getRawItems(rubric.raw)?.[0] ?? {},
    problems: filterProblems(rubric.problems, 'items', 0),
    set: (field, value) => setText(setItemField(text, 0, field, value)),
  };
  async function accept(): Promise<void> {
    const proposals = requireRubric(text).items.map(({ id, ...edited }) => ({ id: proposal.id, edited }));
    await changeDraft(task, () => api.proposals.accept({ id: task, proposals }));
  }
  function showRubric(): void {
    setParams({ tab: 'rubric' });
    onClose();
  }
  return (
    <ActionDialog
      title="Edit the proposal"
      description="It joins the rubric as you leave it here."
      verb="Accept"
      work={accept}
      onDone={showRubric}
      onClose={onClose}
    >
      <Warnings warnings={proposal.flags} />
      <ItemForm item={item} />
    </ActionDialog>
  );
}
