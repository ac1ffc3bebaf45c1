// Dialogs that several screens need.
import { type ReactNode, useState } from 'react';
import type { PathQuestion } from '../../src-main/model/desktop';
import { useWork } from '../rpc/useWork';
import { Callout } from './feedback';
import { Dialog } from './overlays';
import { PathField } from './PathField';

export interface Report {
  summary: string;
  warnings: string[];
}

/** Warnings stay on screen until the user has closed them. */
export function ReportDialog({
  title,
  report,
  onClose,
}: {
  title: string;
  report: Report;
  onClose: () => void;
}): ReactNode {
  return (
    <Dialog title={title} description={report.summary} onClose={onClose}>
      <Warnings warnings={report.warnings} />
    </Dialog>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  return warnings.map((warning, index) => (
    <Callout key={index} tone="warn">
      {warning}
    </Callout>
  ));
}

interface PathDialogProps {
  title: string;
  description: string;
  field: { label: string; kind: PathQuestion['kind'] };
  verb: string;
  /** Work that has nothing to report closes the dialog. */
  work: (path: string, call: { signal: AbortSignal }) => Promise<Report | void>;
  onClose: () => void;
}

/** Asks for one path, does the work, and reports on it. */
export function PathDialog({ title, description, field, verb, work, onClose }: PathDialogProps): ReactNode {
  const [path, setPath] = useState('');
  const { mutate, data, error, isPending } = useWork(
    (call) => work(path.trim(), call),
    (report) => report ?? onClose(),
  );
  if (data) return <ReportDialog title={title} report={data} onClose={onClose} />;
  const submit = { label: verb, busy: isPending, disabled: !path.trim(), run: mutate };
  return (
    <Dialog {...{ title, description, submit, error, onClose }}>
      <PathField {...field} value={path} onChange={setPath} />
    </Dialog>
  );
}

interface ConfirmDialogProps {
  title: string;
  description: string;
  verb: string;
  work: () => Promise<unknown>;
  onClose: () => void;
}

export function ConfirmDialog({ verb, work, onClose, ...words }: ConfirmDialogProps): ReactNode {
  const { mutate, error, isPending } = useWork(work, onClose);
  return <Dialog {...words} error={error} onClose={onClose} submit={{ label: verb, busy: isPending, run: mutate }} />;
}
