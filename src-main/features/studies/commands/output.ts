// A study as lines of a terminal.
import type { CommandOutput } from '../../../cli/command';
import { oneLine } from '../../../lib/words';
import { reportTableLines } from '../../reports/commands/output';
import type { StudyReport } from '../shared/study';
import * as tables from '../shared/tables';

const MAX_LISTED_ROWS = 16;

function nextStepNotes({ study, plan, running, measured, cells }: StudyReport): string[] {
  if (running) return ['It is being run.'];
  if (plan) return [`A run was stopped. \`cutpoint effects resume ${study.id}\` goes on with it.`];
  if (study.source.kind === 'surface' || measured >= cells.length) return [];
  return [`\`cutpoint effects run ${study.id}\` measures the rest, or with --budget a part of it.`];
}

export function studyOutput(report: StudyReport, all = false): CommandOutput {
  const { study, groups, episodes, cells } = report;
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
  return {
    json: report,
    lines: [
      `${study.name} (${study.id}): ${tables.describeGoal(study)}. ${tables.describeProgress(report)}.`,
      ...tables.describeFindings(report),
      ...sections.flatMap((section) => reportTableLines(section, all ? Infinity : MAX_LISTED_ROWS)),
    ],
    warnings: [...report.warnings, ...(failure ? [`${failure.mask}: ${oneLine(failure.error ?? '', 1000)}`] : [])],
    notes: nextStepNotes(report),
  };
}
