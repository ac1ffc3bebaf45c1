// The dialogs that edit and export a study.
import type { ReactNode } from 'react';
import { describeRule, DIRECTIONS, parseRule } from '../../../src-main/features/studies/shared/configurations';
import type { Study, StudyFormat, StudyReport } from '../../../src-main/features/studies/shared/study';
import { api, type CallOptions } from '../../rpc/client';
import { ActionDialog, DownloadDialog } from '../../ui/dialogs';
import { SelectField, TextField } from '../../ui/fields';
import { useForm } from '../../ui/useForm';

const FORMATS: Record<StudyFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file with every chart and table. It needs nothing else.' },
  json: { label: 'JSON', hint: 'The measurements as a surface, and every figure.' },
  csv: { label: 'CSV', hint: 'A row for each run. Predictions have a column of their own.' },
};

export function EditStudyDialog({ study, onClose }: { study: Study; onClose: () => void }): ReactNode {
  const { name, utility, family = '', dataSource = '' } = study;
  const rules = study.equivalences.map(describeRule).join('\n');
  const [values, bind] = useForm({ name, utility, family, dataSource, rules, direction: study.direction });
  async function save(call: CallOptions): Promise<void> {
    const { rules: typed, ...facts } = values;
    const equivalences = typed.split('\n').flatMap((line) => (line.trim() ? parseRule(line) : []));
    const groups = { family: facts.family.trim() || null, dataSource: facts.dataSource.trim() || null };
    await api.studies.edit({ study: study.id, ...facts, ...groups, equivalences, base: { ...study } }, call);
  }
  return (
    <ActionDialog
      title="Edit the study"
      description="Its measurements stay as they are."
      verb="Save"
      work={save}
      onClose={onClose}
    >
      <TextField label="Name" {...bind('name')} />
      <div className="fields">
        <TextField label="The value measures" {...bind('utility')} />
        <SelectField
          label="Better is"
          options={DIRECTIONS}
          nameOf={(way) => (way === 'maximize' ? 'Higher' : 'Lower')}
          {...bind('direction')}
        />
      </div>
      <TextField
        label="Rules"
        hint="One on each line, read from the code. Output hashes check them."
        placeholder="A=0 disables B"
        mono
        lines={2}
        {...bind('rules')}
      />
      <div className="fields">
        <TextField label="Data source" hint="Episodes are averaged within it," {...bind('dataSource')} />
        <TextField label="Family" hint="and then within this." {...bind('family')} />
      </div>
    </ActionDialog>
  );
}

export function ExportStudyDialog({ report, onClose }: { report: StudyReport; onClose: () => void }): ReactNode {
  return (
    <DownloadDialog
      title="Export the study"
      description="The JSON and the CSV can be read back as surfaces."
      formats={FORMATS}
      render={(format, call) => api.studies.render({ study: report.study.id, method: report.method, format }, call)}
      onClose={onClose}
    />
  );
}
