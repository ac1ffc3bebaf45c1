import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Direction } from '../../../src-main/model/effects';
import { SUITE_METRICS } from '../../../src-main/model/study';
import { isControl } from '../../../src-main/model/suite';
import { api, type Order } from '../../rpc/client';
import { read } from '../../rpc/queries';
import { useWork } from '../../rpc/useWork';
import { links, navigate } from '../../state/route';
import { Segments } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { ReportDialog } from '../../ui/dialogs';
import { ErrorNote } from '../../ui/feedback';
import { SelectField, TextField } from '../../ui/fields';
import { Dialog } from '../../ui/overlays';
import { PathField } from '../../ui/PathField';
import { BLANK_OPTION, optionOf, OptionRows } from './OptionRows';

type Source = Order<typeof api.studies.create>['source'];

const KINDS = [
  { value: 'surface', label: 'A file of results' },
  { value: 'command', label: 'A command' },
  { value: 'suite', label: 'A suite' },
] as const;
const DESCRIPTIONS: Record<Source['kind'], string> = {
  surface: 'Measurements that you have already: JSON, or a table with a column for each option and one for the value.',
  command: 'A command that prints a value, run in the sandbox on a task’s workspace for each configuration.',
  suite: 'A setup with parts that can be on or off, run on a suite’s tasks for each configuration.',
};
const WAYS = { '': 'Higher, unless the file says', maximize: 'Higher', minimize: 'Lower' };
const METRICS = { isr: 'ISR: runs that pass every item', csr: 'CSR: the share of items passed' };
const BLANK = {
  name: '',
  file: '',
  workflow: '',
  value: '',
  task: '',
  command: '',
  output: '',
  allow: '',
  variables: '',
  suite: '',
  setup: '',
};

export function NewStudyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [kind, setKind] = useState<Source['kind']>('surface');
  const [texts, setTexts] = useState(BLANK);
  const [way, setWay] = useState<Direction | ''>('');
  const [metric, setMetric] = useState<(typeof SUITE_METRICS)[number]>('isr');
  const [gpus, setGpus] = useState(false);
  const [rows, setRows] = useState([BLANK_OPTION, BLANK_OPTION]);
  const tasks = useQuery(read.tasks());
  const suites = useQuery(read.suites());
  const setups = useQuery(read.setups());
  const bound = (key: keyof typeof BLANK): { value: string; onChange: (value: string) => void } => ({
    value: texts[key],
    onChange: (value) => setTexts((last) => ({ ...last, [key]: value })),
  });
  const optional = (key: keyof typeof BLANK): string | undefined => texts[key].trim() || undefined;

  const { file, task, command, suite, setup } = texts;
  const options = rows.map((row) => optionOf(row, kind === 'suite'));
  const access = {
    allow: texts.allow.match(/\S(.*\S)?/g) ?? [],
    variables: texts.variables.match(/[^\s,]+/g) ?? [],
    gpus,
  };
  const sources: Record<Source['kind'], Source> = {
    surface: { kind: 'surface', file, value: optional('value'), workflow: optional('workflow') },
    command: { kind: 'command', task, command, options, value: optional('value'), output: optional('output'), access },
    suite: { kind: 'suite', suite, setup, options, metric },
  };
  const needed = { surface: [file], command: [task, command], suite: [suite, setup] }[kind];
  const names = kind === 'surface' ? [] : rows.map(({ name }) => name);
  const direction = (kind !== 'suite' && way) || undefined;
  const { mutate, data, error, isPending } = useWork(
    (call) => api.studies.create({ name: optional('name'), direction, source: sources[kind] }, call),
    ({ study, warnings }) => warnings.length === 0 && navigate(links.study(study.id)),
  );
  if (data) {
    const report = { summary: data.study.name, warnings: data.warnings };
    return (
      <ReportDialog title="The study is made" report={report} onClose={() => navigate(links.study(data.study.id))} />
    );
  }

  const submit = {
    label: 'Create',
    busy: isPending,
    disabled: [...needed, ...names].some((text) => !text.trim()),
    run: mutate,
  };
  const better = (
    <SelectField
      label="Better is"
      value={kind === 'surface' ? way : way || 'maximize'}
      options={kind === 'surface' ? (['', 'maximize', 'minimize'] as const) : (['maximize', 'minimize'] as const)}
      nameOf={(one) => WAYS[one]}
      onChange={setWay}
    />
  );
  return (
    <Dialog wide title="New study" description={DESCRIPTIONS[kind]} {...{ submit, error, onClose }}>
      <div className="row">
        <Segments label="Source" value={kind} options={KINDS} onChange={setKind} />
      </div>
      {kind === 'surface' && (
        <>
          <PathField label="Surface file" kind="file" {...bound('file')} />
          <div className="fields">
            <TextField label="Column of the value" placeholder="Found by itself" {...bound('value')} />
            {better}
          </div>
          <PathField
            label="Workflow folder"
            hint="Optional: the code that agents read in an episode."
            kind="folder"
            {...bound('workflow')}
          />
        </>
      )}
      {kind === 'command' && (
        <>
          <SelectField
            label="Task"
            hint={tasks.data?.length === 0 && <a href={links.tasks()}>The library has no task yet.</a>}
            options={tasks.data?.map(({ id }) => id) ?? []}
            nameOf={(id) => tasks.data?.find((one) => one.id === id)?.title || id}
            {...bound('task')}
          />
          <TextField
            label="Command"
            hint="Flags go at {flags}, or else at the end. $CUTPOINT_REPEAT makes a good seed."
            placeholder="python train.py"
            mono
            lines={1}
            {...bound('command')}
          />
          <div className="fields">
            <TextField label="Name of the value" placeholder="By default the last line" mono {...bound('value')} />
            <TextField label="File to hash" placeholder="By default what it prints" mono {...bound('output')} />
            {better}
          </div>
        </>
      )}
      {kind === 'suite' && (
        <div className="fields">
          <SelectField
            label="Suite"
            hint={suites.data?.length === 0 && <a href={links.results()}>The library has no suite yet.</a>}
            options={suites.data?.map(({ name }) => name) ?? []}
            {...bound('suite')}
          />
          <SelectField
            label="Setup"
            options={setups.data?.flatMap((one) => (isControl(one) ? [] : one.name)) ?? []}
            {...bound('setup')}
          />
          <SelectField
            label="Value"
            value={metric}
            options={SUITE_METRICS}
            nameOf={(one) => METRICS[one]}
            onChange={setMetric}
          />
        </div>
      )}
      {kind !== 'surface' && <OptionRows rows={rows} ofSuite={kind === 'suite'} onChange={setRows} />}
      <TextField label="Name of the study" placeholder="By default its source’s" {...bound('name')} />
      {kind === 'command' && (
        <details>
          <summary className="faint">Let more into the sandbox</summary>
          <div className="stack">
            <TextField
              label="Folders that it may read"
              placeholder="One on each line"
              mono
              lines={1}
              {...bound('allow')}
            />
            <TextField
              label="Environment variables that it gets"
              placeholder="Names, with spaces between"
              mono
              {...bound('variables')}
            />
            <Choice label="The GPUs" checked={gpus} onChange={setGpus} />
          </div>
        </details>
      )}
      <ErrorNote error={tasks.error ?? suites.error ?? setups.error} />
    </Dialog>
  );
}
