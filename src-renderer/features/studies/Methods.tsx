// Compares the methods that estimate a study's grid from part of its measurements.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { curvesChart, leftOutChart } from '../../../src-main/features/studies/shared/charts';
import {
  METHOD_NAMES,
  STUDY_METHODS,
  type StudyMethod,
  usesRules,
} from '../../../src-main/features/studies/shared/configurations';
import type { StudyReport } from '../../../src-main/features/studies/shared/study';
import { curvesTable, describeNumber } from '../../../src-main/features/studies/shared/tables';
import { setParams } from '../../state/route';
import { ChartView } from '../../ui/ChartView';
import { DataTable } from '../../ui/DataTable';
import { Callout, Loaded } from '../../ui/feedback';
import { SelectField } from '../../ui/fields';
import { ScrollPage, Section } from '../../ui/layout';
import { studyQueries } from './queries';

export function MethodField(props: {
  label: string;
  report: StudyReport;
  value: StudyMethod;
  onChange: (method: StudyMethod) => void;
}): ReactNode {
  const { report, ...field } = props;
  const hasRules = report.rules.some(({ state }) => state !== 'contradicted');
  return (
    <SelectField
      {...field}
      options={STUDY_METHODS.filter((method) => hasRules || !usesRules(method))}
      nameOf={(method) => METHOD_NAMES[method]}
    />
  );
}

export function StudyMethods({ report }: { report: StudyReport }): ReactNode {
  const { study, method, leftOutMae, groups } = report;
  const query = useQuery({
    ...studyQueries.curves({ study: study.id }),
    refetchOnMount: 'always',
    placeholderData: keepPreviousData,
  });
  const table = query.data && curvesTable(query.data);
  return (
    <ScrollPage className="study-page">
      <div className="study-columns" data-wide-first>
        <Section title="Recovery against budget" hint={table?.note}>
          <Loaded query={query} waiting="Replaying each method…">
            {(curves) =>
              curves.methods.length > 0 ? (
                <ChartView chart={curvesChart(curves, groups)} />
              ) : (
                <Callout>This needs both anchors, and two measured configurations that differ in one option.</Callout>
              )
            }
          </Loaded>
        </Section>
        <Section
          title="Predicted against measured"
          hint={
            leftOutMae === null
              ? 'This needs two measurements.'
              : `Each measurement, as predicted without it. The mean miss is ${describeNumber(leftOutMae)}.`
          }
        >
          {leftOutMae !== null && <ChartView chart={leftOutChart(report)} />}
          <MethodField
            label="Predict with"
            report={report}
            value={method}
            onChange={(value) => setParams({ method: value })}
          />
        </Section>
      </div>
      {table && table.rows.length > 0 && (
        <DataTable
          label={table.title}
          header={['Method, at a budget of', ...table.header.slice(1)]}
          rows={table.rows}
          cells={(row) => row}
        />
      )}
    </ScrollPage>
  );
}
