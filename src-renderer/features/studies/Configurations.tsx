import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Measurement, StudyCell, StudyReport } from '../../../src-main/features/studies/shared/study';
import {
  cellFigure,
  describeNumber,
  describeOptionsOn,
  improvement,
  rulesTable,
} from '../../../src-main/features/studies/shared/tables';
import { links, setParams, useParam } from '../../state/route';
import { Button, SegmentedControl } from '../../ui/Button';
import { DataTable } from '../../ui/DataTable';
import { Badge } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { EditCommandButton } from './EditCommand';
import { OptionMask, StudyValue, TableSection } from './parts';
import type { Measuring } from './useMeasuring';

const SHOWN_REPEATS = 5;
const ORDERS = { best: 'Best first', mask: 'By mask' };
const ORIGINS = {
  cache: { label: 'cached', hint: 'An earlier run of the very same thing was reused.' },
  recording: { label: 'recorded', hint: 'A real run, made beforehand, that comes with the sample.' },
};

function Runs({ runs, error }: { runs: Measurement[]; error?: string }): ReactNode {
  const values = runs.flatMap(({ value }) => (value === undefined ? [] : describeNumber(value)));
  const more = values.length - SHOWN_REPEATS;
  return (
    <>
      <span className="row faint">
        {values.slice(0, SHOWN_REPEATS).join(', ')}
        {more > 0 && ` and ${more} more`}
        {[...new Set(runs.flatMap(({ origin }) => origin ?? []))].map((origin) => (
          <Badge key={origin} hint={ORIGINS[origin].hint}>
            {ORIGINS[origin].label}
          </Badge>
        ))}
      </span>
      {error && (
        <details>
          <summary className="problem">A run gave no value</summary>
          <pre className="output">{error}</pre>
        </details>
      )}
    </>
  );
}

function Source({ report }: { report: StudyReport }): ReactNode {
  const { source, options } = report.study;
  return (
    <Section title="Source" tools={<EditCommandButton report={report} />}>
      {source.kind === 'surface' && <p className="mono verbatim">{source.file}</p>}
      {source.kind === 'suite' && (
        <p>
          The {source.metric.toUpperCase()} of {source.setup.name}, in{' '}
          <a href={links.suite(source.suite)}>the study’s suite</a>, which has every rollout.
        </p>
      )}
      {source.kind === 'command' && (
        <>
          <p>
            This command, on version {source.version} of <a href={links.task(source.task)}>its task</a>.
          </p>
          <pre className="output" tabIndex={0}>
            {source.command}
          </pre>
        </>
      )}
      {source.kind !== 'surface' && (
        <DataTable
          label="What the options change"
          header={['Option', 'When it is on']}
          words={2}
          rows={options}
          cells={({ id, name, flag, prompt, background }) => [
            `${id} ${name}`,
            <pre key="parts">
              {[flag, prompt, background && 'The Background is shown.'].filter(Boolean).join('\n') ||
                `CUTPOINT_OPTION_${id}=1`}
            </pre>,
          ]}
        />
      )}
    </Section>
  );
}

export function Configurations({ report, measuring }: { report: StudyReport; measuring: Measuring }): ReactNode {
  const { study, cells, measurements, next } = report;
  const order = useParam('order') === 'mask' ? 'mask' : 'best';
  const rank = (cell: StudyCell): number => {
    const figure = cellFigure(cell);
    return figure ? improvement(study, figure) : -Number.MAX_VALUE;
  };
  const tools = (
    <SegmentedControl label="Order" value={order} options={ORDERS} onChange={(value) => setParams({ order: value })} />
  );
  return (
    <ScrollPage className="study-page">
      <Section title="Configurations" hint="Each has a measurement or a prediction, never both." tools={tools}>
        <DataTable
          label="Configurations"
          header={['Mask', 'On', 'Runs', 'Measured', 'Predicted']}
          words={3}
          initialRows={64}
          rows={order === 'mask' ? cells : cells.toSorted((a, b) => rank(b) - rank(a))}
          cells={({ mask, measured, predicted, repeats, error }) => [
            <OptionMask key="mask" study={study} mask={mask} />,
            describeOptionsOn(study, mask),
            <div key="runs" className="row wrap">
              <Runs runs={measurements.filter((run) => run.mask === mask)} error={error} />
              {measuring.possible && repeats < study.repeats && (
                <Button
                  variant="quiet"
                  icon={Play}
                  aria-label={`Measure ${mask}`}
                  disabled={measuring.busy}
                  onClick={() => measuring.measure(mask)}
                >
                  Measure
                </Button>
              )}
              {mask === next && <Badge tone="accent">next</Badge>}
            </div>,
            measured !== null && <StudyValue key="measured" figure={{ value: measured, basis: 'measured' }} />,
            predicted !== null && <StudyValue key="predicted" figure={{ value: predicted, basis: 'predicted' }} />,
          ]}
        />
      </Section>
      <TableSection table={rulesTable(report)} words={3} />
      <Source report={report} />
    </ScrollPage>
  );
}
