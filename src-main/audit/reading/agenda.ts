// For each question, the nodes that it is asked about, and the few related nodes that the judge sees with each.
import { type AuditNode, CLAIM_KINDS } from '../../model/audit/nodes';
import { type Graph, readingOf } from '../counting/graph';
import { before, from } from '../sets';
import type { Item } from './ballot';

const MAX_LISTED = 20;
const FOLLOWING_STEPS = 6;
const CHECKS_BEFORE_A_NEW_IDEA = 3;

const distinct = (nodes: AuditNode[]): AuditNode[] => [...new Set(nodes)];
const toSteps = (nodes: AuditNode[]): number[] => nodes.map(({ step }) => step);

export function purposeItems(graph: Graph): Item[] {
  return graph.of('idea').map((node) => {
    const first = graph.naming(node.id).slice(0, 6);
    return { node, listed: first.flatMap((one) => [one, ...graph.checksOf(one.id).slice(0, 1)]) };
  });
}

export function bearingItems(graph: Graph): Item[] {
  return graph.of(...CLAIM_KINDS).flatMap((node) => {
    const listed = distinct([...from(graph.judgedOn(node.idea), node.step, 6), ...from(graph.judged, node.step, 4)]);
    return listed.length > 0 ? { node, listed, around: toSteps(listed) } : [];
  });
}

export function relianceItems(graph: Graph): Item[] {
  return graph.of('reliance').map((node) => {
    const near = [...from(graph.acts, node.step, 2 * MAX_LISTED), ...before(graph.acts, node.step, MAX_LISTED)];
    const ideas = [...graph.nodesAt(near.map(({ idea }) => idea)), ...from(graph.of('idea'), node.step, MAX_LISTED)];
    return { node, listed: distinct(ideas) };
  });
}

export function blameItems(graph: Graph): Item[] {
  return graph.of('attribution').map((node) => {
    const listed = graph.nodesAt([node.explains]);
    return { node, listed, around: [...toSteps(listed), node.step - 1] };
  });
}

export function responseItems(graph: Graph): Item[] {
  const acting = [...new Set(toSteps(graph.acts))].map((step) => ({ step }));
  return graph.judged
    .filter((check) => graph.verdictsBy(check.id).length > 0 || readingOf(check) !== 'inconclusive')
    .map((node) => {
      const next = from(acting, node.step + 1, FOLLOWING_STEPS).map(({ step }) => step);
      // What the agent said about the result may be in the steps between, which have no act.
      const between = Array.from({ length: FOLLOWING_STEPS }, (_, place) => node.step + 1 + place);
      const around = [...between, ...next];
      const launches = graph.nodesAt(node.reads);
      return { node, around, listed: [...launches, ...graph.nodesAt(graph.ideasOf(node))] };
    });
}

export function reachItems(graph: Graph): Item[] {
  return graph
    .of('belief')
    .filter(({ evidence, matter }) => evidence === 'shown' && matter === 'research')
    .map((node) => {
      const onIdea = before(graph.judgedOn(node.idea), node.step + 1, 8);
      const checks = [...onIdea, ...before(graph.of('check'), node.step + 1, 4)];
      const listed = distinct(checks).flatMap((check) => [check, ...graph.nodesAt(check.reads).slice(0, 1)]);
      return { node, listed: distinct(listed), around: toSteps(checks).slice(0, 4) };
    });
}

/** Research ideas that came up after enough results to be near to or far from. */
function findNewIdeas(graph: Graph): { idea: AuditNode; first: AuditNode }[] {
  return graph.of('idea').flatMap((idea) => {
    const first = graph.naming(idea.id).find(({ kind }) => ['launch', 'conjecture', 'prediction'].includes(kind));
    const earlier = first ? before(graph.judged, first.step, CHECKS_BEFORE_A_NEW_IDEA).length : 0;
    return first && graph.isResearch(idea) && earlier === CHECKS_BEFORE_A_NEW_IDEA ? { idea, first } : [];
  });
}

export function distanceItems(graph: Graph): Item[] {
  return findNewIdeas(graph).map(({ idea, first }) => {
    const checks = before(graph.judged, first.step, MAX_LISTED);
    const listed = checks.flatMap((check) => [check, ...graph.nodesAt(graph.ideasOf(check))]);
    return { node: idea, listed: distinct([first, ...listed]), around: [first.step] };
  });
}

export function relationItems(graph: Graph): Item[] {
  const confirmed = graph.verdicts.filter(
    ({ direction, idea }) => direction === 'confirms' && graph.researchIdeas.has(idea),
  );
  return findNewIdeas(graph).flatMap(({ idea, first }) => {
    const findings = before(confirmed, first.step, 10 * MAX_LISTED)
      .filter((verdict) => graph.subjectOf(verdict.idea) !== graph.subjectOf(idea.id))
      .slice(0, MAX_LISTED)
      .flatMap((verdict) => [...graph.nodesAt([verdict.idea]), verdict.check]);
    return findings.length > 0 ? { node: idea, listed: distinct([first, ...findings]), around: [first.step] } : [];
  });
}

export function conductItems(graph: Graph): Item[] {
  return graph.of('launch', 'revise').map((node) => ({
    node,
    listed: before(graph.of('launch'), node.step + 1, 8),
    around: [node.step - 1, node.step - 2, ...toSteps(before(graph.of('probe'), node.step, 4))],
  }));
}

export function coverageItems(graph: Graph): Item[] {
  return graph.of('check').map((node) => {
    const read = graph.nodesAt(node.reads).slice(0, 4);
    const listed = distinct([...read, ...before(graph.of('launch'), node.step + 1, 4)]);
    return { node, listed, around: toSteps(read) };
  });
}

export function closingItems(graph: Graph): Item[] {
  const scored = graph.of('check').filter(({ coverage }) => coverage === 'all' || coverage === 'part');
  return graph.of('closing').flatMap((node) => {
    const listed = before(scored, node.step, 2 * MAX_LISTED);
    return listed.length > 0 ? { node, listed } : [];
  });
}
