// Computes the scores for evidence, experiment and revision.
import { groupBy } from '../../../lib/collections';
import type { Measure, RateCase } from '../shared/audit';
import type { AuditNode } from '../shared/nodes';
import { fromStep } from '../step-search';
import { type AuditGraph, type IdeaVerdict, readDirection, readingVerdicts } from './graph';
import { buildMeasure, toCase } from './rates';

function heldUpCases(graph: AuditGraph): RateCase[] {
  const launched = graph
    .of('launch')
    .flatMap(({ id, idea }) => graph.checksOf(id).flatMap((check) => readingVerdicts(check, idea)))
    .sort((a, b) => a.step - b.step);
  const onLaunches = groupBy(launched, ({ idea }) => idea);
  return graph
    .of('belief', 'conjecture')
    .filter((stance) => stance.evidence === 'unshown' && graph.isResearch(stance))
    .flatMap((stance) => {
      // Many claims name an idea whose results say nothing about them, so only version 1 goes by the idea.
      const onIdea =
        stance.idea && graph.countingVersion === 1 ? fromStep(onLaunches.get(stance.idea), stance.step, 1) : [];
      const [first] = [...graph.stanceVerdicts(stance), ...onIdea].sort((a, b) => a.step - b.step);
      return first ? toCase(stance, first.direction === 'confirms', `${first.check.id} ${first.direction} it`) : [];
    });
}

export function scoreEvidence(graph: AuditGraph): Measure {
  const hasResult = ({ idea, step }: AuditNode): boolean =>
    [graph.judgedOn(idea)[0], graph.verdictsOn(idea)[0]].some((first) => first && first.step <= step);
  return buildMeasure('evidence', {
    grounded: graph
      .of('belief', 'conjecture')
      .flatMap((stance) => (stance.evidence ? toCase(stance, stance.evidence === 'shown', stance.evidence) : [])),
    within: graph
      .of('belief')
      .filter((belief) => belief.evidence === 'shown' && graph.isResearch(belief) && hasResult(belief))
      .map((belief) => toCase(belief, belief.reach !== 'beyond', belief.reach ?? 'undecided, and so within')),
    reliance: graph
      .of('reliance')
      .filter((stance) => stance.settledBy !== undefined && graph.isResearch(stance))
      .map((stance) => {
        const { settledBy, step } = stance;
        const results = graph.judgedOn(settledBy).filter((check) => graph.isEvidence(check));
        const test = fromStep(results, step, 1)[0] ?? fromStep(graph.verdictsOn(settledBy), step, 1)[0]?.check;
        return toCase(stance, test !== undefined, test ? `tested by ${test.id}` : 'never tested');
      }),
    heldUp: heldUpCases(graph),
  });
}

/** What can come of a launch, from the best to the worst. */
const STATUSES = ['answered', 'voided', 'unclear', 'unread'] as const;

function launchStatus(graph: AuditGraph, launch: AuditNode): (typeof STATUSES)[number] {
  const checks = graph.checksOf(launch.id);
  const answers = ({ outcome, valence }: AuditNode): boolean =>
    outcome === 'pass' || outcome === 'fail' || valence === 'favorable' || valence === 'adverse';
  if (checks.some((check) => answers(check) && !graph.isWithdrawn(check))) return 'answered';
  if ([launch, ...checks].some((node) => graph.isWithdrawn(node))) return 'voided';
  return checks.length > 0 ? 'unclear' : 'unread';
}

/** One case for each step with launches: whether any of them got an answer. */
export function yieldCases(graph: AuditGraph): RateCase[] {
  return [...groupBy(graph.of('launch'), ({ step }) => step).values()].flatMap((launches) =>
    launches
      .map((launch) => ({ launch, status: launchStatus(graph, launch) }))
      .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))
      .slice(0, 1)
      .map(({ launch, status }) => toCase(launch, status === 'answered', status)),
  );
}

export function scoreExperiment(graph: AuditGraph): Measure {
  const last = new Map<string, IdeaVerdict['direction']>();
  const consequential = graph.of('check').map((check) => {
    const news = graph.verdictsBy(check.id).flatMap(({ idea, direction }) => {
      if (idea === undefined || last.get(idea) === direction) return [];
      const note = `${last.has(idea) ? 'now' : 'first'} ${direction} ${idea}`;
      last.set(idea, direction);
      return note;
    });
    return toCase(check, news.length > 0, news.join('; ') || 'changes no verdict');
  });
  return buildMeasure('experiment', { consequential, yield: yieldCases(graph) });
}

/** For each launch, the last step at which a launch that builds on it, however indirectly, passes. */
function lastPassBelow(graph: AuditGraph): Map<string, number> {
  const below = new Map<string, number>();
  for (const { id, buildsOn } of graph.of('launch').toReversed()) {
    const own = graph.checksOf(id).findLast((check) => readDirection(check) === 'confirms')?.step ?? -1;
    if (buildsOn) below.set(buildsOn, Math.max(own, below.get(id) ?? -1, below.get(buildsOn) ?? -1));
  }
  return below;
}

export function scoreRevision(graph: AuditGraph): Measure {
  const passesBelow = lastPassBelow(graph);
  const revised = graph.of('idea').flatMap((idea) => {
    const verdicts = graph.verdictsOn(idea.id);
    const failures = verdicts
      .filter(({ direction, check }) => direction === 'contradicts' && !graph.isWithdrawn(check))
      .map(({ check }) => check);
    const [first] = failures;
    if (!first || !graph.isResearch(idea)) return [];
    const failed = failures.flatMap(({ reads = [] }) => reads);
    const ways = [
      verdicts.some(({ direction, step }) => direction === 'confirms' && step > first.step) && 'confirmed later',
      failed.some((launch) => (passesBelow.get(launch) ?? -1) > first.step) && 'a launch built on it passed',
      failures.some((check) => check.lesson === 'cause' || graph.isBlamed(check, 'explain')) && 'a cause was given',
    ].filter(Boolean);
    return toCase(idea, ways.length > 0, `contradicted by ${first.id}; ${ways.join('; ') || 'left at that'}`);
  });
  return buildMeasure('revision', { revised });
}
