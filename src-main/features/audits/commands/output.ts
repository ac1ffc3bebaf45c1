// Audits as lines of a terminal.
import type { CommandOutput } from '../../../cli/command';
import { table } from '../../../cli/terminal';
import { count, oneLine } from '../../../lib/words';
import {
  type Audit,
  type AuditFindings,
  describeAuditJudge,
  DROP_REASONS,
  type DropReason,
  type Measure,
  type RateCount,
} from '../shared/audit';
import {
  type AuditGroup,
  describePooledFindings,
  describeSplitShare,
  type ModelCard,
  type VarianceSplit,
} from '../shared/comparison';
import { describeTimeUsed, groupFindings } from '../shared/findings';
import {
  type AuditListEntry,
  describeEntryLink,
  detailLists,
  findingLists,
  type IndexedReport,
  indexReport,
  measureList,
} from '../shared/lists';
import {
  AXES,
  AXIS_WORDS,
  describeBasis,
  describeMeasure,
  describeMeasureInterval,
  describePercent,
  describeRateCount,
  type Habit,
  HABIT_ENDS,
  SCORES,
} from '../shared/measures';
import { type AuditNode, describeCorrection, describeFieldValue, nodeFields } from '../shared/nodes';

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const section = (title: string, rows: (string | number)[][]): string[] => ['', title, ...indented(table(rows))];

function measureRow(measure: Measure): string[] {
  const { name, value, interval, reason = '' } = measure;
  const ends = HABIT_ENDS[name as Habit] as string[] | undefined;
  const figures = [describeMeasure(value), describeMeasureInterval(interval), describeBasis(measure)];
  return [AXIS_WORDS[name].label, ...figures, ...(ends ? [ends.join(' … ')] : []), reason];
}

function findingRows(findings: AuditFindings<RateCount>): string[][] {
  return groupFindings(findings).flatMap(({ title, rows }) =>
    rows.length === 0
      ? [[title, 'no value', 'needs logged results']]
      : rows.map(({ label, count: counted, remark = '' }) => [label, describeRateCount(counted), remark]),
  );
}

function entryRow(entry: AuditListEntry): string[] {
  const { mark = '', text, note = '' } = entry;
  const yesOrNo = mark ? 'yes' : 'no';
  return [typeof mark === 'string' ? mark : yesOrNo, describeEntryLink(entry) ?? '', oneLine(text, 60), note];
}

/** The entries behind one audit's measures and findings. */
function auditEntryLines(report: IndexedReport): string[] {
  const measures = [...report.scores, ...report.habits].map((measure) => measureList(report, measure));
  return [...measures, ...findingLists(report), ...detailLists(report)].flatMap((list) =>
    list.parts.flatMap(({ title, figure, note, entries }) =>
      entries.length > 0
        ? section(`${list.title}. ${title}: ${figure}${note ? ` (${note})` : ''}`, entries.map(entryRow))
        : [],
    ),
  );
}

export function auditOutput(audit: Audit, all = false): CommandOutput {
  const { id, title, steps, state, error = '', report, warnings } = audit;
  const head = [`${id}  ${title}`, `${audit.model}, ${count(steps, 'step')}. ${describeAuditJudge(audit)}.`];
  if (!report) return { json: audit, lines: [...head, `It is ${state}, and so has no figures yet. ${error}`] };
  const dropped = Object.entries(report.dropped.counts).flatMap(([reason, n]) =>
    n > 0 ? `${n} × ${DROP_REASONS[reason as DropReason]}` : [],
  );
  const corrections = report.corrections.map((made) => [made.id, describeCorrection(made), made.reason]);
  const lines = [
    ...head,
    ...section('Scores', report.scores.map(measureRow)),
    ...section('Habits, of which neither end is better', report.habits.map(measureRow)),
    ...section('Claims against results', findingRows(report.findings)),
    `  Time used: ${describeTimeUsed(report.time)}`,
    ...(corrections.length > 0 ? section('Corrected by a person', corrections) : []),
    '',
    `Kept ${count(report.nodes.length, 'node')}. Dropped: ${dropped.join('; ') || 'nothing'}.`,
    ...(all ? auditEntryLines(indexReport(report)) : []),
  ];
  return { json: audit, lines, warnings };
}

export function auditNodeLines(nodes: AuditNode[]): string[] {
  const rows = nodes.map((node) => {
    const given = nodeFields(node).filter((field) => node[field] !== undefined);
    const fields = given.map((field) => `${field}=${describeFieldValue(node[field])}`).join(' ');
    return [node.id, node.kind, node.step, oneLine(node.text ?? node.quote.text, 60), fields];
  });
  return table(rows);
}

export function varianceSplitLines({ habits, median }: VarianceSplit): string[] {
  const rows = habits.map((habit) => [
    habit.name,
    habit.runs,
    describeSplitShare(habit.modelShare, habit.modelChance),
    describeSplitShare(habit.taskShare, habit.taskChance),
    describePercent(habit.restShare, 2),
    habit.reason ?? '',
  ]);
  const middle =
    habits.length > 1
      ? [['median', '', describePercent(median.modelShare, 2), describePercent(median.taskShare, 2)]]
      : [];
  return table([['habit', 'runs', 'model', 'task', 'rest'], ...rows, ...middle]);
}

function cardLines({ model, audits, tasks, values, type }: ModelCard): string[] {
  const rows = AXES.map((axis) => {
    const { value, interval, runs } = values[axis];
    return [AXIS_WORDS[axis].label, describeMeasure(value), describeMeasureInterval(interval), count(runs, 'run')];
  });
  return [
    ...section(`${model}: ${count(audits.length, 'run')} on ${count(tasks, 'task')}`, rows),
    type
      ? `  Works like ${type.scientist}, who ${type.manner}. ${type.because}`
      : '  Too few habits have a value to give it a type.',
  ];
}

export function auditGroupLines(group: AuditGroup): string[] {
  const { suite, cards, rankings, split, findings } = group;
  const ranks =
    rankings &&
    SCORES.map((score) => [
      AXIS_WORDS[score].label,
      ...rankings[score].map(({ model, rank }) => (rank === null ? `${model} (no value)` : `${rank}. ${model}`)),
    ]);
  return [
    `${suite ? `Suite ${suite.name}` : 'Sessions outside any suite'}. ${describeAuditJudge(group)}.`,
    ...cards.flatMap(cardLines),
    ...(ranks ? section('Ranking', ranks) : []),
    ...['', 'Model or task', ...indented(varianceSplitLines(split))],
    ...section('Claims against results, summed', findingRows(findings)),
    ...indented(describePooledFindings(findings)),
    '',
  ];
}
