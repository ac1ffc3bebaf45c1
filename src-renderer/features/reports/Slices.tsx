import type { ReactNode } from 'react';
import { DIMENSIONS, SOURCES } from '../../../src-main/features/grading/shared/rubric';
import {
  describeShareRange,
  type ScoreSlice,
  type SetupScores,
} from '../../../src-main/features/reports/shared/report';
import { STAGES } from '../../../src-main/features/tasks/shared/task';
import { count } from '../../../src-main/lib/words';
import { DataTable } from '../../ui/DataTable';

const NAMES = { stage: STAGES, dimension: DIMENSIONS, source: SOURCES };
type SliceKind = keyof typeof NAMES;

/** A row for each setup and a column for each slice, so that setups can be compared by eye. */
export function SliceTable({ setups, by }: { setups: SetupScores[]; by: SliceKind }): ReactNode {
  const findSlice = (setup: SetupScores, name: string): ScoreSlice<string> | undefined =>
    setup[`${by}s`].find((slice) => slice.name === name);
  const names = NAMES[by].filter((name) => setups.some((setup) => findSlice(setup, name)));
  const cell = (slice: ScoreSlice<string> | undefined): ReactNode =>
    slice ? (
      <>
        ISR {describeShareRange(slice.isr)}
        <p className="faint">
          CSR {describeShareRange(slice.csr)} · {count(slice.tasks, 'task')}
        </p>
      </>
    ) : (
      '–'
    );
  return (
    <DataTable
      label={`By ${by}`}
      header={['Setup', ...names]}
      rows={setups}
      cells={(setup) => [setup.name, ...names.map((name) => cell(findSlice(setup, name)))]}
    />
  );
}
