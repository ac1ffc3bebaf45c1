// Checking, approving and removing several tasks at once.
import type { ReactNode } from 'react';
import { errorMessage } from '../../../../src-main/lib/errors';
import { count, listSome } from '../../../../src-main/lib/words';
import { api, type CallOptions } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import { type DialogReport, ReportingDialog } from '../../../ui/dialogs';
import { describeTask, type TaskRow } from './task-rows';

export interface BatchProps {
  tasks: TaskRow[];
  onClose: () => void;
}

interface BatchDialogProps extends BatchProps {
  verb: string;
  /** Begins the summary, as in "Removed 3 of 4 tasks". */
  done: string;
  description: string;
  /** Rejects with the reason if the task does not get through. */
  each: (id: string, call: CallOptions) => Promise<unknown>;
}

/** One task's refusal does not stop the others. The report names each. */
function BatchDialog({ tasks, done, each, ...dialog }: BatchDialogProps): ReactNode {
  const total = count(tasks.length, 'task');
  async function work(call: CallOptions): Promise<DialogReport> {
    await saveNow();
    const warnings: string[] = [];
    for (const task of tasks) {
      call.signal.throwIfAborted();
      await each(task.id, call).catch((error: unknown) =>
        warnings.push(`${describeTask(task)}: ${errorMessage(error)}`),
      );
    }
    return { summary: `${done} ${tasks.length - warnings.length} of ${total}.`, warnings };
  }
  return (
    <ReportingDialog {...dialog} title={`${dialog.verb} ${total}`} work={work}>
      <p className="faint">{listSome(tasks.map(describeTask), 5)}</p>
    </ReportingDialog>
  );
}

async function requireNoProblems(task: string, call: CallOptions): Promise<void> {
  const { problems } = await api.check.run({ task }, call);
  if (problems[0]) throw new Error(`${count(problems.length, 'problem')}. ${problems[0].message}`);
}

export const CheckTasksDialog = (props: BatchProps): ReactNode => (
  <BatchDialog
    {...props}
    verb="Check"
    done="Found no problem in"
    description="A task with no problem becomes checked, and one with some a draft."
    each={requireNoProblems}
  />
);

export const ApproveTasksDialog = (props: BatchProps): ReactNode => (
  <BatchDialog
    {...props}
    verb="Approve"
    done="Approved"
    description="This says that you have read them. Each is checked and calibrated first, and refused if it fails."
    each={(task, call) => api.check.approve({ task }, call)}
  />
);

export const RemoveTasksDialog = (props: BatchProps): ReactNode => (
  <BatchDialog
    {...props}
    verb="Remove"
    done="Removed"
    description="They go to the trash, with their versions and results. Restore them under Settings → Library."
    each={(id, call) => api.tasks.remove({ id }, call)}
  />
);
