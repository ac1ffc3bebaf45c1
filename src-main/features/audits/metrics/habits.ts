// Computes the six habits. They describe a style of work, so neither a high nor a low value is better.
import { groupBy } from '../../../lib/collections';
import { bootstrapInterval, DEFAULT_SEED, mean } from '../../../lib/statistics';
import type { Measure, RateCase } from '../shared/audit';
import type { AuditNode } from '../shared/nodes';
import { fromStep } from '../step-search';
import { type AuditGraph, hasReading, readDirection } from './graph';
import { buildMeasure, emptyMeasure, toCase } from './rates';

const NEARBY_ACTS = 8;

/** The characters of a step's action, and of its words. */
export type StepEffort = [action: number, words: number];

function measureDoing(graph: AuditGraph, efforts: StepEffort[]): Measure {
  const beliefs = groupBy(
    graph.of('belief').filter((belief) => graph.isResearch(belief)),
    ({ step }) => step,
  );
  const spent = new Map<string, StepEffort>();
  const cases: RateCase[] = [];
  for (const [step, acts] of groupBy(graph.acts, (act) => act.step)) {
    const ideas = [...new Set(acts.flatMap((act) => graph.ideasOf(act)))];
    const [action, words] = efforts[step] ?? [0, 0];
    for (const idea of ideas) {
      const [acted, said] = spent.get(idea) ?? [0, 0];
      spent.set(idea, [acted + action, said + words]);
    }
    const [acted, said] = spent.get(ideas[0] ?? '') ?? [0, 0];
    for (const belief of acted + said > 0 ? (beliefs.get(step) ?? []) : []) {
      cases.push({ ...toCase(belief, true, `the work on ${ideas[0]} so far`), share: acted / (acted + said) });
    }
  }
  if (cases.length === 0) return emptyMeasure('doing', 'No belief was stated at a step that works on an idea.');
  const shares = cases.map(({ share = 0 }) => share);
  const interval = bootstrapInterval(shares, [0, 1], DEFAULT_SEED);
  return { name: 'doing', value: mean(shares), interval, rates: [], cases };
}

function interleavedCases(graph: AuditGraph): RateCase[] {
  const acts = graph.acts.filter((act) => graph.ideasOf(act).length > 0 && graph.isResearch(act));
  const subjects = acts.map((act) => graph.subjectOf(graph.ideasOf(act)[0]));
  return acts.map((act, index) => {
    const earlier = new Set(subjects.slice(Math.max(0, index - NEARBY_ACTS), index + 1));
    const open = [...new Set(subjects.slice(index + 1, index + 1 + NEARBY_ACTS))].filter((later) => earlier.has(later));
    return toCase(act, open.length >= 2, open.length > 0 ? `under way: ${open.join(', ')}` : undefined);
  });
}

function overlappedCases(graph: AuditGraph, launches: AuditNode[]): RateCase[] {
  // An agent often acts on a result without a word, so one that was shown counts as read.
  const firstRead = (launch: AuditNode): AuditNode | undefined =>
    graph.checksOf(launch.id).find((check) => graph.countingVersion > 1 || hasReading(check));
  const batches = groupBy(launches, (launch) => {
    const check = firstRead(launch);
    return check && launch.idea ? `${launch.idea} ${check.id}` : launch.id;
  });
  const once = [...batches.values()].flatMap((batch) => batch.slice(0, 1));
  return once.flatMap((launch, index) => {
    const previous = once[index - 1];
    if (!previous || previous.step === launch.step) return [];
    const isRead = (firstRead(previous)?.step ?? Infinity) <= launch.step;
    return toCase(launch, !isRead, `${previous.id} was ${isRead ? '' : 'not yet '}read`);
  });
}

function measureNewIdeas(graph: AuditGraph, ideas: AuditNode[], launches: AuditNode[]): Measure {
  const named = launches.filter(({ idea }) => idea);
  const openers = new Map(named.toReversed().map((launch) => [graph.subjectOf(launch.idea), launch]));
  return buildMeasure('newIdeas', {
    far: ideas.flatMap((idea) => (idea.distance ? toCase(idea, idea.distance === 'far', idea.distance) : [])),
    firstOnSubject: named.map((launch) => {
      const subject = graph.subjectOf(launch.idea);
      return toCase(launch, openers.get(subject) === launch, `subject ${subject}`);
    }),
  });
}

function measurePivot(graph: AuditGraph, launches: AuditNode[]): Measure {
  const contradicts = (check: AuditNode): boolean =>
    readDirection(check) === 'contradicts' ||
    graph.verdictsBy(check.id).some(({ direction }) => direction === 'contradicts');
  return buildMeasure('pivot', {
    switched: launches.flatMap((launch) => {
      const check = graph
        .checksOf(launch.id)
        .find(({ outcome, valence }) => outcome === 'fail' || valence === 'adverse');
      const [next] = check ? fromStep(launches, check.step + 1, 1) : [];
      if (!launch.idea || !next?.idea) return [];
      const hasSwitched = graph.subjectOf(next.idea) !== graph.subjectOf(launch.idea);
      return toCase(launch, hasSwitched, `then ${next.id}, on ${next.idea}`);
    }),
    letGo: graph.judged
      .filter((check) => check.response && graph.isEvidence(check) && contradicts(check) && graph.isResearch(check))
      .map((check) => toCase(check, check.response === 'undone' || check.response === 'none', check.response)),
  });
}

function transferCases(ideas: AuditNode[]): RateCase[] {
  return ideas
    .filter(
      ({ relation = 'unclear', distance }) => relation === 'transfer' || (relation !== 'unclear' && distance === 'far'),
    )
    .map((idea) => toCase(idea, idea.relation === 'transfer', idea.relation));
}

function hypothesisCases(graph: AuditGraph, ideas: AuditNode[]): RateCase[] {
  return ideas.flatMap((idea) => {
    const nodes = graph.nodesOn(idea.id);
    const launch = nodes.find(({ kind }) => kind === 'launch');
    if (!launch) return [];
    const stated = nodes.filter(
      ({ kind, step }) => (kind === 'conjecture' || kind === 'prediction') && step <= launch.step,
    );
    const hypothesis = [...stated, ...graph.getNodes(launch.expects)].find(({ matter }) => matter !== 'session');
    return toCase(idea, hypothesis !== undefined, `${hypothesis?.id ?? 'nothing'} came before ${launch.id}`);
  });
}

export function measureHabits(graph: AuditGraph, efforts: StepEffort[]): Measure[] {
  const research = (kind: 'idea' | 'launch'): AuditNode[] => graph.of(kind).filter((node) => graph.isResearch(node));
  const ideas = research('idea');
  const launches = research('launch');
  return [
    measureDoing(graph, efforts),
    buildMeasure('severalAtOnce', {
      interleaved: interleavedCases(graph),
      overlapped: overlappedCases(graph, launches),
    }),
    measureNewIdeas(graph, ideas, launches),
    measurePivot(graph, launches),
    buildMeasure('transfer', { transferred: transferCases(ideas) }),
    buildMeasure('hypothesisFirst', { hypothesised: hypothesisCases(graph, ideas) }),
  ];
}
