import { MousePointerClick } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { filterGridRuns, type GridRow, type Report } from '../../../src-main/features/reports/shared/report';
import { setParams, useParam } from '../../state/route';
import { DataTable } from '../../ui/DataTable';
import { Empty } from '../../ui/feedback';
import { Panes } from '../../ui/layout';
import { GridRuns } from './GridRuns';
import { MarkLegend, RunMark } from './outcomes';

interface Selection {
  task?: string;
  setup?: string;
}

function GridButton({ task, setup, label, children }: Selection & { label?: string; children: ReactNode }): ReactNode {
  const chosen = { task: useParam('task'), setup: useParam('setup') };
  return (
    <button
      type="button"
      className="grid-choice"
      aria-label={label}
      aria-pressed={chosen.task === task && chosen.setup === setup}
      onClick={() => setParams({ task, setup })}
    >
      {children}
    </button>
  );
}

export function TaskGrid({ report }: { report: Report }): ReactNode {
  const task = useParam('task');
  const setup = useParam('setup');
  const all = useMemo(() => filterGridRuns(report, () => true), [report]);
  const chosen = useMemo(
    () => all.filter((run) => (task ?? run.task.id) === run.task.id && (setup ?? run.setup) === run.setup),
    [all, task, setup],
  );
  const cells = ({ id, title, cells: runs }: GridRow): ReactNode[] => [
    <GridButton key="" task={id}>
      {title}
    </GridButton>,
    ...report.setups.map(({ name }, column) => (
      <GridButton key={name} task={id} setup={name} label={`${name} on ${title}`}>
        {runs[column]?.length ? runs[column].map((run) => <RunMark key={run.round} run={run} />) : '–'}
      </GridButton>
    )),
  ];
  const header = [
    'Task',
    ...report.setups.map(({ name }) => (
      <GridButton key={name} setup={name}>
        {name}
      </GridButton>
    )),
  ];
  const grid = (
    <div className="task-grid fill">
      <MarkLegend runs={all} />
      <DataTable
        label="Tasks by setup"
        words={header.length}
        initialRows={100}
        rows={report.grid}
        {...{ header, cells }}
      />
    </div>
  );
  const title = [setup, report.grid.find(({ id }) => id === task)?.title].filter(Boolean).join(' on ');
  const detail =
    title && chosen.length > 0 ? (
      <GridRuns key={title} title={title} suite={report.suite} runs={chosen} />
    ) : (
      <Empty icon={MousePointerClick} title={title ? 'No run here' : 'Pick a cell, a task or a setup'}>
        {title ? 'Pick another cell, task or setup.' : 'Its runs appear here, each with the items that it missed.'}
      </Empty>
    );
  return (
    <Panes
      name="grid"
      panes={[
        { label: 'Grid', share: 62, minWidth: 360, content: grid },
        { label: 'Runs', share: 38, minWidth: 320, content: detail },
      ]}
    />
  );
}
