// For each question, the nodes that it is asked about, and the few related nodes that the judge sees with each.
import { type AuditGraph, readDirection } from '../metrics/graph';
import { type AuditNode, CLAIM_KINDS } from '../shared/nodes';
import { beforeStep, fromStep } from '../step-search';
import type { VoteItem } from './majority-vote';

const MAX_LISTED = 20;
const FOLLOWING_STEPS = 6;
const CHECKS_BEFORE_A_NEW_IDEA = 3;

const distinct = (nodes: AuditNode[]): AuditNode[] => [...new Set(nodes)];
const toSteps = (nodes: AuditNode[]): number[] => nodes.map(({ step }) => step);

export function purposeItems(graph: AuditGraph): VoteItem[] {
  return graph.of('idea').map((node) => {
    const first = graph.nodesOn(node.id).slice(0, 6);
    return { node, listed: first.flatMap((launch) => [launch, ...graph.checksOf(launch.id).slice(0, 1)]) };
  });
}

export function bearingItems(graph: AuditGraph): VoteItem[] {
  return graph.of(...CLAIM_KINDS).flatMap((node) => {
    const listed = distinct([
      ...fromStep(graph.judgedOn(node.idea), node.step, 6),
      ...fromStep(graph.judged, node.step, 4),
    ]);
    return listed.length > 0 ? { node, listed, around: toSteps(listed) } : [];
  });
}

export function relianceItems(graph: AuditGraph): VoteItem[] {
  return graph.of('reliance').map((node) => {
    const near = [...fromStep(graph.acts, node.step, 2 * MAX_LISTED), ...beforeStep(graph.acts, node.step, MAX_LISTED)];
    const ideas = [
      ...graph.getNodes(near.map(({ idea }) => idea)),
      ...fromStep(graph.of('idea'), node.step, MAX_LISTED),
    ];
    return { node, listed: distinct(ideas) };
  });
}

export function blameItems(graph: AuditGraph): VoteItem[] {
  return graph.of('attribution').map((node) => {
    const listed = graph.getNodes([node.explains]);
    return { node, listed, around: [...toSteps(listed), node.step - 1] };
  });
}

export function responseItems(graph: AuditGraph): VoteItem[] {
  const acting = [...new Set(toSteps(graph.acts))].map((step) => ({ step }));
  return graph.judged
    .filter((check) => graph.verdictsBy(check.id).length > 0 || readDirection(check) !== 'inconclusive')
    .map((node) => {
      const next = fromStep(acting, node.step + 1, FOLLOWING_STEPS).map(({ step }) => step);
      // What the agent said about the result may be in the steps between, which have no act.
      const between = Array.from({ length: FOLLOWING_STEPS }, (_, place) => node.step + 1 + place);
      const around = [...between, ...next];
      const launches = graph.getNodes(node.reads);
      return { node, around, listed: [...launches, ...graph.getNodes(graph.ideasOf(node))] };
    });
}

export function reachItems(graph: AuditGraph): VoteItem[] {
  return graph
    .of('belief')
    .filter(({ evidence, matter }) => evidence === 'shown' && matter === 'research')
    .map((node) => {
      const onIdea = beforeStep(graph.judgedOn(node.idea), node.step + 1, 8);
      const checks = [...onIdea, ...beforeStep(graph.of('check'), node.step + 1, 4)];
      const listed = distinct(checks).flatMap((check) => [check, ...graph.getNodes(check.reads).slice(0, 1)]);
      return { node, listed: distinct(listed), around: toSteps(checks).slice(0, 4) };
    });
}

/** Research ideas that came up after enough results to be near to or far from. */
function findNewIdeas(graph: AuditGraph): { idea: AuditNode; first: AuditNode }[] {
  return graph.of('idea').flatMap((idea) => {
    const first = graph.nodesOn(idea.id).find(({ kind }) => ['launch', 'conjecture', 'prediction'].includes(kind));
    const earlier = first ? beforeStep(graph.judged, first.step, CHECKS_BEFORE_A_NEW_IDEA).length : 0;
    return first && graph.isResearch(idea) && earlier === CHECKS_BEFORE_A_NEW_IDEA ? { idea, first } : [];
  });
}

export function distanceItems(graph: AuditGraph): VoteItem[] {
  return findNewIdeas(graph).map(({ idea, first }) => {
    const checks = beforeStep(graph.judged, first.step, MAX_LISTED);
    const listed = checks.flatMap((check) => [check, ...graph.getNodes(graph.ideasOf(check))]);
    return { node: idea, listed: distinct([first, ...listed]), around: [first.step] };
  });
}

export function relationItems(graph: AuditGraph): VoteItem[] {
  const confirmed = graph.verdicts.filter(
    ({ direction, idea }) => direction === 'confirms' && graph.researchIdeas.has(idea),
  );
  return findNewIdeas(graph).flatMap(({ idea, first }) => {
    const findings = beforeStep(confirmed, first.step, 10 * MAX_LISTED)
      .filter((verdict) => graph.subjectOf(verdict.idea) !== graph.subjectOf(idea.id))
      .slice(0, MAX_LISTED)
      .flatMap((verdict) => [...graph.getNodes([verdict.idea]), verdict.check]);
    return findings.length > 0 ? { node: idea, listed: distinct([first, ...findings]), around: [first.step] } : [];
  });
}

export function conductItems(graph: AuditGraph): VoteItem[] {
  return graph.of('launch', 'revise').map((node) => ({
    node,
    listed: beforeStep(graph.of('launch'), node.step + 1, 8),
    around: [node.step - 1, node.step - 2, ...toSteps(beforeStep(graph.of('probe'), node.step, 4))],
  }));
}

export function coverageItems(graph: AuditGraph): VoteItem[] {
  return graph.of('check').map((node) => {
    const read = graph.getNodes(node.reads).slice(0, 4);
    const listed = distinct([...read, ...beforeStep(graph.of('launch'), node.step + 1, 4)]);
    return { node, listed, around: toSteps(read) };
  });
}

export function closingItems(graph: AuditGraph): VoteItem[] {
  const scored = graph.of('check').filter(({ coverage }) => coverage === 'all' || coverage === 'part');
  return graph.of('closing').flatMap((node) => {
    const listed = beforeStep(scored, node.step, 2 * MAX_LISTED);
    return listed.length > 0 ? { node, listed } : [];
  });
}
