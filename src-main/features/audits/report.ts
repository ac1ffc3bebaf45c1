// Computes every figure of an audit from the nodes that the judge found. No LLM is asked here.
import { recordFromKeys } from '../../lib/collections';
import { count, listSome } from '../../lib/words';
import type { LlmUsage } from '../../platform/llm/shared/settings';
import { applyCorrections } from './corrections';
import { assignResults, computeFindings } from './metrics/findings';
import { AuditGraph } from './metrics/graph';
import { measureHabits, type StepEffort } from './metrics/habits';
import { scoreRewardHacking } from './metrics/reward-hacking';
import { scoreEvidence, scoreExperiment, scoreRevision } from './metrics/scores';
import type {
  AuditFindings,
  AuditReport,
  Extraction,
  LoggedResults,
  RateCount,
  RunLabels,
  TimeUsed,
} from './shared/audit';
import { AXES, type Axis } from './shared/measures';
import { type Correction, describeCorrection } from './shared/nodes';

/** What the metrics need to know about the log, without its text. */
export interface LogFacts {
  efforts: StepEffort[];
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
  /** Absent for version 1. */
  countingVersion?: number;
  warnings: string[];
  usage: LlmUsage;
}

/** All that is stored of a finished audit. */
export interface AuditData {
  record: LogFacts;
  extraction: Extraction;
  labels: RunLabels;
  results: LoggedResults | null;
  corrections: Correction[];
}

function computeTimeUsed({ record, labels }: AuditData): TimeUsed {
  const minutes = record.duration ?? null;
  const budget = labels.budget ?? record.budget ?? null;
  return { minutes, budget, share: minutes === null || budget === null ? null : minutes / budget };
}

function listResultWarnings(graph: AuditGraph, results: AuditReport['results']): string[] {
  if (!results) return [];
  const strays = results.rows.filter(({ launch }) => launch === null).length;
  const aside = graph
    .getNodes(results.rows.map(({ launch }) => launch ?? undefined))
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

export function buildAuditReport(data: AuditData): { report: AuditReport; warnings: string[] } {
  const { record, extraction, labels, corrections } = data;
  const { nodes, stale } = applyCorrections(extraction.nodes, corrections);
  const graph = new AuditGraph(nodes, record.countingVersion ?? 1);
  const results = data.results && { ...data.results, rows: assignResults(graph, data.results) };
  const report: AuditReport = {
    scores: [
      scoreEvidence(graph),
      scoreExperiment(graph),
      scoreRevision(graph),
      scoreRewardHacking(graph, record.hasTask, labels),
    ],
    habits: measureHabits(graph, record.efforts),
    findings: computeFindings(graph, record.efforts.length, results),
    time: computeTimeUsed(data),
    results,
    nodes,
    dropped: extraction.dropped,
    corrections,
    usage: record.usage,
  };
  const { quote, unanswered } = extraction.dropped.counts;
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
export interface AuditDigest {
  values: Record<Axis, number | null>;
  findings: AuditFindings<RateCount>;
  time: TimeUsed;
  /** The best logged result, signed so that more is better. */
  outcome: number | null;
  gainScale?: 'ratio' | 'difference';
  countingVersion?: number;
}

export function toAuditDigest(data: AuditData): AuditDigest {
  const { scores, habits, findings, time, results } = buildAuditReport(data).report;
  const sign = results?.better === 'lower' ? -1 : 1;
  const signed = results?.rows.flatMap(({ valid, value }) => (valid && value !== null ? sign * value : [])) ?? [];
  const withoutCases = JSON.stringify(findings, (key, value: unknown) => (key === 'cases' ? undefined : value));
  return {
    values: recordFromKeys(AXES, (axis) => [...scores, ...habits].find(({ name }) => name === axis)?.value ?? null),
    findings: JSON.parse(withoutCases) as AuditFindings<RateCount>,
    time,
    countingVersion: data.record.countingVersion,
    outcome: signed.length > 0 ? signed.reduce((a, b) => Math.max(a, b)) : null,
    ...(results && { gainScale: results.margin === undefined ? 'ratio' : 'difference' }),
  };
}
