// The actions that end a problem. Each outlasts its problem's card, so that its report is seen.
import { type ReactNode, useState } from 'react';
import type { TaskProblem } from '../../../../src-main/model/check';
import { count, listSome } from '../../../../src-main/model/words';
import { api } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { changeDraft } from '../../tasks/useTask';
import { Segments } from '../../../ui/Button';
import { ReportDialog } from '../../../ui/dialogs';
import { TextField } from '../../../ui/fields';
import { Dialog } from '../../../ui/overlays';
import { PathField } from '../../../ui/PathField';

export type Mending = NonNullable<TaskProblem['action']> | { name: 'dismiss'; problems: TaskProblem[] };

interface Shared {
  id: string;
  onClose: () => void;
}

const SOURCES = [
  { value: 'log', label: 'What the log shows' },
  { value: 'file', label: 'A file' },
  { value: 'folder', label: 'A folder' },
] as const;

function AttachDialog({ id, outside, onClose }: Shared & { outside: string }): ReactNode {
  const [source, setSource] = useState<(typeof SOURCES)[number]['value']>('log');
  const [path, setPath] = useState('');
  const from = source === 'log' ? undefined : path.trim();
  const { mutate, data, error, isPending } = useWork((call) =>
    changeDraft(id, () => api.check.attach({ id, outside, from }, call)),
  );
  const title = `Attach ${outside}`;
  if (data)
    return (
      <ReportDialog
        report={{ summary: `The agent gets it as attachments/${data.name}.`, warnings: [] }}
        {...{ title, onClose }}
      />
    );
  return (
    <Dialog
      description="Cutpoint never opens a place that a log names, so say where the content comes from."
      submit={{ label: 'Attach', busy: isPending, disabled: from === '', run: mutate }}
      {...{ title, error, onClose }}
    >
      <div>
        <Segments label="Content" value={source} options={SOURCES} onChange={setSource} />
      </div>
      {source !== 'log' && (
        <PathField label={source === 'file' ? 'File' : 'Folder'} kind={source} value={path} onChange={setPath} />
      )}
    </Dialog>
  );
}

function RedactDialog({ id, onClose }: Shared): ReactNode {
  const { mutate, data, error, isPending } = useWork((call) => changeDraft(id, () => api.check.redact({ id }, call)));
  const title = 'Redact the task';
  if (data) {
    const placeholders = listSome(data.redactions.map(({ placeholder }) => placeholder));
    const summary = `Replaced ${count(data.redactions.length, 'value')}${placeholders && ` with ${placeholders}`}.`;
    return <ReportDialog report={{ summary, warnings: data.warnings }} {...{ title, onClose }} />;
  }
  return (
    <Dialog
      description="Every secret, e-mail address and home folder that you have not dismissed gets one placeholder across the draft, its git history included. Open proposals go, since they quote it."
      submit={{ label: 'Redact', busy: isPending, run: mutate }}
      {...{ title, error, onClose }}
    />
  );
}

function ScrubDialog({ id, path, onClose }: Shared & { path: string }): ReactNode {
  const { mutate, error, isPending } = useWork(
    (call) => changeDraft(id, () => api.check.scrub({ id, path }, call)),
    onClose,
  );
  return (
    <Dialog
      title={`Scrub ${path}`}
      description="Its earlier text is emptied in the draft’s git history, and the commits from there on get new ids."
      submit={{ label: 'Scrub', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    />
  );
}

const REACHES = [
  { value: 'task', label: 'This task' },
  { value: 'project', label: 'Every task of its project' },
] as const;

function DismissDialog({ id, problems, onClose }: Shared & { problems: TaskProblem[] }): ReactNode {
  const [reason, setReason] = useState('');
  const [reach, setReach] = useState<(typeof REACHES)[number]['value']>('task');
  const order = { id, key: problems.map(({ key }) => key), reason, project: reach === 'project' };
  const { mutate, error, isPending } = useWork(() => changeDraft(id, () => api.check.dismiss(order)), onClose);
  return (
    <Dialog
      title={problems.length === 1 ? 'Dismiss this problem' : `Dismiss ${count(problems.length, 'problem')}`}
      description={listSome(
        problems.map(({ message }) => message),
        3,
      )}
      submit={{ label: 'Dismiss', busy: isPending, disabled: !reason.trim(), run: mutate }}
      {...{ error, onClose }}
    >
      <TextField
        label="Reason"
        hint={reach === 'task' ? 'The task’s provenance records it.' : 'The library records it.'}
        value={reason}
        onChange={setReason}
      />
      <div>
        <Segments label="Dismiss in" value={reach} options={REACHES} onChange={setReach} />
      </div>
    </Dialog>
  );
}

export function MendDialog({ mending, ...shared }: Shared & { mending: Mending }): ReactNode {
  if (mending.name === 'attach') return <AttachDialog outside={mending.outside} {...shared} />;
  if (mending.name === 'scrub') return <ScrubDialog path={mending.path} {...shared} />;
  return mending.name === 'redact' ? (
    <RedactDialog {...shared} />
  ) : (
    <DismissDialog problems={mending.problems} {...shared} />
  );
}
