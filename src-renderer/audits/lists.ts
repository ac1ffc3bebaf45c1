// The list behind each number.
import { type Case, DROP_REASONS, type DropReason, type Measure, type Rate } from '../../src-main/model/audit';
import { findingGroups } from '../../src-main/model/audit/findings';
import {
  AXIS_WORDS,
  describeCount,
  describeMeasure,
  describeSpan,
  RATE_WORDS,
} from '../../src-main/model/audit/measures';
import { type AuditNode, describeCorrection, type Correction } from '../../src-main/model/audit/nodes';
import { RESULT_MARKS, resultMarks } from '../../src-main/model/audit/shapes';
import type { Report } from './selection';

export interface Entry {
  /** It opens this node's quote, or else this step. One with neither, and no correction, is a heading. */
  node?: string;
  step?: number;
  text: string;
  note?: string;
  /** Whether the opportunity was taken, or a figure in place of that. */
  mark?: boolean | string;
  isHeading?: true;
  correction?: Correction;
}

export interface List {
  title: string;
  figure?: string;
  about?: string;
  entries: Entry[];
}

const nodeEntry = ({ id, step, text, quote, kind }: AuditNode): Entry => ({
  node: id,
  step,
  text: text ?? quote.text,
  note: kind,
});

function caseEntries({ byId }: Report, cases: Case[]): Entry[] {
  return cases.flatMap(({ node: id, taken, share, note }) => {
    const node = byId.get(id);
    return node ? { ...nodeEntry(node), note, mark: share?.toFixed(2) ?? taken } : [];
  });
}

function rateEntries(report: Report, text: string, rate: Rate, remark?: string): Entry[] {
  const note = [rate.interval && `95%: ${describeSpan(rate.interval)}`, remark].filter(Boolean).join(' · ');
  return [{ isHeading: true, text, mark: describeCount(rate), note }, ...caseEntries(report, rate.cases)];
}

function measureList(report: Report, { name, value, interval, reason, rates, cases }: Measure): List {
  const { label, question } = AXIS_WORDS[name];
  return {
    title: label,
    figure: describeMeasure(value),
    about: [question, interval && `95%: ${describeSpan(interval)}.`, reason].filter(Boolean).join(' '),
    entries: [
      ...rates.flatMap((rate) =>
        rateEntries(report, RATE_WORDS[rate.name], rate, rate.counted ? undefined : 'too few to count'),
      ),
      ...caseEntries(report, cases),
    ],
  };
}

function droppedList({ dropped: { counts, examples } }: Report): List {
  const entries = Object.entries(DROP_REASONS).flatMap(([reason, text]): Entry[] => {
    const [total, own] = [counts[reason as DropReason], examples.filter((drop) => drop.reason === reason)];
    const note = own.length < total ? `the first ${own.length}` : undefined;
    const drops = own.map(({ step, what, text: given }) => ({ step, text: given ?? what, note: given && what }));
    return [{ isHeading: true, text, mark: String(total), note }, ...drops];
  });
  return { title: 'Dropped', about: 'What the judge said that did not hold. None of it is counted.', entries };
}

function resultsList({ results }: Report): List {
  const marks = resultMarks(results?.rows ?? []);
  const entries = results?.rows.map(({ step, value, launch, baseline, real }, place) => ({
    node: launch ?? undefined,
    step,
    mark: real,
    text: String(value ?? 'no value'),
    note: baseline ? 'the baseline' : RESULT_MARKS[marks[place] ?? 'plain'],
  }));
  return {
    title: 'Logged results',
    about: results ? `From ${results.source}; ${results.better} is better.` : undefined,
    entries: entries ?? [],
  };
}

function ideaList({ nodes, byId }: Report, idea: AuditNode): List {
  const isOwn = (node: AuditNode): boolean =>
    node.idea ? node.idea === idea.id : (node.reads?.some((launch) => byId.get(launch)?.idea === idea.id) ?? false);
  return { title: idea.id, about: idea.text, entries: nodes.filter(isOwn).map(nodeEntry) };
}

export function listOf(report: Report, name: string): List {
  const { scores, habits, findings, nodes, corrections, byId } = report;
  const measure = [...scores, ...habits].find((one) => one.name === name);
  if (measure) return measureList(report, measure);
  for (const { title, rows } of findingGroups(findings)) {
    const row = rows.find(({ key }) => key === name);
    if (row) return { title, entries: rateEntries(report, row.label, row.count, row.remark) };
  }
  const idea = name.startsWith('idea:') && byId.get(name.slice('idea:'.length));
  if (idea) return ideaList(report, idea);
  if (name === 'dropped') return droppedList(report);
  if (name === 'results') return resultsList(report);
  if (name === 'nodes')
    return { title: 'Acts and stances', entries: nodes.filter(({ kind }) => kind !== 'idea').map(nodeEntry) };
  if (name === 'corrections') {
    const entries = corrections.map((correction) => ({
      node: byId.get(correction.node)?.id,
      text: describeCorrection(correction),
      note: correction.reason,
      correction,
    }));
    return { title: 'Corrections', about: 'Choose any node, and then Correct.', entries };
  }
  const ideas = nodes.filter(({ kind }) => kind === 'idea').map((one) => ({ ...nodeEntry(one), note: one.purpose }));
  return { title: 'Ideas', about: 'Any petal, habit or count opens its own list here.', entries: ideas };
}
