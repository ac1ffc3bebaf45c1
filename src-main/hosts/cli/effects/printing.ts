import type { StudyReport } from '../../../model/study';
import * as tables from '../../../model/study/tables';
import { oneLine } from '../../../model/words';
import type { Answer } from '../perform';
import { tableLines } from '../table-lines';

const LISTED_ROWS = 16;

export function studyAnswer(report: StudyReport, all = false): Answer {
  const { study, groups, episodes, plan, running, measured, cells } = report;
  const sections = [
    tables.effectsTable(report),
    ...(all ? [tables.backgroundsTable(report)] : []),
    tables.interactionsTable(report),
    ...(report.measurements.length > 0 ? [tables.cellsTable(report)] : []),
    tables.rulesTable(report),
    tables.groupsTable(groups),
    tables.episodesTable(episodes),
  ];
  const failure = cells.find(({ error }) => error !== undefined);
  const canRun = study.source.kind !== 'surface' && measured < cells.length;
  return {
    json: report,
    lines: [
      `${study.name} (${study.id}): ${tables.describeGoal(study)}. ${tables.describeProgress(report)}.`,
      ...tables.findingsOf(report),
      ...sections.flatMap((section) => tableLines(section, all ? Infinity : LISTED_ROWS)),
    ],
    warnings: [...report.warnings, ...(failure ? [`${failure.mask}: ${oneLine(failure.error ?? '', 1000)}`] : [])],
    notes: running
      ? ['It is being run.']
      : plan
        ? [`A run was stopped. \`cutpoint effects resume ${study.id}\` goes on with it.`]
        : canRun
          ? [`\`cutpoint effects run ${study.id}\` measures the rest, or with --budget a part of it.`]
          : [],
  };
}
