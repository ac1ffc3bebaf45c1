// The list of cases behind each number of an audit, as the screen, the terminal and the export all show it.
import { type AuditReport, DROP_REASONS, type DropReason, type Measure, type Rate, type RateCase } from './audit';
import { groupFindings } from './findings';
import {
  AXIS_WORDS,
  describeBasis,
  describeMeasure,
  describeMeasureInterval,
  describeRateCount,
  RATE_WORDS,
} from './measures';
import { type AuditNode, type Correction, describeCorrection } from './nodes';
import { RESULT_MARKS, resultMarks } from './shapes';

export interface IndexedReport extends AuditReport {
  byId: Map<string, AuditNode>;
}

export interface AuditListEntry {
  /** It opens this node's quote, or else this step. */
  node?: string;
  step?: number;
  text: string;
  note?: string;
  /** Whether the opportunity was taken, or a figure in place of that. */
  mark?: boolean | string;
  correction?: Correction;
}

export interface AuditListPart {
  title: string;
  figure: string;
  note?: string;
  entries: AuditListEntry[];
}

export interface AuditList {
  /** Its name in a URL. */
  name: string;
  title: string;
  figure?: string;
  about?: string;
  parts: AuditListPart[];
}

export const indexReport = (report: AuditReport): IndexedReport => ({
  ...report,
  byId: new Map(report.nodes.map((node) => [node.id, node])),
});

export const describeEntryLink = ({ node, step }: AuditListEntry): string | undefined =>
  node ?? (step === undefined ? step : `step ${step}`);

const toPart = (title: string, entries: AuditListEntry[]): AuditListPart => ({
  title,
  figure: String(entries.length),
  entries,
});

const nodeEntry = ({ id, step, text, quote, kind }: AuditNode): AuditListEntry => ({
  node: id,
  step,
  text: text ?? quote.text,
  note: kind,
});

function caseEntries({ byId }: IndexedReport, cases: RateCase[]): AuditListEntry[] {
  return cases.flatMap(({ node: id, taken, share, note }) => {
    const node = byId.get(id);
    return node ? { ...nodeEntry(node), note, mark: share?.toFixed(2) ?? taken } : [];
  });
}

function ratePart(report: IndexedReport, title: string, rate: Rate, remark?: string): AuditListPart {
  const note = [rate.interval && `95%: ${describeMeasureInterval(rate.interval)}`, remark].filter(Boolean).join(' · ');
  return { title, figure: describeRateCount(rate), note, entries: caseEntries(report, rate.cases) };
}

export function measureList(report: IndexedReport, measure: Measure): AuditList {
  const { name, value, interval, reason, rates, cases } = measure;
  const { label, question } = AXIS_WORDS[name];
  const parts = rates.map((rate) =>
    ratePart(report, RATE_WORDS[rate.name], rate, rate.counted ? undefined : 'too few to count'),
  );
  if (rates.length === 0 && value !== null) {
    parts.push({ title: 'Counted from', figure: describeBasis(measure), entries: caseEntries(report, cases) });
  }
  const about = [question, interval && `95%: ${describeMeasureInterval(interval)}.`, reason].filter(Boolean).join(' ');
  return { name, title: label, figure: describeMeasure(value), about, parts };
}

/** One list for each finding. With `only`, each keeps just the row of that key. */
export function findingLists(report: IndexedReport, only?: string): AuditList[] {
  return groupFindings(report.findings).map(({ title, rows }, index) => ({
    name: `finding-${index + 1}`,
    title,
    about: rows.length === 0 ? 'No value: this needs the run’s logged results.' : undefined,
    parts: rows.flatMap(({ key, label, count, remark }) =>
      key === (only ?? key) ? ratePart(report, label, count, remark) : [],
    ),
  }));
}

function droppedList({ dropped: { counts, examples } }: IndexedReport): AuditList {
  const parts = Object.entries(DROP_REASONS).map(([reason, title]): AuditListPart => {
    const total = counts[reason as DropReason];
    const own = examples.filter((drop) => drop.reason === reason);
    const entries = own.map(({ step, what, text }) => ({ step, text: text ?? what, note: text && what }));
    return { title, figure: String(total), note: own.length < total ? `the first ${own.length}` : undefined, entries };
  });
  const about = 'What the judge said that did not hold. None of it is counted.';
  return { name: 'dropped', title: 'Dropped', about, parts };
}

function resultsList({ byId }: IndexedReport, results: NonNullable<AuditReport['results']>): AuditList {
  const marks = resultMarks(results.rows);
  const entries = results.rows.map(({ step, value, valid, launch, baseline, real }, index) => {
    const aside = launch === null ? 'no launch' : byId.get(launch)?.purpose !== 'research' && 'not research';
    const note = baseline ? 'the baseline' : RESULT_MARKS[marks[index] ?? 'plain'];
    const text = `${value ?? 'no value'}${valid || marks[index] === 'invalid' ? '' : ' (invalid)'}`;
    const fullNote = aside ? `${note} · ${aside}, so in no finding` : note;
    return { node: launch ?? undefined, step, mark: real, text, note: fullNote };
  });
  const margin = results.margin === undefined ? '' : `, by more than ${results.margin} within a setting`;
  const about = `From ${results.source}; ${results.better} is better${margin}.`;
  return { name: 'results', title: 'Logged results', about, parts: [toPart('Results', entries)] };
}

/** Each idea with its acts and stances. A check that names no idea has those of its launches. */
export function ideaParts({ nodes, byId }: IndexedReport): AuditListPart[] {
  const ideas = nodes.filter(({ kind }) => kind === 'idea');
  const own = new Map<string | undefined, AuditListEntry[]>(ideas.map(({ id }) => [id, []]));
  for (const node of nodes) {
    const named = node.idea ? [node.idea] : node.reads?.map((launch) => byId.get(launch)?.idea);
    for (const idea of new Set(named)) own.get(idea)?.push(nodeEntry(node));
  }
  return ideas.map(({ id, text }) => ({ ...toPart(id, own.get(id) ?? []), note: text }));
}

function correctionsList({ corrections, byId }: IndexedReport): AuditList {
  const entries = corrections.map((correction) => ({
    node: byId.get(correction.node)?.id,
    text: describeCorrection(correction),
    note: correction.reason,
    correction,
  }));
  return { name: 'corrections', title: 'Corrections', parts: [toPart('Made by a person', entries)] };
}

/** The lists beside those of the measures and findings: logged results, drops and corrections. */
export const detailLists = (report: IndexedReport): AuditList[] => [
  ...(report.results ? [resultsList(report, report.results)] : []),
  droppedList(report),
  correctionsList(report),
];

/** `name` is that of a measure, of a finding's row or of a detail list, or `nodes`, or `idea:` and an idea's id. */
export function findAuditList(report: IndexedReport, name: string): AuditList {
  const { scores, habits, nodes } = report;
  const measure = [...scores, ...habits].find((known) => known.name === name);
  if (measure) return measureList(report, measure);
  const found =
    findingLists(report, name).find(({ parts }) => parts.length > 0) ??
    detailLists(report).find((list) => list.name === name);
  if (found) return name === 'corrections' ? { ...found, about: 'Choose any node, and then Correct.' } : found;
  const idea = ideaParts(report).find(({ title }) => name === `idea:${title}`);
  if (idea) return { name, title: idea.title, about: idea.note, parts: [toPart('Acts and stances', idea.entries)] };
  if (name === 'nodes') {
    const entries = nodes.filter(({ kind }) => kind !== 'idea').map(nodeEntry);
    return { name, title: 'Acts and stances', parts: [toPart('In the log’s order', entries)] };
  }
  const ideas = nodes.filter(({ kind }) => kind === 'idea').map((node) => ({ ...nodeEntry(node), note: node.purpose }));
  const about = 'Any petal, habit or count opens its own list here.';
  return { name: 'ideas', title: 'Ideas', about, parts: [toPart('In the log’s order', ideas)] };
}
