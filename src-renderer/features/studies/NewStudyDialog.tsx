import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { isControl } from '../../../src-main/features/agents/shared/setup';
import type { Direction } from '../../../src-main/features/studies/shared/configurations';
import { SUITE_METRICS } from '../../../src-main/features/studies/shared/study';
import { splitTrimmedLines, splitWords } from '../../lib/lists';
import { api, type CallOptions, type RouteInput } from '../../rpc/client';
import { links } from '../../state/route';
import { SegmentedControl } from '../../ui/Button';
import { Choice } from '../../ui/Choice';
import { type DialogReport, ReportingDialog } from '../../ui/dialogs';
import { ErrorNote } from '../../ui/feedback';
import { SelectField, TextField } from '../../ui/fields';
import { PathField } from '../../ui/PathField';
import { useForm } from '../../ui/useForm';
import { setupQueries } from '../agents/queries';
import { suiteQueries } from '../rollouts/queries';
import { taskQueries } from '../tasks/queries';
import { BLANK_OPTION, OptionRows, toStudyOption } from './OptionRows';

type Source = RouteInput<typeof api.studies.create>['source'];

const KINDS = { surface: 'A file of results', command: 'A command', suite: 'A suite' };
const DESCRIPTIONS: Record<Source['kind'], string> = {
  surface: 'Measurements that you have already: JSON, or a table with a column for each option and one for the value.',
  command: 'A command that prints a value, run in the sandbox on a task’s workspace for each configuration.',
  suite: 'A setup with parts that can be on or off, run on a suite’s tasks for each configuration.',
};
const DIRECTION_NAMES = { '': 'Higher, unless the file says', maximize: 'Higher', minimize: 'Lower' };
const METRICS = { isr: 'ISR: runs that pass every item', csr: 'CSR: the share of items passed' };
const BLANK = {
  name: '',
  file: '',
  workflow: '',
  value: '',
  columns: '',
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
  const [texts, bind] = useForm(BLANK);
  const [way, setWay] = useState<Direction | ''>('');
  const [metric, setMetric] = useState<(typeof SUITE_METRICS)[number]>('isr');
  const [gpus, setGpus] = useState(false);
  const [rows, setRows] = useState([BLANK_OPTION, BLANK_OPTION]);
  const tasks = useQuery(taskQueries.list());
  const suites = useQuery(suiteQueries.list());
  const setups = useQuery(setupQueries.list());
  const optional = (key: keyof typeof BLANK): string | undefined => texts[key].trim() || undefined;

  const { file, task, command, suite, setup } = texts;
  const options = rows.map((row) => toStudyOption(row, kind === 'suite'));
  const access = { allow: splitTrimmedLines(texts.allow), variables: splitWords(texts.variables), gpus };
  const sources: Record<Source['kind'], Source> = {
    surface: {
      kind: 'surface',
      file,
      value: optional('value'),
      columns: optional('columns') ? splitTrimmedLines(texts.columns) : undefined,
      workflow: optional('workflow'),
    },
    command: { kind: 'command', task, command, options, value: optional('value'), output: optional('output'), access },
    suite: { kind: 'suite', suite, setup, options, metric },
  };
  const needed = { surface: [file], command: [task, command], suite: [suite, setup] }[kind];
  const names = kind === 'surface' ? [] : rows.map(({ name }) => name);
  const direction = (kind !== 'suite' && way) || undefined;
  async function create(call: CallOptions): Promise<DialogReport> {
    const { study, warnings } = await api.studies.create(
      { name: optional('name'), direction, source: sources[kind] },
      call,
    );
    return { title: 'The study is made', summary: study.name, warnings, next: links.study(study.id) };
  }
  const disabled = [...needed, ...names].some((text) => !text.trim());
  const better = (
    <SelectField
      label="Better is"
      value={kind === 'surface' ? way : way || 'maximize'}
      options={kind === 'surface' ? (['', 'maximize', 'minimize'] as const) : (['maximize', 'minimize'] as const)}
      nameOf={(choice) => DIRECTION_NAMES[choice]}
      onChange={setWay}
    />
  );
  return (
    <ReportingDialog
      wide
      title="New study"
      description={DESCRIPTIONS[kind]}
      verb="Create"
      work={create}
      {...{ disabled, onClose }}
    >
      <div className="row">
        <SegmentedControl label="Source" value={kind} options={KINDS} onChange={setKind} />
      </div>
      {kind === 'surface' && (
        <>
          <PathField label="Surface file" kind="file" {...bind('file')} />
          <div className="fields">
            <TextField label="Column of the value" placeholder="Found by itself" {...bind('value')} />
            {better}
          </div>
          <TextField
            label="Columns of the options"
            placeholder="Found by themselves, or one on each line"
            lines={1}
            {...bind('columns')}
          />
          <PathField
            label="Workflow folder"
            hint="Optional: the code that agents read in an episode."
            kind="folder"
            {...bind('workflow')}
          />
        </>
      )}
      {kind === 'command' && (
        <>
          <SelectField
            label="Task"
            hint={tasks.data?.length === 0 && <a href={links.tasks()}>The library has no task yet.</a>}
            options={tasks.data?.map(({ id }) => id) ?? []}
            nameOf={(id) => tasks.data?.find((other) => other.id === id)?.title || id}
            {...bind('task')}
          />
          <TextField
            label="Command"
            hint="Flags go at {flags}, or else at the end. $CUTPOINT_REPEAT makes a good seed."
            placeholder="python train.py"
            mono
            lines={1}
            {...bind('command')}
          />
          <div className="fields">
            <TextField label="Name of the value" placeholder="By default the last line" mono {...bind('value')} />
            <TextField label="File to hash" placeholder="By default what it prints" mono {...bind('output')} />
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
            {...bind('suite')}
          />
          <SelectField
            label="Setup"
            options={setups.data?.flatMap((saved) => (isControl(saved) ? [] : saved.name)) ?? []}
            {...bind('setup')}
          />
          <SelectField
            label="Value"
            value={metric}
            options={SUITE_METRICS}
            nameOf={(choice) => METRICS[choice]}
            onChange={setMetric}
          />
        </div>
      )}
      {kind !== 'surface' && <OptionRows rows={rows} ofSuite={kind === 'suite'} onChange={setRows} />}
      <TextField label="Name of the study" placeholder="By default its source’s" {...bind('name')} />
      {kind === 'command' && (
        <details>
          <summary className="faint">Let more into the sandbox</summary>
          <div className="stack">
            <TextField
              label="Folders that it may read"
              placeholder="One on each line"
              mono
              lines={1}
              {...bind('allow')}
            />
            <TextField
              label="Environment variables that it gets"
              placeholder="Names, with spaces between"
              mono
              {...bind('variables')}
            />
            <Choice label="The GPUs" checked={gpus} onChange={setGpus} />
          </div>
        </details>
      )}
      <ErrorNote error={tasks.error ?? suites.error ?? setups.error} />
    </ReportingDialog>
  );
}
