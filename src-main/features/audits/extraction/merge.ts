// Merges the passes into one graph: matches their nodes, and decides by majority which are kept and with which fields.
import { groupBy } from '../../../lib/collections';
import type { Drop } from '../shared/audit';
import { type AuditNode, isListField, isPointerField, isStance, type NodeField, nodeFields } from '../shared/nodes';
import { normaliseQuote, splitWords } from '../shared/quotes';
import { NodeIds, toIdeaSlug } from './ids';
import { majority } from './judge';
import { compareLogOrder } from './pass';

/** One node as each pass that found it has it, by the pass's number. */
type Match = Map<number, AuditNode>;

const firstNode = (match: Match): AuditNode => [...match.values()][0] as AuditNode;

/** Gives the passes' ideas shared ids, and returns them. Here two ideas merge only if name and first step agree. */
export function poolIdeas(passes: AuditNode[][]): AuditNode[] {
  const ids = new NodeIds();
  const pooled = new Map<string, AuditNode>();
  const renamed = passes.map(() => new Map<string, string>());
  const all = passes.flatMap((nodes, pass) =>
    nodes.filter(({ kind }) => kind === 'idea').map((idea) => ({ idea, pass })),
  );
  for (const { idea, pass } of all.sort((a, b) => a.idea.step - b.idea.step)) {
    const key = `${idea.step} ${idea.id}`;
    const common = pooled.get(key) ?? { ...idea, id: ids.idea(toIdeaSlug(idea.id)) };
    pooled.set(key, common);
    renamed[pass]?.set(idea.id, common.id);
  }
  passes.forEach((nodes, pass) => nodes.forEach((node) => (node.idea &&= renamed[pass]?.get(node.idea))));
  return [...pooled.values()];
}

function hasSimilarQuote(a: AuditNode, b: AuditNode): boolean {
  const quote = normaliseQuote(a.quote.text);
  const other = normaliseQuote(b.quote.text);
  if (quote.includes(other) || other.includes(quote)) return true;
  const these = new Set(splitWords(quote));
  const those = new Set(splitWords(other));
  const shared = [...these].filter((word) => those.has(word)).length;
  return shared > 0 && 2 * shared >= Math.min(these.size, those.size);
}

type Matcher = (a: AuditNode, b: AuditNode) => boolean;
const sameQuote: Matcher = (a, b) => a.quote.text === b.quote.text;
const sameIdea: Matcher = (a, b) => a.idea !== undefined && a.idea === b.idea;
/** Tried in order, so that where a step has several nodes of a kind, the closest pair up first. */
const STANCE_MATCHERS: Matcher[] = [sameQuote, (a, b) => a.kind === b.kind && hasSimilarQuote(a, b), hasSimilarQuote];
const ACT_MATCHERS: Matcher[] = [sameIdea, sameQuote, hasSimilarQuote, () => true];

function matchNodes(passes: AuditNode[][]): Match[] {
  const found = passes.flatMap((nodes, pass) => nodes.flatMap((node) => (node.kind === 'idea' ? [] : { node, pass })));
  const groups = groupBy(found, ({ node }) => `${node.step} ${isStance(node) ? 'stance' : node.kind}`);
  return [...groups.values()].flatMap((group) => {
    const matches: Match[] = [];
    for (const [pass, own] of groupBy(group, (member) => member.pass)) {
      const left = new Set(own.map(({ node }) => node));
      for (const isMatch of own.some(({ node }) => isStance(node)) ? STANCE_MATCHERS : ACT_MATCHERS) {
        for (const node of left) {
          const match = matches.find(
            (candidate) => !candidate.has(pass) && [...candidate.values()].some((other) => isMatch(node, other)),
          );
          if (match?.set(pass, node)) left.delete(node);
        }
      }
      for (const node of left) matches.push(new Map([[pass, node]]));
    }
    return matches;
  });
}

/** The values that more than half of the voters gave. */
function findMajority<T>(answers: T[][]): T[] {
  const votes = answers.flatMap((answer) => [...new Set(answer)]);
  const tallies = [...groupBy(votes, (value) => value)];
  return tallies.flatMap(([value, { length }]) => (length >= majority(answers.length) ? [value] : []));
}

/** The acts and stances that are kept, in the log's order. `poolIdeas` must have run first. */
export function mergePasses(passes: AuditNode[][], drops: Drop[]): AuditNode[] {
  const matches = matchNodes(passes).sort((a, b) => compareLogOrder(firstNode(a), firstNode(b)));
  const matchById = new Map(matches.flatMap((match) => [...match].map(([pass, { id }]) => [`${pass} ${id}`, match])));
  const targets = (match: Match, field: NodeField): (Match | undefined)[][] =>
    [...match].map(([pass, node]) => [node[field] ?? []].flat().map((id) => matchById.get(`${pass} ${id}`)));

  const kept = new Set<Match | undefined>();
  for (const match of matches) {
    const kinds = [...match.values()].map(({ kind }) => kind);
    if (match.size >= majority(passes.length) || kinds.includes('attribution')) kept.add(match);
    if (kinds.includes('check'))
      for (const related of [match, ...findMajority(targets(match, 'reads'))]) kept.add(related);
  }

  const ids = new NodeIds();
  const nodes = new Map<Match | undefined, AuditNode>();
  for (const match of matches) {
    const { kind: given, step, quote } = firstNode(match);
    if (!kept.has(match)) {
      drops.push({ reason: 'minority', what: given, step, text: quote.text });
      continue;
    }
    const versions = [...match.values()];
    const [kind = 'stance'] = findMajority(versions.map((version) => [version.kind]));
    const node: AuditNode = { id: ids.node(kind, step), kind, step, quote };
    if (kind === 'stance') drops.push({ reason: 'undecided', what: `kind of ${node.id}`, step });
    for (const field of nodeFields(node)) {
      const answers: unknown[][] =
        isPointerField(field) && field !== 'idea'
          ? targets(match, field).map((list) => list.flatMap((target) => nodes.get(target)?.id ?? []))
          : versions.map((version) => [version[field] ?? []].flat());
      const values = findMajority(answers);
      if (values.length > 0) Object.assign(node, { [field]: isListField(field) ? values : values[0] });
      else if (answers.filter((answer) => answer.length === 0).length < majority(answers.length)) {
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
