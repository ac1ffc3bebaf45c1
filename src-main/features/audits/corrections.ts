// A user's corrections of the judge's nodes. They are applied on top, and the stored nodes never change.
import { badInput, notFound } from '../../lib/errors';
import { compareLogOrder } from './extraction/pass';
import {
  allowedKinds,
  type AuditNode,
  CHOICES,
  type Correction,
  describeFieldValue,
  type FieldValue,
  hasKind,
  isChoiceField,
  isListField,
  isPointerField,
  NODE_FIELDS,
  type NodeField,
  nodeFields,
  type PointerField,
  POINTERS,
} from './shared/nodes';

type Change = Pick<Correction, 'field' | 'from' | 'to'>;
type CorrectionInput = Pick<Correction, 'node' | 'reason'> & { changes: Record<string, string> };

/** Pointers that may name an earlier or a later node. */
const UNORDERED: PointerField[] = ['idea', 'subject', 'settledBy'];

const refuse = (message: string): never => {
  throw badInput(message);
};

/** Removes the fields that a node's kind does not have, and pointers to nodes that are gone or of the wrong kind. */
function pruneFields(node: AuditNode, byId: Map<string, AuditNode>): void {
  const own = nodeFields(node);
  for (const field of Object.keys(NODE_FIELDS) as NodeField[]) {
    const value = node[field];
    if (value === undefined) continue;
    if (!own.includes(field)) delete node[field];
    else if (isPointerField(field) && value !== 'none') {
      const held = [node[field] ?? []].flat().filter((id) => {
        const target = byId.get(id);
        return target && hasKind(POINTERS[field], target);
      });
      Object.assign(node, { [field]: isListField(field) ? held : held[0] });
    }
  }
}

/** Ideas share a subject by pointing to one of them. When that one leaves, the rest still share it. */
function leaveSubject(idea: AuditNode, byId: Map<string, AuditNode>): void {
  const others = [...byId.values()].filter(({ subject }) => subject === idea.id);
  const successor = idea.subject ?? others[0]?.id;
  for (const other of others) other.subject = successor === other.id ? undefined : successor;
}

/** Applies the corrections to a copy of the nodes. `stale` are those whose node a later extraction no longer has. */
export function applyCorrections(
  read: AuditNode[],
  corrections: Correction[],
): { nodes: AuditNode[]; stale: Correction[] } {
  if (corrections.length === 0) return { nodes: read, stale: [] };
  const quotes = new Map(read.map(({ id, quote }) => [id, quote.text]));
  const byId = new Map(read.map((node) => [node.id, { ...node }]));
  const stale = corrections.filter(({ node, quote }) => quotes.get(node) !== quote);
  for (const { node: id, field, to } of corrections.filter((correction) => !stale.includes(correction))) {
    const node = byId.get(id);
    if (node && (field === 'removed' || field === 'subject')) leaveSubject(node, byId);
    if (field === 'removed') byId.delete(id);
    // The judge's quote supported the judge's value, so it goes too.
    else if (node) Object.assign(node, { [field]: to ?? undefined, grounds: { ...node.grounds, [field]: undefined } });
  }
  for (const node of byId.values()) pruneFields(node, byId);
  const isIdea = ({ kind }: AuditNode): number => Number(kind === 'idea');
  return { nodes: [...byId.values()].sort((a, b) => isIdea(b) - isIdea(a) || compareLogOrder(a, b)), stale };
}

function parsePointer(node: AuditNode, field: PointerField, text: string, nodes: AuditNode[]): FieldValue {
  if (field === 'settledBy' && text === 'none') return text;
  const ids = isListField(field) ? [...new Set(text.split(/[\s,]+/).filter(Boolean))] : [text];
  for (const id of ids) {
    const target = nodes.find(
      (other) => other.id === id && (other !== node || field === 'candidate') && hasKind(POINTERS[field], other),
    );
    if (!target) return refuse(`${field} has to name another ${POINTERS[field].join(' or ')}, and ${id} is none.`);
    const isLater = nodes.indexOf(target) > nodes.indexOf(node);
    const wantsLater = field.endsWith('By');
    if (!UNORDERED.includes(field) && isLater !== wantsLater) {
      refuse(`${id} comes ${isLater ? 'after' : 'before'} ${node.id}, so ${field} cannot name it.`);
    }
  }
  return isListField(field) ? ids : text;
}

/** Parses a value as the user typed it. An empty text empties the field. */
function parseChange(nodes: AuditNode[], node: AuditNode, name: string, text: string): Change {
  if (name === 'removed') return { field: name, from: false, to: true };
  const oneOf = (choices: readonly string[]): string =>
    choices.includes(text) ? text : refuse(`“${text}” is no ${name}. Use one of ${choices.join(', ')}.`);
  if (name === 'kind' && allowedKinds(node).length > 0)
    return { field: name, from: node.kind, to: oneOf(allowedKinds(node)) };

  const field = nodeFields(node).find((own) => own === name);
  if (!field) return refuse(`${node.id} has no field ${name}. It has ${nodeFields(node).join(', ')}.`);
  const change = (to: FieldValue): Change => ({ field, from: node[field] ?? null, to });
  if (text === '') return change(null);
  if (isChoiceField(field)) return change(oneOf(CHOICES[field]));
  if (isPointerField(field)) return change(parsePointer(node, field, text, nodes));
  if (field === 'cases' && !/^\d+$/.test(text)) return refuse(`cases has to be a whole number, not “${text}”.`);
  return Number.isFinite(Number(text)) ? change(Number(text)) : refuse(`${field} has to be a number, not “${text}”.`);
}

/** Turns the `changes` that a user typed for one node into corrections, to follow the `earlier` ones. */
export function buildCorrections(
  nodes: AuditNode[],
  earlier: Correction[],
  { node: id, changes, reason }: CorrectionInput,
): Correction[] {
  const made: Correction[] = [];
  // A new kind comes first, since it decides which fields there are.
  const fields = Object.entries(changes).sort(([a], [b]) => Number(b === 'kind') - Number(a === 'kind'));
  for (const [field, text] of fields) {
    const current = applyCorrections(nodes, [...earlier, ...made]).nodes;
    const node = current.find((candidate) => candidate.id === id);
    if (!node) throw notFound(`The audit has no node ${id}. \`cutpoint audit nodes\` lists them.`);
    const change = parseChange(current, node, field, text.trim());
    made.push({ node: id, quote: node.quote.text, ...change, id: 0, reason, time: Date.now() });
  }
  const changed = made.filter(({ from, to }) => describeFieldValue(from) !== describeFieldValue(to));
  return changed.length > 0 ? changed : refuse(`That would change nothing in ${id}.`);
}
