// The dialogs that fix or dismiss a problem. They outlive the problem's card, so that their report is seen.
import { type ReactNode, useState } from 'react';
import type { TaskProblem } from '../../../../src-main/features/authoring/shared/check';
import { count, listSome } from '../../../../src-main/lib/words';
import { api, type CallOptions } from '../../../rpc/client';
import { SegmentedControl } from '../../../ui/Button';
import { ActionDialog, type DialogReport, ReportingDialog } from '../../../ui/dialogs';
import { TextField } from '../../../ui/fields';
import { PathField } from '../../../ui/PathField';
import { changeDraft } from '../../tasks/useTask';

export type ProblemFix = NonNullable<TaskProblem['action']> | { name: 'dismiss'; problems: TaskProblem[] };

interface FixProps {
  id: string;
  onClose: () => void;
}

const SOURCES = { log: 'What the log shows', file: 'A file', folder: 'A folder' };

function AttachDialog({ id, outside, onClose }: FixProps & { outside: string }): ReactNode {
  const [source, setSource] = useState<keyof typeof SOURCES>('log');
  const [path, setPath] = useState('');
  const from = source === 'log' ? undefined : path.trim();
  async function attach(call: CallOptions): Promise<DialogReport> {
    const { name } = await changeDraft(id, () => api.check.attach({ id, outside, from }, call));
    return { summary: `The agent gets it as attachments/${name}.`, warnings: [] };
  }
  return (
    <ReportingDialog
      title={`Attach ${outside}`}
      description="Cutpoint never opens a place that a log names, so say where the content comes from."
      verb="Attach"
      disabled={from === ''}
      work={attach}
      onClose={onClose}
    >
      <div>
        <SegmentedControl label="Content" value={source} options={SOURCES} onChange={setSource} />
      </div>
      {source !== 'log' && (
        <PathField label={source === 'file' ? 'File' : 'Folder'} kind={source} value={path} onChange={setPath} />
      )}
    </ReportingDialog>
  );
}

function RedactDialog({ id, onClose }: FixProps): ReactNode {
  async function redact(call: CallOptions): Promise<DialogReport> {
    const { redactions, warnings } = await changeDraft(id, () => api.check.redact({ id }, call));
    const placeholders = listSome(redactions.map(({ placeholder }) => placeholder));
    const summary = `Replaced ${count(redactions.length, 'value')}${placeholders && ` with ${placeholders}`}.`;
    return { summary, warnings };
  }
  return (
    <ReportingDialog
      title="Redact the task"
      description="Every secret, e-mail address and home folder that you have not dismissed gets one placeholder across the draft, its git history included. Open proposals go, since they quote it."
      verb="Redact"
      work={redact}
      onClose={onClose}
    />
  );
}

function ScrubDialog({ id, path, onClose }: FixProps & { path: string }): ReactNode {
  return (
    <ActionDialog
      title={`Scrub ${path}`}
      description="Its earlier text is emptied in the draft’s git history, and the commits from there on get new ids."
      verb="Scrub"
      work={(call) => changeDraft(id, () => api.check.scrub({ id, path }, call))}
      onClose={onClose}
    />
  );
}

const SCOPES = { task: 'This task', project: 'Every task of its project' };

function DismissDialog({ id, problems, onClose }: FixProps & { problems: TaskProblem[] }): ReactNode {
  const [reason, setReason] = useState('');
  const [scope, setScope] = useState<keyof typeof SCOPES>('task');
  const input = { id, key: problems.map(({ key }) => key), reason, project: scope === 'project' };
  return (
    <ActionDialog
      title={problems.length === 1 ? 'Dismiss this problem' : `Dismiss ${count(problems.length, 'problem')}`}
      description={listSome(
        problems.map(({ message }) => message),
        3,
      )}
      verb="Dismiss"
      disabled={!reason.trim()}
      work={() => changeDraft(id, () => api.check.dismiss(input))}
      onClose={onClose}
    >
      <TextField
        label="Reason"
        hint={scope === 'task' ? 'The task’s provenance records it.' : 'The library records it.'}
        value={reason}
        onChange={setReason}
      />
      <div>
        <SegmentedControl label="Dismiss in" value={scope} options={SCOPES} onChange={setScope} />
      </div>
    </ActionDialog>
  );
}

export function FixDialog({ fix, ...shared }: FixProps & { fix: ProblemFix }): ReactNode {
  if (fix.name === 'attach') return <AttachDialog outside={fix.outside} {...shared} />;
  if (fix.name === 'scrub') return <ScrubDialog path={fix.path} {...shared} />;
  if (fix.name === 'redact') return <RedactDialog {...shared} />;
  return <DismissDialog problems={fix.problems} {...shared} />;
}
