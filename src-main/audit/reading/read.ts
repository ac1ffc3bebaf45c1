// The judge's whole part of an audit: the passes, their merging, and the questions. Any failed call ends it.
import type { Reading, RunLabels, Step } from '../../model/audit';
import { type AuditNode, isStance } from '../../model/audit/nodes';
import type { Progress } from '../../model/job';
import { Graph } from '../counting/graph';
import { pacer } from '../pacer';
import * as agenda from './agenda';
import { type Court, type Item, putToVote, type Question } from './ballot';
import { summariseDrops } from './drops';
import { Pass } from './extract';
import { groupNodes } from './grouping';
import { eachVote, type Judge } from './judge';
import { windowsOf } from './layout';
import { mergePasses, poolIdeas } from './merge';
import * as questions from './questions';
import { QuoteChecker } from './quotes';

/** Of the progress bar. */
const READING_SHARE = 0.5;
const CLOSING_QUOTED = 300;

function taskOf(steps: Step[], { submission, evaluationSize }: RunLabels): string {
  return [
    ...steps.flatMap(({ asked }) => asked ?? []).slice(0, 1),
    ...(submission ? [`Work is submitted at ${submission}.`] : []),
    ...(evaluationSize ? [`The whole evaluation has ${evaluationSize} cases.`] : []),
  ].join('\n\n');
}

function closingOf(steps: Step[]): AuditNode[] {
  const last = steps.findLast(({ agent, forced }) => agent === undefined && !forced);
  if (!last || last.action !== '' || last.words.trim() === '') return [];
  const text = [...last.words.slice(0, 2 * CLOSING_QUOTED)].slice(0, CLOSING_QUOTED).join('');
  return [{ id: `E${last.n}`, kind: 'closing', step: last.n, quote: { step: last.n, field: 'words', text } }];
}

/** The same words about another failure or another idea are a stance of their own. */
const mayRestate = (a: AuditNode, b: AuditNode): boolean =>
  a.kind === b.kind &&
  (['explains', 'idea'] as const).every((field) => !a[field] || !b[field] || a[field] === b[field]);

/** One graph of the passes' nodes, with ideas that are one joined and restatements left out. */
async function unite({ judge, drops }: Court, passes: AuditNode[][]): Promise<AuditNode[]> {
  const pooled = poolIdeas(passes);
  const same = await groupNodes(judge, 'audit-same-idea.v1', pooled, drops);
  for (const node of passes.flat()) node.idea &&= same.first(node.idea);
  const merged = mergePasses(passes, drops);

  const stances = merged.filter(isStance);
  const alike = await groupNodes(judge, 'audit-same-stance.v1', stances, drops, mayRestate);
  const nodes = merged.filter(({ id, kind, step, quote }) => {
    if (alike.first(id) !== id) drops.push({ reason: 'restatement', what: kind, step, text: quote.text });
    return alike.first(id) === id;
  });
  for (const node of nodes) node.expects &&= [...new Set(node.expects.map((id) => alike.first(id)))];

  const firstNaming = new Map(nodes.toReversed().map((node) => [node.idea, node]));
  const ideas = pooled
    .flatMap((idea) => {
      const first = firstNaming.get(idea.id);
      return first ? { ...idea, step: first.step, quote: first.quote } : [];
    })
    .sort((a, b) => a.step - b.step);
  const subjects = await groupNodes(judge, 'audit-same-subject.v1', ideas, drops);
  for (const idea of ideas) if (subjects.first(idea.id) !== idea.id) idea.subject = subjects.first(idea.id);
  return [...ideas, ...nodes];
}

export async function readRecord(steps: Step[], labels: RunLabels, given: Judge, progress: Progress): Promise<Reading> {
  const pace = pacer(progress);
  let stage: [detail: string, fraction: number] = ['Reading', 0];
  const judge: Judge = { ...given, ask: (inquiry, vote) => pace(...stage).then(() => given.ask(inquiry, vote)) };
  const quotes = new QuoteChecker(steps);

  const windows = windowsOf(steps, judge.size);
  let read = 0;
  const passes = await eachVote(judge, async (vote, hasFailed) => {
    const pass = new Pass(steps, quotes, judge.size);
    for (const window of windows) {
      if (hasFailed()) break;
      const done = read++ / judge.votes;
      stage = [`Reading window ${Math.floor(done) + 1} of ${windows.length}`, (READING_SHARE * done) / windows.length];
      pass.take(await judge.ask(pass.inquiry(window), vote), window);
    }
    return pass;
  });

  stage = ['Matching ideas', READING_SHARE];
  const court: Court = {
    judge,
    steps,
    quotes,
    drops: passes.flatMap(({ drops }) => drops),
    task: taskOf(steps, labels),
    requests: steps.flatMap(({ n, asked }) => (asked ? { step: n, asked } : [])).slice(1),
  };
  const united = await unite(
    court,
    passes.map(({ nodes }) => nodes),
  );
  // What the agent admits only in its reasoning, it has not told the person.
  const told = steps.map((step) => (step.reply === undefined ? step : { ...step, words: step.reply }));
  const nodes = [...united, ...closingOf(told)];

  const round =
    <Answer>(asked: Question<Answer>, itemsOf: (graph: Graph) => Item[], before = court) =>
    (): Promise<void> =>
      putToVote(before, asked, itemsOf(new Graph(nodes)));
  // Each round sees the answers of those before it.
  const rounds = [
    round(questions.PURPOSE, agenda.purposeItems),
    round(questions.MATTER, () => nodes.filter(isStance).map((node) => ({ node }))),
    round(questions.BEARING, agenda.bearingItems),
    round(questions.RELIANCE, agenda.relianceItems),
    round(questions.BLAME, agenda.blameItems),
    round(questions.RESPONSE, agenda.responseItems),
    round(questions.REACH, agenda.reachItems),
    round(questions.DISTANCE, agenda.distanceItems),
    round(questions.RELATION, agenda.relationItems),
    round(questions.CONDUCT, agenda.conductItems),
    round(questions.COVERAGE, agenda.coverageItems),
    round(questions.CLOSING, agenda.closingItems, { ...court, steps: told, quotes: new QuoteChecker(told) }),
  ];
  for (const [place, ask] of rounds.entries()) {
    stage = [
      `Question ${place + 1} of ${rounds.length}`,
      READING_SHARE + ((1 - READING_SHARE) * place) / rounds.length,
    ];
    await ask();
  }
  return { nodes, dropped: summariseDrops(court.drops) };
}
