// Changes one place in hand-written YAML, and leaves the meaning and the comments of every other place alone.
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  type ScalarTag,
  visit,
  type YAMLMap,
} from 'yaml';

/** A number as it was typed. Written from its value, `007` would come back as `7`. */
class NumberAsTyped {
  constructor(readonly source: string) {}

  toString(): string {
    return this.source;
  }
}

const TYPED: ScalarTag = {
  tag: '!typed',
  default: true,
  identify: (value) => value instanceof NumberAsTyped,
  resolve: (source) => new NumberAsTyped(source),
  stringify: ({ value }) => String(value),
};

export function editYaml(text: string, change: (document: Document) => void): string {
  const document = parseDocument(text, { merge: true, customTags: [TYPED] });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number' && node.source && !node.tag) node.value = new NumberAsTyped(node.source);
    },
  });
  change(document);
  visit(document, {
    Scalar(_, node, above) {
      // Between braces, the library would write several lines bare, and one that starts with `-` would open a list.
      const isInFlow = above.some((holder) => isCollection(holder) && holder.flow);
      if (isInFlow && typeof node.value === 'string' && node.value.includes('\n')) node.type ??= 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0 });
}

function listNodes(root: unknown): Node[] {
  const nodes: Node[] = [];
  if (isNode(root)) visit(root, { Node: (_, node) => void nodes.push(node) });
  return nodes;
}

/** An independent copy, without anchors. An alias is resolved first. */
function cloneNode(document: Document, node: unknown): Node | undefined {
  const original = isAlias(node) ? node.resolve(document) : node;
  const copy = isNode(original) ? (original.clone() as Node) : undefined;
  for (const part of listNodes(copy)) if (!isAlias(part)) part.anchor = undefined;
  return copy;
}

/** Writes out the fields that `<<` brings in. */
function expandMergeKeys(document: Document, map: YAMLMap): void {
  const index = map.items.findIndex(({ key }) => isScalar(key) && key.source === '<<');
  if (index < 0) return;
  const merged = map.items[index]?.value;
  const sources = (isSeq(merged) ? merged.items : [merged]).map((source) => cloneNode(document, source));
  map.items.splice(index, 1);
  for (const source of sources.filter((node) => isMap(node))) {
    map.items.push(...source.items.filter(({ key }) => !map.has(key)));
  }
  expandMergeKeys(document, map);
}

/** Sets the value at a path, making the mappings above it, or removes it if `value` is undefined. */
export function setYamlValue(document: Document, path: (string | number)[], value: unknown): void {
  const holders = path.map((_, length) => path.slice(0, length));
  const nodeAt = (at: (string | number)[]): unknown => document.getIn(at, true);
  // Whatever shares a node that is about to change gets a copy of it first.
  const changing = new Set([...holders.map(nodeAt), ...listNodes(nodeAt(path))]);
  visit(document, {
    Alias: (_, alias) => (changing.has(alias.resolve(document)) ? cloneNode(document, alias) : undefined),
  });

  for (const holder of holders) {
    if (isAlias(nodeAt(holder))) document.setIn(holder, cloneNode(document, nodeAt(holder)));
    const node = nodeAt(holder);
    if (isMap(node)) expandMergeKeys(document, node);
    if (isCollection(node)) continue;
    if (value === undefined) return;
    document.setIn(holder, document.createNode({}));
  }

  if (value === undefined) return void document.deleteIn(path);
  const old = nodeAt(path);
  const node = document.createNode(value);
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  document.setIn(path, node);
}
