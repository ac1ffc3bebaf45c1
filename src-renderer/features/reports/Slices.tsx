import type { ReactNode } from 'react';
import { describeRange, type SetupScores, type Slice } from '../../../src-main/model/report';
import { DIMENSIONS, SOURCES } from '../../../src-main/model/rubric';
import { STAGES } from '../../../src-main/model/task';
import { count } from '../../../src-main/model/words';
import { Figures } from '../../ui/DataTable';

const NAMES = { stage: STAGES, dimension: DIMENSIONS, source: SOURCES };
type By = keyof typeof NAMES;

export const isSlicing = (name: string): name is By => Object.hasOwn(NAMES, name);

/** A row for each setup and a column for each slice, so that setups can be compared by eye. */
export function Slices({ setups, by }: { setups: SetupScores[]; by: By }): ReactNode {
  const sliceOf = (setup: SetupScores, name: string): Slice<string> | undefined =>
    setup[`${by}s`].find((slice) => slice.name === name);
  const names = NAMES[by].filter((name) => setups.some((setup) => sliceOf(setup, name)));
  const cell = (slice: Slice<string> | undefined): ReactNode =>
    slice ? (
      <>
        ISR {describeRange(slice.isr)}
        <p className="faint">
          CSR {describeRange(slice.csr)} · {count(slice.tasks, 'task')}
        </p>
      </>
    ) : (
      '–'
    );
  return (
    <Figures
      label={`By ${by}`}
      header={['Setup', ...names]}
      rows={setups}
      cells={(setup) => [setup.name, ...names.map((name) => cell(sliceOf(setup, name)))]}
    />
  );
}
