// Makes one graph of the passes: which nodes are the same, which are kept, and what each field is.
import type { Drop } from '../../model/audit';
import { type AuditNode, fieldsOf, isList, isPointer, isStance, type NodeField } from '../../model/audit/nodes';
import { normalised, wordsOf } from '../../model/audit/quotes';
import { groupBy } from '../../lib/collections';
import { inLogOrder } from './extract';
import { Ids, stemOf } from './ids';
import { majorityOf } from './judge';

/** One node as each pass that found it has it, by the pass's number. */
type Match = Map<number, AuditNode>;

const firstOf = (match: Match): AuditNode => [...match.values()][0] as AuditNode;

/** Gives the passes' ideas ids in common, and returns them. Two are one so far only if name and first step agree. */
export function poolIdeas(passes: AuditNode[][]): AuditNode[] {
  const ids = new Ids();
  const pooled = new Map<string, AuditNode>();
  const renamed = passes.map(() => new Map<string, string>());
  const all = passes.flatMap((nodes, pass) =>
    nodes.filter(({ kind }) => kind === 'idea').map((idea) => ({ idea, pass })),
  );
  for (const { idea, pass } of all.sort((a, b) => a.idea.step - b.idea.step)) {
    const key = `${idea.step} ${idea.id}`;
    const common = pooled.get(key) ?? { ...idea, id: ids.idea(stemOf(idea.id)) };
    pooled.set(key, common);
    renamed[pass]?.set(idea.id, common.id);
  }
  passes.forEach((nodes, pass) => nodes.forEach((node) => (node.idea &&= renamed[pass]?.get(node.idea))));
  return [...pooled.values()];
}

function sayAlike(a: AuditNode, b: AuditNode): boolean {
  const one = normalised(a.quote.text);
  const other = normalised(b.quote.text);
  if (one.includes(other) || other.includes(one)) return true;
  const these = new Set(wordsOf(one));
  const those = new Set(wordsOf(other));
  const shared = [...these].filter((word) => those.has(word)).length;
  return shared > 0 && 2 * shared >= Math.min(these.size, those.size);
}

type Likeness = (a: AuditNode, b: AuditNode) => boolean;
const sameQuote: Likeness = (a, b) => a.quote.text === b.quote.text;
const sameIdea: Likeness = (a, b) => a.idea !== undefined && a.idea === b.idea;
/** Where a step has several of a kind, the closest pair up first. */
const STANCE_LIKENESS: Likeness[] = [sameQuote, (a, b) => a.kind === b.kind && sayAlike(a, b), sayAlike];
const ACT_LIKENESS: Likeness[] = [sameIdea, sameQuote, sayAlike, () => true];

function matchesOf(passes: AuditNode[][]): Match[] {
  const found = passes.flatMap((nodes, pass) => nodes.flatMap((node) => (node.kind === 'idea' ? [] : { node, pass })));
  const places = groupBy(found, ({ node }) => `${node.step} ${isStance(node) ? 'stance' : node.kind}`);
  return [...places.values()].flatMap((place) => {
    const matches: Match[] = [];
    for (const [pass, own] of groupBy(place, (one) => one.pass)) {
      const left = new Set(own.map(({ node }) => node));
      for (const alike of own.some(({ node }) => isStance(node)) ? STANCE_LIKENESS : ACT_LIKENESS) {
        for (const node of left) {
          const match = matches.find((one) => !one.has(pass) && [...one.values()].some((other) => alike(node, other)));
          if (match?.set(pass, node)) left.delete(node);
        }
      }
      for (const node of left) matches.push(new Map([[pass, node]]));
    }
    return matches;
  });
}

/** The values that more than half of the voters gave. */
function winners<T>(ballots: T[][]): T[] {
  const tallies = groupBy(
    ballots.flatMap((ballot) => [...new Set(ballot)]),
    (value) => value,
  );
  return [...tallies].flatMap(([value, votes]) => (votes.length >= majorityOf(ballots.length) ? [value] : []));
}

/** The acts and stances that are kept, in the log's order. Ideas have their common ids already. */
export function mergePasses(passes: AuditNode[][], drops: Drop[]): AuditNode[] {
  const matches = matchesOf(passes).sort((a, b) => inLogOrder(firstOf(a), firstOf(b)));
  const matchOf = new Map(matches.flatMap((match) => [...match].map(([pass, { id }]) => [`${pass} ${id}`, match])));
  const targets = (match: Match, field: NodeField): (Match | undefined)[][] =>
    [...match].map(([pass, node]) => [node[field] ?? []].flat().map((id) => matchOf.get(`${pass} ${id}`)));

  const kept = new Set<Match | undefined>();
  for (const match of matches) {
    const kinds = [...match.values()].map(({ kind }) => kind);
    if (match.size >= majorityOf(passes.length) || kinds.includes('attribution')) kept.add(match);
    if (kinds.includes('check')) for (const one of [match, ...winners(targets(match, 'reads'))]) kept.add(one);
  }

  const ids = new Ids();
  const nodes = new Map<Match | undefined, AuditNode>();
  for (const match of matches) {
    const { kind: given, step, quote } = firstOf(match);
    if (!kept.has(match)) {
      drops.push({ reason: 'minority', what: given, step, text: quote.text });
      continue;
    }
    const versions = [...match.values()];
    const [kind = 'stance'] = winners(versions.map((version) => [version.kind]));
    const node: AuditNode = { id: ids.node(kind, step), kind, step, quote };
    if (kind === 'stance') drops.push({ reason: 'undecided', what: `kind of ${node.id}`, step });
    for (const field of fieldsOf(node)) {
      const ballots: unknown[][] =
        isPointer(field) && field !== 'idea'
          ? targets(match, field).map((list) => list.flatMap((target) => nodes.get(target)?.id ?? []))
          : versions.map((version) => [version[field] ?? []].flat());
      const values = winners(ballots);
      if (values.length > 0) Object.assign(node, { [field]: isList(field) ? values : values[0] });
      else if (ballots.filter((ballot) => ballot.length === 0).length < majorityOf(ballots.length)) {
        drops.push({ reason: 'undecided', what: `${field} of ${node.id}`, step });
      }
    }
    const agrees = ({ outcome, valence }: AuditNode): boolean =>
      node.outcome ? outcome === node.outcome : valence !== undefined && valence === node.valence;
    node.grounds = versions.find(agrees)?.grounds;
    nodes.set(match, node);
  }
  return [...nodes.values()];
}
