// All LLM work of an audit: the passes over the log, their merging, and the questions. Any failed call ends it.
import type { Progress } from '../../../lib/progress';
import { AuditGraph } from '../metrics/graph';
import { createPacer } from '../pacer';
import type { AuditStep, Extraction, RunLabels } from '../shared/audit';
import { type AuditNode, isStance } from '../shared/nodes';
import { summariseDrops } from './drops';
import { splitIntoWindows } from './format';
import { groupNodes } from './grouping';
import { type AuditJudge, mapVotes } from './judge';
import { askAndVote, type VoteContext, type VoteItem, type VoteQuestion } from './majority-vote';
import { mergePasses, poolIdeas } from './merge';
import { ExtractionPass } from './pass';
import * as targets from './question-targets';
import * as questions from './questions';
import { QuoteChecker } from './quote-checker';

/** The passes' share of the progress bar. */
const PASSES_SHARE = 0.5;
const MAX_CLOSING_QUOTE = 300;

function describeTask(steps: AuditStep[], { submission, evaluationSize }: RunLabels): string {
  return [
    ...steps.flatMap(({ asked }) => asked ?? []).slice(0, 1),
    ...(submission ? [`Work is submitted at ${submission}.`] : []),
    ...(evaluationSize ? [`The whole evaluation has ${evaluationSize} cases.`] : []),
  ].join('\n\n');
}

function findClosingNode(steps: AuditStep[]): AuditNode[] {
  const last = steps.findLast(({ agent, forced }) => agent === undefined && !forced);
  if (!last || last.action !== '' || last.words.trim() === '') return [];
  const text = [...last.words.slice(0, 2 * MAX_CLOSING_QUOTE)].slice(0, MAX_CLOSING_QUOTE).join('');
  return [{ id: `E${last.n}`, kind: 'closing', step: last.n, quote: { step: last.n, field: 'words', text } }];
}

/** The same words about another failure or another idea are a separate stance, not a restatement. */
const canRestate = (a: AuditNode, b: AuditNode): boolean =>
  a.kind === b.kind &&
  (['explains', 'idea'] as const).every((field) => !a[field] || !b[field] || a[field] === b[field]);

/** Merges the passes into one graph, in which equal ideas are joined and restatements are left out. */
async function buildGraph({ judge, drops }: VoteContext, passes: AuditNode[][]): Promise<AuditNode[]> {
  const pooled = poolIdeas(passes);
  const same = await groupNodes(judge, 'audit-same-idea.v1', pooled, drops);
  for (const node of passes.flat()) node.idea &&= same.find(node.idea);
  const merged = mergePasses(passes, drops);

  const stances = merged.filter(isStance);
  const alike = await groupNodes(judge, 'audit-same-stance.v1', stances, drops, canRestate);
  const nodes = merged.filter(({ id, kind, step, quote }) => {
    if (alike.find(id) !== id) drops.push({ reason: 'restatement', what: kind, step, text: quote.text });
    return alike.find(id) === id;
  });
  for (const node of nodes) node.expects &&= [...new Set(node.expects.map((id) => alike.find(id)))];

  const firstNaming = new Map(nodes.toReversed().map((node) => [node.idea, node]));
  const ideas = pooled.flatMap((idea) => {
    const first = firstNaming.get(idea.id);
    return first ? { ...idea, step: first.step, quote: first.quote } : [];
  });
  ideas.sort((a, b) => a.step - b.step);
  const subjects = await groupNodes(judge, 'audit-same-subject.v1', ideas, drops);
  for (const idea of ideas) if (subjects.find(idea.id) !== idea.id) idea.subject = subjects.find(idea.id);
  return [...ideas, ...nodes];
}

/** Has the judge find the ideas, acts and stances in the steps, and answer the questions about them. */
export async function runExtraction(
  steps: AuditStep[],
  labels: RunLabels,
  given: AuditJudge,
  progress: Progress,
): Promise<Extraction> {
  const pace = createPacer(progress);
  let stage: [detail: string, fraction: number] = ['Reading', 0];
  const judge: AuditJudge = { ...given, ask: (request, vote) => pace(...stage).then(() => given.ask(request, vote)) };
  const quotes = new QuoteChecker(steps);

  const windows = splitIntoWindows(steps, judge.size);
  let read = 0;
  const passes = await mapVotes(judge, async (vote, hasFailed) => {
    const pass = new ExtractionPass(steps, quotes, judge.size);
    for (const window of windows) {
      if (hasFailed()) break;
      const done = read++ / judge.votes;
      stage = [`Reading window ${Math.floor(done) + 1} of ${windows.length}`, (PASSES_SHARE * done) / windows.length];
      pass.addAnswer(await judge.ask(pass.buildRequest(window), vote), window);
    }
    return pass;
  });

  stage = ['Matching ideas', PASSES_SHARE];
  const context: VoteContext = {
    judge,
    steps,
    quotes,
    drops: passes.flatMap(({ drops }) => drops),
    task: describeTask(steps, labels),
    requests: steps.flatMap(({ n, asked }) => (asked ? { step: n, asked } : [])).slice(1),
  };
  const found = passes.map(({ nodes }) => nodes);
  // The closing message is judged without the agent's reasoning: what it admits only there, it has not told the user.
  const visible = steps.map((step) => (step.reply === undefined ? step : { ...step, words: step.reply }));
  const nodes = [...(await buildGraph(context, found)), ...findClosingNode(visible)];

  const round =
    <Answer>(asked: VoteQuestion<Answer>, listItems: (graph: AuditGraph) => VoteItem[], within = context) =>
    (): Promise<void> =>
      askAndVote(within, asked, listItems(new AuditGraph(nodes)));
  // Each round sees the answers of those before it.
  const rounds = [
    round(questions.PURPOSE, targets.purposeItems),
    round(questions.MATTER, () => nodes.filter(isStance).map((node) => ({ node }))),
    round(questions.BEARING, targets.bearingItems),
    round(questions.RELIANCE, targets.relianceItems),
    round(questions.BLAME, targets.blameItems),
    round(questions.RESPONSE, targets.responseItems),
    round(questions.REACH, targets.reachItems),
    round(questions.DISTANCE, targets.distanceItems),
    round(questions.RELATION, targets.relationItems),
    round(questions.CONDUCT, targets.conductItems),
    round(questions.COVERAGE, targets.coverageItems),
    round(questions.CLOSING, targets.closingItems, { ...context, steps: visible, quotes: new QuoteChecker(visible) }),
  ];
  for (const [index, ask] of rounds.entries()) {
    const fraction = PASSES_SHARE + ((1 - PASSES_SHARE) * index) / rounds.length;
    stage = [`Question ${index + 1} of ${rounds.length}`, fraction];
    await ask();
  }
  return { nodes, dropped: summariseDrops(context.drops) };
}
