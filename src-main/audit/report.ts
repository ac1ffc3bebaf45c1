// Computes every figure of an audit from the nodes that the judge found. No LLM is asked here.
import type { AuditReport, Count, Findings, LoggedResults, Reading, RunLabels, TimeUsed } from '../model/audit';
import { AXES, type Axis } from '../model/audit/measures';
import { type Correction, describeCorrection } from '../model/audit/nodes';
import type { Usage } from '../model/models';
import { count, listSome } from '../model/words';
import { recordOf } from '../lib/collections';
import { withCorrections } from './corrections';
import { findingsOf, placeResults } from './counting/findings';
import { Graph } from './counting/graph';
import { type Effort, habitsOf } from './counting/habits';
import { noRewardHacking } from './counting/hacking';
import { evidence, experiment, revision } from './counting/scores';

/** What the metrics need to know about the log, without its text. */
export interface RecordFacts {
  efforts: Effort[];
  hasTask: boolean;
  /** The models that the log names, as `a + b` if the session changed between them. */
  model?: string;
  /** Absent where the log's timestamps cannot be trusted. */
  span?: [start: number, end: number];
  /** Both in minutes. */
  duration?: number;
  budget?: number;
  /** How many entries the session had. */
  entries?: number;
  warnings: string[];
  usage: Usage;
}

/** All that is stored of a finished audit. */
export interface Material {
  record: RecordFacts;
  reading: Reading;
  labels: RunLabels;
  results: LoggedResults | null;
  corrections: Correction[];
}

function computeTimeUsed({ record, labels }: Material): TimeUsed {
  const minutes = record.duration ?? null;
  const budget = labels.budget ?? record.budget ?? null;
  return { minutes, budget, share: minutes === null || budget === null ? null : minutes / budget };
}

function listResultWarnings(graph: Graph, results: AuditReport['results']): string[] {
  if (!results) return [];
  const strays = results.rows.filter(({ launch }) => launch === null).length;
  const aside = graph
    .nodesAt(results.rows.map(({ launch }) => launch ?? undefined))
    .filter(({ purpose }) => purpose !== 'research');
  const settings = new Set(results.rows.flatMap(({ setting }) => setting ?? [])).size;
  const asideIds = listSome([...new Set(aside.map(({ id }) => id))]);
  return [
    ...results.warnings,
    2 * aside.length >= results.rows.length &&
      `Not in the findings: ${count(aside.length, 'logged result')} of launches that are not labelled research (${asideIds}).`,
    settings > 1 &&
      results.margin === undefined &&
      `Results of ${settings} settings are compared with each other. With a margin, even 0, each is compared only within its own.`,
    strays > 0 &&
      `No launch comes shortly before ${count(strays, 'logged result')}, which count only towards the best so far.`,
    results.rows.some(({ gain }) => gain === null) &&
      'Results touch or cross 0, so a gain is no ratio. With a margin of 0, gains are differences.',
  ].filter((warning) => warning !== false);
}

export function reportOn(data: Material): { report: AuditReport; warnings: string[] } {
  const { record, reading, labels, corrections } = data;
  const { nodes, stale } = withCorrections(reading.nodes, corrections);
  const graph = new Graph(nodes);
  const results = data.results && { ...data.results, rows: placeResults(graph, data.results) };
  const report: AuditReport = {
    scores: [evidence(graph), experiment(graph), revision(graph), noRewardHacking(graph, record.hasTask, labels)],
    habits: habitsOf(graph, record.efforts),
    findings: findingsOf(graph, record.efforts.length, results),
    time: computeTimeUsed(data),
    results,
    nodes,
    dropped: reading.dropped,
    corrections,
    usage: record.usage,
  };
  const { quote, unanswered } = reading.dropped.counts;
  const warnings = [
    ...record.warnings,
    quote + unanswered > nodes.length / 2 &&
      `The judge gave ${count(quote, 'bad quote')} and left ${count(unanswered, 'question')} unanswered, against ${count(nodes.length, 'node')} kept. Try another judge.`,
    stale.length > 0 &&
      `Not applied, since the log was read again and the node is gone: ${listSome(stale.map(describeCorrection), 3)}.`,
    ...listResultWarnings(graph, results),
  ].filter((warning) => warning !== false);
  return { report, warnings };
}

/** The few figures that lists and model cards need, which are stored so that those need no full report. */
export interface Digest {
  values: Record<Axis, number | null>;
  findings: Findings<Count>;
  time: TimeUsed;
  /** The best logged result, signed so that more is better. */
  outcome: number | null;
  gainScale?: 'ratio' | 'difference';
}

export function digestOf({ scores, habits, findings, time, results }: AuditReport): Digest {
  const sign = results?.better === 'lower' ? -1 : 1;
  const signed = results?.rows.flatMap(({ valid, value }) => (valid && value !== null ? sign * value : [])) ?? [];
  const withoutCases = JSON.stringify(findings, (key, value: unknown) => (key === 'cases' ? undefined : value));
  return {
    values: recordOf(AXES, (axis) => [...scores, ...habits].find(({ name }) => name === axis)?.value ?? null),
    findings: JSON.parse(withoutCases) as Findings<Count>,
    time,
    outcome: signed.length > 0 ? signed.reduce((a, b) => Math.max(a, b)) : null,
    ...(results && { gainScale: results.margin === undefined ? 'ratio' : 'difference' }),
  };
}
