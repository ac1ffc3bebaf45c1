// The variance split: how much of each habit the model explains, and how much the task.
import { useQuery } from '@tanstack/react-query';
import { Table } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  describeSplitShare,
  type HabitSplit,
  type VarianceSplit,
} from '../../../src-main/features/audits/shared/comparison';
import { AXIS_WORDS, describePercent, HABITS } from '../../../src-main/features/audits/shared/measures';
import { count } from '../../../src-main/lib/words';
import { setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { DataTable } from '../../ui/DataTable';
import { PathDialog, Warnings } from '../../ui/dialogs';
import { Empty, Loaded } from '../../ui/feedback';
import { Section } from '../../ui/layout';
import { auditQueries } from './queries';

function Shares({ habit: { modelShare, taskShare, restShare } }: { habit: HabitSplit }): ReactNode {
  if (restShare === null) return null;
  return (
    <span className="audit-shares" aria-hidden>
      {[modelShare, taskShare, restShare].map((share, place) => (
        <i key={place} style={{ flexGrow: Math.max(0, share ?? 0) }} />
      ))}
    </span>
  );
}

const withLegendKey = (part: string): ReactNode => (
  <span className="audit-key" data-part={part}>
    {part}
  </span>
);

interface SplitTableProps {
  split: VarianceSplit;
  onOpen?: (habit: string) => void;
}

export function SplitTable({ split: { habits, median }, onOpen }: SplitTableProps): ReactNode {
  const cells = (habit: HabitSplit): ReactNode[] => {
    const known = HABITS.find((name) => name === habit.name);
    const label = known ? AXIS_WORDS[known].label : habit.name;
    return [
      onOpen ? (
        <button type="button" className="link" onClick={() => onOpen(habit.name)}>
          {label}
        </button>
      ) : (
        label
      ),
      <>
        <Shares habit={habit} />
        {habit.reason && <p className="audit-reason faint">{habit.reason}</p>}
      </>,
      habit.runs,
      describeSplitShare(habit.modelShare, habit.modelChance),
      describeSplitShare(habit.taskShare, habit.taskChance),
      describePercent(habit.restShare, 2),
    ];
  };
  const medians = `Median: model ${describePercent(median.modelShare)}, task ${describePercent(median.taskShare)}.`;
  return (
    <Section
      title="Model or task"
      hint={`The share of each habit’s variance that each explains beyond the other. ${medians}`}
    >
      <DataTable
        label="Split"
        header={['Habit', '', 'Runs', ...['Model', 'Task', 'Rest'].map(withLegendKey)]}
        words={2}
        rows={habits}
        cells={cells}
      />
    </Section>
  );
}

/** The variance split of an external table. No event announces a change to the file, so each visit reads it again. */
export function RunTableSplit(): ReactNode {
  const runs = useParam('runs');
  const query = useQuery({ ...auditQueries.compare({ runs: runs ?? '' }), enabled: runs !== undefined, gcTime: 0 });
  const [choosing, setChoosing] = useState(false);
  const about = 'A table with the columns run, model, task and one for each habit.';
  const choose = (
    <Button icon={Table} onClick={() => setChoosing(true)}>
      Choose a table…
    </Button>
  );
  return (
    <>
      {runs === undefined ? (
        <Empty icon={Table} title="Is a habit the model’s, or the task’s?" actions={choose}>
          {about}
        </Empty>
      ) : (
        <div className="scroll padded stack loose">
          <div className="row">
            <code className="truncate">{runs}</code>
            <span className="faint grow">{query.data && count(query.data.runs, 'run')}</span>
            {choose}
          </div>
          <Warnings warnings={query.data?.warnings ?? []} />
          <Loaded query={query}>{(split) => <SplitTable split={split} />}</Loaded>
        </div>
      )}
      {choosing && (
        <PathDialog
          title="Split a table of runs"
          description={about}
          field={{ label: 'Table', kind: 'file' }}
          verb="Split"
          work={(path) => Promise.resolve(path === runs ? void query.refetch() : setParams({ runs: path }))}
          onClose={() => setChoosing(false)}
        />
      )}
    </>
  );
}
