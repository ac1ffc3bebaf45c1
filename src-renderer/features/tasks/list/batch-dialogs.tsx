// Checking, approving and removing several tasks at once.
import { type ReactNode, useState } from 'react';
import { errorMessage } from '../../../../src-main/lib/errors';
import { count, listSome } from '../../../../src-main/lib/words';
import { api, type CallOptions } from '../../../rpc/client';
import { saveNow } from '../../../rpc/saves';
import { offerUndo } from '../../../state/removal';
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
  /** Gets what `each` returned for the tasks that got through. */
  onEnded?: (outputs: unknown[]) => void;
}

/** Titles are often alike, and the list finds a task by its id. */
const nameTask = (task: TaskRow): string => `${describeTask(task)} (${task.id})`;

/** One task's refusal does not stop the others. The report names each, also when the work was stopped halfway. */
function BatchDialog({ tasks, done, each, onEnded, onClose, ...dialog }: BatchDialogProps): ReactNode {
  const total = count(tasks.length, 'task');
  const [stop] = useState(() => new AbortController());
  const [current, setCurrent] = useState<TaskRow>();
  async function work(call: CallOptions): Promise<DialogReport> {
    await saveNow();
    const signal = AbortSignal.any([call.signal, stop.signal]);
    const warnings: string[] = [];
    const outputs: unknown[] = [];
    let stopped = '';
    for (const [index, task] of tasks.entries()) {
      setCurrent(task);
      try {
        outputs.push(await each(task.id, { signal }));
      } catch (error) {
        if (!signal.aborted) {
          warnings.push(`${nameTask(task)}: ${errorMessage(error)}`);
          continue;
        }
        const left = count(tasks.length - index - 1, 'more was', 'more were');
        stopped = ` Stopped during ${nameTask(task)}, which may have got through. ${left} not tried.`;
        break;
      }
    }
    setCurrent(undefined);
    onEnded?.(outputs);
    return { summary: `${done} ${outputs.length} of ${total}.${stopped}`, warnings };
  }
  const close = current ? () => stop.abort() : onClose;
  return (
    <ReportingDialog {...dialog} title={`${dialog.verb} ${total}`} work={work} onClose={close}>
      <p className="faint" role="status">
        {current
          ? `Task ${tasks.indexOf(current) + 1} of ${tasks.length}: ${describeTask(current)}`
          : listSome(
              tasks.map((task) => `“${describeTask(task)}”`),
              5,
            )}
      </p>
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
    description="They go to the trash, with their versions, results, rollouts and studies, and leave their suites, whose scores change."
    each={(id, call) => api.tasks.remove({ id }, call)}
    onEnded={offerUndo}
  />
);
