// The dialogs that export a suite: to a folder, a pack or a Harbor dataset.
import { type ReactNode, useState } from 'react';
import { type Arm, ARMS } from '../../../../src-main/features/rollouts/shared/arms';
import { count, formatBytes } from '../../../../src-main/lib/words';
import { api, type CallOptions } from '../../../rpc/client';
import { useWork } from '../../../rpc/useWork';
import { type DialogReport, PathDialog, ReportDialog, ReportingDialog } from '../../../ui/dialogs';
import { TextField } from '../../../ui/fields';
import { Dialog } from '../../../ui/overlays';
import { PathField } from '../../../ui/PathField';
import { useForm } from '../../../ui/useForm';
import { JudgesNote } from '../../models/JudgesNote';
import { AllowLeaksField } from '../AllowLeaks';
import { BackgroundField } from '../BackgroundField';
import type { SuiteDialogProps } from './edit-dialogs';

export function SaveSuiteDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  return (
    <PathDialog
      title="Save the suite folder"
      description="Its tasks as plain files for git, without rollouts. Their private/ folders hold the answers."
      field={{ label: 'New or empty folder', kind: 'new-folder' }}
      verb="Save"
      onClose={onClose}
      work={async (out, call) => {
        const { folder, warnings } = await api.suites.saveFolder({ suite: suite.id, out }, call);
        return { summary: `The suite is saved in ${folder}.`, warnings };
      }}
    />
  );
}

export function PackDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [folder, setFolder] = useState('');
  const [name, setName] = useState(`${suite.name.match(/[\p{L}\p{N}]+/gu)?.join('-') ?? 'suite'}.cutpack`);
  async function pack(call: CallOptions): Promise<DialogReport> {
    const input = { suite: suite.id, out: `${folder.trim()}/${name.trim()}` };
    const { out, bytes, warnings } = await api.suites.pack(input, call);
    return { summary: `The pack is ${out} (${formatBytes(bytes)}).`, warnings };
  }
  return (
    <ReportingDialog
      title="Pack the suite"
      description="One file with its tasks, deliveries, verdicts and logs, to open in another library."
      verb="Pack"
      disabled={!folder.trim() || !name.trim()}
      work={pack}
      onClose={onClose}
    >
      <PathField label="Folder" kind="folder" value={folder} onChange={setFolder} />
      <TextField label="File name" mono value={name} onChange={setName} />
    </ReportingDialog>
  );
}

export function HarborExportDialog({ suite, onClose }: SuiteDialogProps): ReactNode {
  const [{ out, image, background }, bind] = useForm<{ out: string; image: string; background: Arm }>({
    out: '',
    image: '',
    background: 'shown',
  });
  const [allowLeaks, setAllowLeaks] = useState(false);
  const { mutate, data, error, isPending } = useWork(async (call) => {
    const input = { suite: suite.id, out: out.trim(), image: image.trim() || undefined, background, allowLeaks };
    const { tasks, warnings, out: folder } = await api.harbor.export(input, call);
    return {
      summary: `The dataset in ${folder} has ${count(tasks.length, 'task')}. Run it with Harbor, and import the job folder here.`,
      warnings: [...warnings, ...tasks.flatMap((task) => task.warnings.map((warning) => `${task.name}: ${warning}`))],
    };
  });
  const title = 'Export to Harbor';
  if (data) return <ReportDialog report={data} {...{ title, onClose }} />;
  return (
    <Dialog
      description="A dataset whose verifier is Cutpoint’s own grader. Nothing private is in the agent’s image."
      submit={{ label: 'Export', busy: isPending, disabled: !out.trim(), run: mutate }}
      {...{ title, error, onClose }}
    >
      <PathField label="New or empty folder" kind="new-folder" {...bind('out')} />
      <TextField label="Base image" mono placeholder="Optional, such as python:3.12" {...bind('image')} />
      <BackgroundField options={ARMS} {...bind('background')} />
      <JudgesNote />
      <AllowLeaksField error={error} allowed={allowLeaks} onChange={setAllowLeaks} />
    </Dialog>
  );
}
