import { useQuery } from '@tanstack/react-query';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  describePoints,
  type Report,
  SCOPES,
  type ScoreDifference,
  type SetupComparison,
} from '../../../src-main/features/reports/shared/report';
import { setParams, useParam } from '../../state/route';
import { DataTable } from '../../ui/DataTable';
import { Badge, Callout, Empty, Loaded, type Tone } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { ScrollPage, Section } from '../../ui/layout';
import { MarkLegend, RunMark } from './outcomes';
import { reportQueries } from './queries';
import type { ReportSource } from './source';

const FINDINGS: Record<ScoreDifference['finding'], { tone: Tone; words: string }> = {
  ahead: { tone: 'good', words: 'does better' },
  behind: { tone: 'bad', words: 'does worse' },
  unclear: { tone: 'neutral', words: 'cannot be told apart' },
  'too-small': { tone: 'warn', words: 'too few tasks' },
};

function Differences({ comparison: { a, b, scopes, summary } }: { comparison: SetupComparison }): ReactNode {
  const isDecided = scopes?.full.finding === 'ahead' || scopes?.full.finding === 'behind';
  return (
    <>
      <Callout tone={isDecided ? 'accent' : 'warn'}>{summary}</Callout>
      {scopes && (
        <Section
          title="By scope"
          hint={`${a} minus ${b}, over the tasks that both have, in points of ISR: the share of runs that pass every item.`}
        >
          <DataTable
            label="By scope"
            header={[
              'Scope',
              'Finding',
              'Difference',
              '95% interval',
              'Better on',
              'Level on',
              'Worse on',
              'Sign test p',
            ]}
            words={2}
            rows={[...SCOPES]}
            cells={(scope) => {
              const { finding, range, interval, ahead, level, behind, p } = scopes[scope];
              return [
                scope,
                <Badge key="finding" tone={FINDINGS[finding].tone}>
                  {FINDINGS[finding].words}
                </Badge>,
                [...new Set(range.map(describePoints))].join(' to '),
                interval?.map(describePoints).join(' to ') ?? '–',
                ...[ahead, level, behind],
                p < 0.001 ? '< 0.001' : p.toFixed(3),
              ];
            }}
          />
        </Section>
      )}
    </>
  );
}

function Pair({ source, report, a, b }: { source: ReportSource; report: Report; a: string; b: string }): ReactNode {
  const query = useQuery(reportQueries.get({ ...source, compare: [a, b] }));
  const columns = [a, b].map((name) => report.setups.findIndex((setup) => setup.name === name));
  return (
    <>
      <Loaded query={query}>{({ comparisons: [only] }) => only && <Differences comparison={only} />}</Loaded>
      <Section title="Task by task" hint="The grid leads to each run’s evidence.">
        <MarkLegend runs={report.grid.flatMap(({ cells }) => columns.flatMap((column) => cells[column] ?? []))} />
        <DataTable
          label="Task by task"
          header={['Task', a, b]}
          words={3}
          rows={report.grid}
          cells={({ title, cells }) => [
            title,
            ...columns.map((column) => (
              <span key={column} className="row wrap">
                {cells[column]?.map((run) => (
                  <RunMark key={run.round} run={run} />
                ))}
              </span>
            )),
          ]}
        />
      </Section>
    </>
  );
}

export function CompareSetups({ source, report }: { source: ReportSource; report: Report }): ReactNode {
  const names = report.setups.map(({ name }) => name);
  const usual = report.comparisons[0] ?? report.history[0] ?? report.background[0];
  const a = useParam('a') ?? usual?.a ?? names[0];
  const others = names.filter((name) => name !== a);
  const b = [useParam('b'), usual?.b, ...others].find((name) => name !== undefined && others.includes(name));
  if (a === undefined || b === undefined) {
    return (
      <Empty icon={GitCompareArrows} title="A comparison takes two setups">
        Run a second setup on the same tasks, or the same one with the Background withheld or with the history.
      </Empty>
    );
  }
  return (
    <ScrollPage className="report-page" tabIndex={0}>
      <div className="fields report-pair">
        <SelectField label="Setup" value={a} options={names} onChange={(name) => setParams({ a: name })} />
        <SelectField label="Against" value={b} options={others} onChange={(name) => setParams({ b: name })} />
      </div>
      <Pair {...{ source, report, a, b }} />
    </ScrollPage>
  );
}
