// The common kinds of dialog: do some work, report on it, ask for a path, export a file.
import { type ReactNode, useState } from 'react';
import type { PathQuestion } from '../../src-main/rpc/shared/desktop';
import { download, type DownloadFile } from '../lib/download';
import type { CallOptions } from '../rpc/client';
import { useWork } from '../rpc/useWork';
import { navigate } from '../state/route';
import { RadioGroup } from './Choice';
import { Callout } from './feedback';
import { Dialog, type DialogProps } from './overlays';
import { PathField } from './PathField';

export interface DialogReport {
  /** By default the title of the dialog that did the work. */
  title?: string;
  summary: string;
  warnings: string[];
  /** A link to follow afterwards: at once, unless there are warnings to read first. */
  next?: string;
}

interface ReportDialogProps {
  title: string;
  report: DialogReport;
  onClose: () => void;
}

/** Warnings stay on screen until the user has closed them. */
export function ReportDialog({ title, report, onClose }: ReportDialogProps): ReactNode {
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

export interface ActionDialogProps<Result> extends Omit<DialogProps, 'submit' | 'error'> {
  /** The label of the main button. */
  verb: string;
  disabled?: boolean;
  work: (call: CallOptions) => Promise<Result>;
  /** By default `onClose`. */
  onDone?: (result: Result) => void;
}

/** Runs `work` on submit, and shows its progress and its error. Closing the dialog aborts it. */
export function ActionDialog<Result>(props: ActionDialogProps<Result>): ReactNode {
  const { verb, disabled, work, onDone, ...dialog } = props;
  const { mutate, error, isPending } = useWork(work, onDone ?? (() => dialog.onClose()));
  return <Dialog {...dialog} error={error} submit={{ label: verb, busy: isPending, disabled, run: mutate }} />;
}

/** An `ActionDialog` that then shows the outcome of its work. Work that returns none closes it. */
export function ReportingDialog(props: Omit<ActionDialogProps<DialogReport | void>, 'onDone'>): ReactNode {
  const [outcome, setOutcome] = useState<DialogReport>();
  function finish(next?: string): void {
    props.onClose();
    if (next) navigate(next);
  }
  if (outcome)
    return <ReportDialog title={outcome.title ?? props.title} report={outcome} onClose={() => finish(outcome.next)} />;
  const onDone = (done: DialogReport | void): void =>
    done && (!done.next || done.warnings.length > 0) ? setOutcome(done) : finish(done?.next);
  return <ActionDialog {...props} onDone={onDone} />;
}

interface PathDialogProps extends Omit<ActionDialogProps<unknown>, 'work' | 'onDone'> {
  field: { label: string; kind: PathQuestion['kind'] };
  work: (path: string, call: CallOptions) => Promise<DialogReport | void>;
}

/** Asks for one path, does the work, and reports on it. */
export function PathDialog({ field, work, ...dialog }: PathDialogProps): ReactNode {
  const [path, setPath] = useState('');
  return (
    <ReportingDialog {...dialog} disabled={!path.trim()} work={(call) => work(path.trim(), call)}>
      <PathField {...field} value={path} onChange={setPath} />
    </ReportingDialog>
  );
}

interface DownloadDialogProps<Format extends string> extends Omit<DialogProps, 'submit' | 'error'> {
  /** The first is chosen at the start. */
  formats: Record<Format, { label: string; hint: string }>;
  render: (format: Format, call: CallOptions) => Promise<DownloadFile>;
}

export function DownloadDialog<Format extends string>(props: DownloadDialogProps<Format>): ReactNode {
  const { formats, render, children, ...dialog } = props;
  const [format, setFormat] = useState(Object.keys(formats)[0] as Format);
  return (
    <ActionDialog {...dialog} verb="Export" work={(call) => render(format, call).then(download)}>
      <RadioGroup label="Format" options={formats} value={format} onChange={setFormat} />
      {children}
    </ActionDialog>
  );
}
