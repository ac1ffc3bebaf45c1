// What a study found: its best configuration, each option's effect, and the interactions.
import { FlaskConical, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  contrastTone,
  effectsChart,
  interactionsChart,
  relativeSize,
} from '../../../src-main/features/studies/shared/charts';
import { METHOD_NAMES } from '../../../src-main/features/studies/shared/configurations';
import type {
  Contrast,
  OptionEffects,
  Study,
  StudyFigure,
  StudyReport,
} from '../../../src-main/features/studies/shared/study';
import {
  cellFigure,
  describeEffect,
  describeNoise,
  describeNumber,
  describeOptionsOn,
  describeTies,
  describeWithinMargin,
} from '../../../src-main/features/studies/shared/tables';
import { useStepCommands } from '../../state/commands';
import { setParams, useParam } from '../../state/route';
import { Button } from '../../ui/Button';
import { ChartView } from '../../ui/ChartView';
import { DataTable } from '../../ui/DataTable';
import { Badge, Empty } from '../../ui/feedback';
import { ScrollPage, Section } from '../../ui/layout';
import { EditCommandButton } from './EditCommand';
import { OptionMask, StudyChange, StudyValue } from './parts';
import type { Measuring } from './useMeasuring';

function Card(props: {
  title: string;
  study: Study;
  mask: string;
  figure?: StudyFigure;
  children?: ReactNode;
}): ReactNode {
  const { title, study, mask, figure, children } = props;
  return (
    <section className="study-card card" aria-label={title} data-basis={figure?.basis}>
      <h2 className="faint">{title}</h2>
      <div className="row">
        <OptionMask study={study} mask={mask} />
        {figure && <StudyValue figure={figure} />}
        <span className="grow" />
        {children}
      </div>
      <p className="faint truncate">{describeOptionsOn(study, mask)}</p>
    </section>
  );
}

function Cards({ report, measuring }: { report: StudyReport; measuring: Measuring }): ReactNode {
  const { study, best, next, cells, method, leftOutMae } = report;
  const nextCell = cells.find(({ mask }) => mask === next);
  return (
    <div className="study-cards">
      {best.measured && (
        <Card
          title="Best measured"
          study={study}
          mask={best.measured.mask}
          figure={{ ...best.measured, basis: 'measured' }}
        >
          <span className="faint">{describeTies(report)}</span>
        </Card>
      )}
      {best.predicted && (
        <Card
          title="Predicted to be better"
          study={study}
          mask={best.predicted.mask}
          figure={{ ...best.predicted, basis: 'predicted' }}
        >
          {leftOutMae !== null && (
            <span className="faint" title={`How far ${METHOD_NAMES[method]} misses a measurement that it is not shown`}>
              mean miss {describeNumber(Number(leftOutMae.toPrecision(2)))}
            </span>
          )}
        </Card>
      )}
      {nextCell && (
        <Card title="Next worth running" study={study} mask={nextCell.mask} figure={cellFigure(nextCell)}>
          {measuring.possible && (
            <Button icon={Play} keys="m" busy={measuring.busy} onClick={() => measuring.measure(nextCell.mask)}>
              Measure
            </Button>
          )}
        </Card>
      )}
    </div>
  );
}

function Bar({ study, contrast, among }: { study: Study; contrast: Contrast; among: Contrast[] }): ReactNode {
  const width = `${50 * relativeSize(contrast, among)}%`;
  return (
    <span className="study-bar" data-tone={contrastTone(study, contrast)} data-basis={contrast.basis}>
      {contrast.value !== 0 && <i style={{ width, [contrast.value > 0 ? 'left' : 'right']: '50%' }} />}
    </span>
  );
}

const describeMargin = ({ margin }: Contrast): string =>
  margin === null ? '–' : `±${describeNumber(Number(margin.toPrecision(2)))}`;

function Verdict({ study, effect }: { study: Study; effect: OptionEffects }): ReactNode {
  const tone = effect.reversal ? 'warn' : contrastTone(study, effect.mean);
  return <Badge tone={tone}>{describeEffect(study, effect)}</Badge>;
}

function Backgrounds({ report: { study, effects } }: { report: StudyReport }): ReactNode {
  const chosen = useParam('option');
  const index = Math.max(
    0,
    effects.findIndex(({ option }) => option === chosen),
  );
  const select = (place: number): void => setParams({ option: (effects[place] ?? effects[index])?.option });
  useStepCommands('option', (by) => select(index + by));
  const backgrounds = effects[index]?.backgrounds ?? [];
  const all = effects.flatMap((effect) => effect.backgrounds);
  return (
    <div className="study-columns">
      <Section title="Options" hint="The mean effect over all backgrounds. Choose one, or press J and K.">
        <DataTable
          label="Options"
          header={['Option', 'Finding', 'Mean', 'Margin']}
          words={2}
          rows={[...effects.entries()]}
          cells={([place, effect]) => [
            <button
              key="name"
              type="button"
              className="study-choice"
              aria-pressed={place === index}
              onClick={() => select(place)}
            >
              <strong>{effect.option}</strong> {study.options[place]?.name}
            </button>,
            <Verdict key="verdict" study={study} effect={effect} />,
            <StudyChange key="mean" study={study} contrast={effect.mean} />,
            describeMargin(effect.mean),
          ]}
        />
      </Section>
      <Section
        title={`${study.options[index]?.name}, in every background`}
        hint="What turning it on does while the filled options are on. A prediction’s margin includes its error."
      >
        <DataTable
          key={index}
          label="Backgrounds"
          header={['Background', 'Size', 'Effect', 'Margin', 'Basis']}
          words={2}
          initialRows={16}
          rows={backgrounds.toSorted((a, b) => b.value - a.value)}
          cells={(contrast) => [
            <OptionMask key="mask" study={study} mask={contrast.mask} changing={index} />,
            <Bar key="bar" study={study} contrast={contrast} among={all} />,
            <StudyChange key="change" study={study} contrast={contrast} />,
            describeMargin(contrast),
            <span key="basis" className="faint">
              {contrast.withinNoise ? `${contrast.basis}, ${describeWithinMargin(contrast)}` : contrast.basis}
            </span>,
          ]}
        />
      </Section>
    </div>
  );
}

const LEGEND = {
  measured: 'Measured',
  predicted: 'Predicted (≈)',
  good: 'Better',
  bad: 'Worse',
  neutral: 'None, or within its margin',
  mean: 'Mean',
};

interface StudyFindingsProps {
  report: StudyReport;
  measuring: Measuring;
  start: ReactNode;
}

export function StudyFindings({ report, measuring, start }: StudyFindingsProps): ReactNode {
  const failed = report.cells.find(({ error }) => error !== undefined);
  if (report.effects.length === 0 && failed && !report.running) {
    return (
      <ScrollPage className="study-page">
        <Section
          title={`Why ${failed.mask} gave no value`}
          hint="Effects appear once two configurations have values."
          tools={
            <>
              <EditCommandButton report={report} />
              {start}
            </>
          }
        >
          <pre className="output" tabIndex={0}>
            {failed.error}
          </pre>
        </Section>
      </ScrollPage>
    );
  }
  if (report.effects.length === 0) {
    return (
      <Empty
        icon={FlaskConical}
        title={report.running ? 'Measuring…' : 'Too little is measured yet'}
        actions={!report.running && start}
      >
        Effects appear once two configurations have values.{' '}
        {measuring.possible ? 'Measure the whole grid, or let Cutpoint spend a budget.' : 'Add rows to the file.'}
      </Empty>
    );
  }
  return (
    <ScrollPage className="study-page">
      <Cards report={report} measuring={measuring} />
      <div className="study-columns" data-wide-first>
        <Section title="Effects" hint={`A dot for each background. ${describeNoise(report)}`}>
          <ChartView chart={effectsChart(report)} />
          <p className="study-legend faint">
            {Object.entries(LEGEND).map(([key, words]) => (
              <span key={key} className="row">
                <i data-key={key} /> {words}
              </span>
            ))}
          </p>
        </Section>
        <Section title="Pair interactions" hint="How much more two options do together than apart.">
          <ChartView chart={interactionsChart(report)} />
        </Section>
      </div>
      <Backgrounds report={report} />
    </ScrollPage>
  );
}
