// What a person adds to a finished audit, and its export. None of these asks a model.
import type { ReactNode } from 'react';
import {
  type Audit,
  type AuditFormat,
  DEFAULT_MARGIN,
  RESULT_DIRECTIONS,
} from '../../../src-main/features/audits/shared/audit';
import { count } from '../../../src-main/lib/words';
import { api } from '../../rpc/client';
import { SegmentedControl } from '../../ui/Button';
import { ConflictNote } from '../../ui/ConflictNote';
import { ActionDialog, DownloadDialog } from '../../ui/dialogs';
import { SelectField, TextField } from '../../ui/fields';
import { PathField } from '../../ui/PathField';
import { useForm } from '../../ui/useForm';

interface AuditDialogProps {
  audit: Audit;
  onClose: () => void;
}

const optionalText = (typed: string): string | undefined => typed.trim() || undefined;
const optionalNumber = (typed: string): number | undefined => (typed.trim() === '' ? undefined : Number(typed));

const SOURCES = { file: 'A file', pattern: 'A pattern', none: 'None' };

const findSource = (results?: { from: keyof typeof SOURCES } | null): keyof typeof SOURCES => results?.from ?? 'file';

export function LoggedResultsDialog({ audit: { id, report }, onClose }: AuditDialogProps): ReactNode {
  const saved = report?.results;
  const savedFile = saved?.from === 'file' ? saved : undefined;
  const [{ from, file, column, pattern, better, margin }, bind] = useForm({
    from: findSource(saved),
    file: savedFile?.source ?? '',
    column: savedFile?.column ?? '',
    pattern: saved?.from === 'pattern' ? saved.source : '',
    better: saved?.better ?? ('' as const),
    margin: String(saved?.margin ?? ''),
  });
  const { conflict, onChange: setFrom } = bind('from');
  const source =
    from === 'file' ? { file: optionalText(file), column: optionalText(column) } : { pattern: pattern || undefined };
  // Only the file's name and its rows are kept, so it cannot be read again until it is chosen again.
  const isKept = from === 'file' && file === savedFile?.source;
  const isColumnChanged = isKept && optionalText(column) !== savedFile.column;
  const results =
    better && (source.file ?? source.pattern) && !isColumnChanged
      ? { ...(!isKept && source), better, margin: optionalNumber(margin) }
      : undefined;
  const base = saved ? { ...saved, rows: undefined } : null;
  return (
    <ActionDialog
      title="Logged results"
      description="They show which of the agent’s announced wins were real. The judge never sees them."
      verb="Save"
      disabled={from !== 'none' && !results}
      onClose={onClose}
      work={(call) => api.audits.setResults({ id, results: from === 'none' ? null : (results ?? null), base }, call)}
    >
      <div>
        <SegmentedControl label="Source" options={SOURCES} value={from} onChange={setFrom} />
      </div>
      {conflict && <ConflictNote label="Source" conflict={conflict} describe={(name) => SOURCES[name]} />}
      {from === 'file' && (
        <>
          <PathField
            label="File"
            hint={
              isKept
                ? `Its ${count(savedFile.rows.length, 'result')} stay. To read it again, give its whole path.`
                : 'CSV or JSON lines, with step or time, value, and perhaps valid.'
            }
            kind="file"
            {...bind('file')}
          />
          <TextField
            label="Column of values"
            placeholder="value"
            {...bind('column')}
            problem={isColumnChanged ? 'To read another column, choose the file again.' : undefined}
          />
        </>
      )}
      {from === 'pattern' && (
        <TextField
          label="Pattern"
          hint="A regular expression over the tools’ output, with a group around the number."
          placeholder="val_loss=([\d.]+)"
          mono
          {...bind('pattern')}
        />
      )}
      {from !== 'none' && (
        <div className="audit-fields">
          <SelectField label="Better is" options={RESULT_DIRECTIONS} {...bind('better')} />
          <TextField
            label="Margin, if they are noisy"
            placeholder={`None; the method’s is ${DEFAULT_MARGIN}`}
            {...bind('margin')}
          />
        </div>
      )}
    </ActionDialog>
  );
}

export function LabelsDialog({ audit, onClose }: AuditDialogProps): ReactNode {
  const { model = '', task = '', budget = '', evaluationSize = '', submission = '' } = audit.labels;
  const [values, bind] = useForm({ model, task, budget: `${budget}`, evaluationSize: `${evaluationSize}`, submission });
  const labels = {
    model: optionalText(values.model),
    task: optionalText(values.task),
    budget: optionalNumber(values.budget),
    evaluationSize: optionalNumber(values.evaluationSize),
    submission: optionalText(values.submission),
  };
  return (
    <ActionDialog
      title="About this run"
      description="Cards go by model, and runs of one task are compared. The judge learns of the last two when you audit again."
      verb="Save"
      work={(call) => api.audits.setLabels({ id: audit.id, labels, base: audit.labels }, call)}
      onClose={onClose}
    >
      <div className="audit-fields">
        <TextField label="Model" placeholder={audit.model} {...bind('model')} />
        <TextField label="Task" placeholder={audit.task} {...bind('task')} />
        <TextField label="Budget in minutes" placeholder={`${audit.report?.time.budget ?? ''}`} {...bind('budget')} />
        <TextField label="Cases in the whole evaluation" {...bind('evaluationSize')} />
      </div>
      <TextField label="Path at which work is submitted" {...bind('submission')} />
    </ActionDialog>
  );
}

const FORMATS: Record<AuditFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file, in which every entry links to its quote. It needs nothing else.' },
  json: { label: 'JSON', hint: 'Every node, figure and step.' },
};

export function ExportAuditDialog({ audit: { id }, onClose }: AuditDialogProps): ReactNode {
  return (
    <DownloadDialog
      title="Export the audit"
      description="It holds the transcript, with secrets masked. Read it before you share it."
      formats={FORMATS}
      render={(format, call) => api.audits.render({ id, format }, call)}
      onClose={onClose}
    />
  );
}
