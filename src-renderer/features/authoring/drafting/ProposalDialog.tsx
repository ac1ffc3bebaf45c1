import { type ReactNode, useState } from 'react';
import type { Proposal } from '../../../../src-main/model/drafts';
import { addItem, EMPTY_RUBRIC, parseRubric, readRubric, setItemField } from '../../../../src-main/model/rubric-text';
import { api } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { ItemForm } from '../rubric/ItemForm';
import { itemsOf, type Part, problemsUnder } from '../rubric/raw-fields';
import { setParams } from '../../../state/route';
import { changeDraft } from '../../tasks/useTask';
import { Warnings } from '../../../ui/dialogs';
import { Dialog } from '../../../ui/overlays';

export function ProposalDialog({
  task,
  proposal,
  onClose,
}: {
  task: string;
  proposal: Proposal;
  onClose: () => void;
}): ReactNode {
  // A rubric of one item, so that the form validates it as it does any other.
  const [text, setText] = useState(() => addItem(EMPTY_RUBRIC, proposal.item));
  const rubric = parseRubric(text);
  const item: Part = {
    fields: itemsOf(rubric.raw)?.[0] ?? {},
    problems: problemsUnder(rubric.problems, 'items', 0),
    set: (field, value) => setText(setItemField(text, 0, field, value)),
  };
  const { mutate, error, isPending } = useWork(
    () => {
      const proposals = readRubric(text).items.map(({ id, ...edited }) => ({ id: proposal.id, edited }));
      return changeDraft(task, () => api.proposals.accept({ id: task, proposals }));
    },
    () => {
      setParams({ tab: 'rubric' });
      onClose();
    },
  );
  return (
    <Dialog
      title="Edit the proposal"
      description="It joins the rubric as you leave it here."
      submit={{ label: 'Accept', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <Warnings warnings={proposal.flags} />
      <ItemForm item={item} />
    </Dialog>
  );
}
