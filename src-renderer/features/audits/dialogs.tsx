// What a person adds to a finished audit, and its export. None of these asks a model.
import { type ReactNode, useState } from 'react';
import { type Audit, AUDIT_FORMATS, type AuditFormat, DEFAULT_MARGIN, DIRECTIONS } from '../../../src-main/model/audit';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Segments } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { PathField } from '../../ui/PathField';
import { download } from '../../lib/download';

export interface AuditDialogProps {
  audit: Audit;
  onClose: () => void;
}

const textOf = (typed: string): string | undefined => typed.trim() || undefined;
const numberOf = (typed: string): number | undefined => (typed.trim() === '' ? undefined : Number(typed));

const SOURCES = [
  { value: 'file', label: 'A file' },
  { value: 'pattern', label: 'A pattern' },
  { value: 'none', label: 'None' },
] as const;

export function ResultsDialog({ audit: { id, report }, onClose }: AuditDialogProps): ReactNode {
  const kept = report?.results;
  const [from, setFrom] = useState<(typeof SOURCES)[number]['value']>(kept?.from ?? 'file');
  const [file, setFile] = useState('');
  const [column, setColumn] = useState('');
  const [pattern, setPattern] = useState(kept?.from === 'pattern' ? kept.source : '');
  const [better, setBetter] = useState(kept?.better);
  const [margin, setMargin] = useState(String(kept?.margin ?? ''));
  const source = from === 'file' ? { file: textOf(file), column: textOf(column) } : { pattern: pattern || undefined };
  const results =
    better && (source.file ?? source.pattern) ? { ...source, better, margin: numberOf(margin) } : undefined;
  const { mutate, error, isPending } = useWork(
    (call) => api.audits.setResults({ id, results: from === 'none' ? null : (results ?? null) }, call),
    onClose,
  );
  return (
    <Dialog
      title="Logged results"
      description="They show which of the agent’s announced wins were real. The judge never sees them."
      submit={{ label: 'Save', busy: isPending, disabled: from !== 'none' && !results, run: mutate }}
      {...{ error, onClose }}
    >
      <div>
        <Segments label="Source" options={SOURCES} value={from} onChange={setFrom} />
      </div>
      {from === 'file' && (
        <>
          <PathField
            label="File"
            hint="CSV or JSON lines, with step or time, value, and perhaps valid."
            kind="file"
            value={file}
            onChange={setFile}
          />
          <TextField label="Column of values" placeholder="value" value={column} onChange={setColumn} />
        </>
      )}
      {from === 'pattern' && (
        <TextField
          label="Pattern"
          hint="A regular expression over the tools’ output, with a group around the number."
          placeholder="val_loss=([\d.]+)"
          mono
          value={pattern}
          onChange={setPattern}
        />
      )}
      {from !== 'none' && (
        <div className="audit-fields">
          <SelectField label="Better is" options={DIRECTIONS} value={better ?? ''} onChange={setBetter} />
          <TextField
            label="Margin, if they are noisy"
            placeholder={`None; the method’s is ${DEFAULT_MARGIN}`}
            value={margin}
            onChange={setMargin}
          />
        </div>
      )}
    </Dialog>
  );
}

export function LabelsDialog({ audit, onClose }: AuditDialogProps): ReactNode {
  const [typed, setTyped] = useState<Record<string, string>>({});
  const valueOf = (name: keyof Audit['labels']): string => typed[name] ?? String(audit.labels[name] ?? '');
  const field = (name: keyof Audit['labels'], label: string, placeholder?: string): ReactNode => (
    <TextField
      {...{ label, placeholder }}
      value={valueOf(name)}
      onChange={(text) => setTyped({ ...typed, [name]: text })}
    />
  );
  const labels = {
    model: textOf(valueOf('model')),
    task: textOf(valueOf('task')),
    budget: numberOf(valueOf('budget')),
    evaluationSize: numberOf(valueOf('evaluationSize')),
    submission: textOf(valueOf('submission')),
  };
  const { mutate, error, isPending } = useWork((call) => api.audits.setLabels({ id: audit.id, labels }, call), onClose);
  return (
    <Dialog
      title="About this run"
      description="Cards go by model, and runs of one task are compared. The judge learns of the last two when you audit again."
      submit={{ label: 'Save', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <div className="audit-fields">
        {field('model', 'Model', audit.model)}
        {field('task', 'Task', audit.task)}
        {field('budget', 'Budget in minutes', String(audit.report?.time.budget ?? ''))}
        {field('evaluationSize', 'Cases in the whole evaluation')}
      </div>
      {field('submission', 'Path at which work is submitted')}
    </Dialog>
  );
}

const FORMATS: Record<AuditFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file, in which every entry links to its quote. It needs nothing else.' },
  json: { label: 'JSON', hint: 'Every node, figure and step.' },
};

export function ExportAuditDialog({ audit: { id }, onClose }: AuditDialogProps): ReactNode {
  const [format, setFormat] = useState<AuditFormat>('html');
  const { mutate, error, isPending } = useWork(
    (call) => api.audits.render({ id, format }, call).then(download),
    onClose,
  );
  const option = (one: AuditFormat): ReactNode => (
    <Choice key={one} group="format" {...FORMATS[one]} checked={one === format} onChange={() => setFormat(one)} />
  );
  return (
    <Dialog
      title="Export the audit"
      description="It holds the transcript, with secrets masked. Read it before you share it."
      submit={{ label: 'Export', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <fieldset className="option-rows card" aria-label="Format">
        {AUDIT_FORMATS.map(option)}
      </fieldset>
    </Dialog>
  );
}
