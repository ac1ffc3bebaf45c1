// The dialogs that edit and export a study.
import { type ReactNode, useState } from 'react';
import { describeRule, type Direction, DIRECTIONS, parseRule } from '../../../src-main/model/effects';
import { type Study, STUDY_FORMATS, type StudyFormat, type StudyReport } from '../../../src-main/model/study';
import { api } from '../../rpc/client';
import { useWork } from '../../rpc/useWork';
import { Choice } from '../../ui/Choice';
import { download } from '../../lib/download';
import { SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';

const FORMATS: Record<StudyFormat, { label: string; hint: string }> = {
  html: { label: 'HTML', hint: 'One file with every chart and table. It needs nothing else.' },
  json: { label: 'JSON', hint: 'The measurements as a surface, and every figure.' },
  csv: { label: 'CSV', hint: 'A row for each run. Predictions have a column of their own.' },
};

function DirectionField(props: { value: string; onChange: (direction: Direction) => void }): ReactNode {
  return (
    <SelectField
      label="Better is"
      options={DIRECTIONS}
      nameOf={(way) => (way === 'maximize' ? 'Higher' : 'Lower')}
      {...props}
    />
  );
}

export function EditDialog({ study, onClose }: { study: Study; onClose: () => void }): ReactNode {
  const { name, utility, family = '', dataSource = '' } = study;
  const [texts, setTexts] = useState({
    name,
    utility,
    family,
    dataSource,
    rules: study.equivalences.map(describeRule).join('\n'),
  });
  const [direction, setDirection] = useState(study.direction);
  const field = (key: keyof typeof texts): { value: string; onChange: (value: string) => void } => ({
    value: texts[key],
    onChange: (value) => setTexts({ ...texts, [key]: value }),
  });
  const { mutate, error, isPending } = useWork(async (call) => {
    const { rules, ...facts } = texts;
    const equivalences = rules.split('\n').flatMap((line) => (line.trim() ? parseRule(line) : []));
    const groups = { family: facts.family.trim() || null, dataSource: facts.dataSource.trim() || null };
    await api.studies.edit({ study: study.id, ...facts, ...groups, direction, equivalences }, call);
  }, onClose);
  return (
    <Dialog
      title="Edit the study"
      description="Its measurements stay as they are."
      submit={{ label: 'Save', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <TextField label="Name" {...field('name')} />
      <div className="fields">
        <TextField label="The value measures" {...field('utility')} />
        <DirectionField value={direction} onChange={setDirection} />
      </div>
      <TextField
        label="Rules"
        hint="One on each line, read from the code. Output hashes check them."
        placeholder="A=0 disables B"
        mono
        lines={2}
        {...field('rules')}
      />
      <div className="fields">
        <TextField label="Data source" hint="Episodes are averaged within it," {...field('dataSource')} />
        <TextField label="Family" hint="and then within this." {...field('family')} />
      </div>
    </Dialog>
  );
}

export function ExportDialog({
  report: { study, method },
  onClose,
}: {
  report: StudyReport;
  onClose: () => void;
}): ReactNode {
  const [format, setFormat] = useState<StudyFormat>('html');
  const { mutate, error, isPending } = useWork(
    (call) => api.studies.render({ study: study.id, method, format }, call).then(download),
    onClose,
  );
  return (
    <Dialog
      title="Export the study"
      description="The JSON and the CSV can be read back as surfaces."
      submit={{ label: 'Export', busy: isPending, run: mutate }}
      {...{ error, onClose }}
    >
      <fieldset className="option-rows card" aria-label="Format">
        {STUDY_FORMATS.map((one) => (
          <Choice key={one} group="format" {...FORMATS[one]} checked={one === format} onChange={() => setFormat(one)} />
        ))}
      </fieldset>
    </Dialog>
  );
}
