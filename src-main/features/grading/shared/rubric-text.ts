// A rubric is kept as the YAML that its author wrote, so that comments and layout survive every edit.
import { type Document, isMap, isScalar, isSeq, visit } from 'yaml';
import { CutpointError, notFound } from '../../../lib/errors';
import { LIMITS } from '../../../lib/limits';
import { describeYamlProblem, type ParsedYaml, parseYaml, wholeFileProblem } from '../../../lib/yaml';
import { editYaml, setYamlValue } from '../../../lib/yaml-edit';
import { type Item, Rubric } from './rubric';

export const EMPTY_RUBRIC = 'items: []\n';

const TEXT_FIELDS = new Set(['id', 'text', 'quote', 'path', 'file', 'files', 'pattern', 'at', 'run', 'expect']);

/** `text: 0.10` and `run: true` mean those very characters, not a number and a boolean. */
function keepTextAsWritten(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key)) return undefined;
      if (key.value === 'equals') return visit.SKIP;
      if (!TEXT_FIELDS.has(String(key.value))) return undefined;
      for (const node of isSeq(value) ? value.items : [value])
        if (isScalar(node) && node.source) node.value = node.source;
      return undefined;
    },
  });
}

export function parseRubric(text: string): ParsedYaml<Rubric> {
  if (new TextEncoder().encode(text).length > LIMITS.rubricBytes) {
    return { problems: [wholeFileProblem('is larger than the limit of 1 MB')] };
  }
  const parsed = parseYaml(text, Rubric, keepTextAsWritten);
  return parsed.raw === null ? { problems: [wholeFileProblem('is empty: it needs a list named `items`')] } : parsed;
}

/** Like `parseRubric`, but throws if the rubric has problems. */
export function requireRubric(text: string, name = 'The rubric'): Rubric {
  const { value, problems } = parseRubric(text);
  if (value) return value;
  const lines = problems.slice(0, 10).map((problem) => `  ${describeYamlProblem(problem)}`);
  if (problems.length > lines.length) lines.push(`  and ${problems.length - lines.length} more`);
  throw new CutpointError('bad-rubric', `${name} is not valid:\n${lines.join('\n')}`);
}

/** A rubric with invalid items can be edited, since that is how they get fixed. Broken YAML cannot. */
function edit(text: string, index: number | undefined, change: (document: Document) => void): string {
  const { raw } = parseYaml(text, Rubric);
  const items: unknown = raw === null ? [] : raw?.constructor === Object && ((raw as Partial<Rubric>).items ?? []);
  if (!Array.isArray(items)) requireRubric(text);
  else if (index !== undefined && !(index in items)) {
    throw notFound(`The rubric has no item ${index + 1}.`);
  }
  return editYaml(text, change);
}

/** Sets one field of an item, or removes it if `value` is undefined. */
export function setItemField(text: string, index: number, field: string[], value: unknown): string {
  return edit(text, index, (document) => setYamlValue(document, ['items', index, ...field], value));
}

export function removeRubricItem(text: string, index: number): string {
  return edit(text, index, (document) => setYamlValue(document, ['items', index], undefined));
}

/** Appends an item, with an id that no other has. */
export function addRubricItem(text: string, item: Omit<Item, 'id'>): string {
  return edit(text, undefined, (document) => {
    if (!isSeq(document.get('items'))) document.set('items', document.createNode([]));
    const items = document.get('items');
    if (!isSeq(items)) return;
    const taken = new Set(items.items.map((other) => (isMap(other) ? String(other.get('id')) : '')));
    const words = item.text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['item'];
    const stem = [...words.slice(0, 4).join('-')].slice(0, 32).join('');
    let id = stem;
    for (let n = 2; taken.has(id); n++) id = `${stem}-${n}`;
    items.flow = false;
    items.add(document.createNode({ id, ...item }));
  });
}
