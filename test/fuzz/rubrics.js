import fc from 'fast-check';
import { describe, expect } from 'vitest';
import {
  addRubricItem,
  parseRubric,
  requireRubric,
  removeRubricItem,
  setItemField,
} from '../../src-main/features/grading/shared/rubric-text';
import { damaged, ending, oneOf, resultOrRefusal, textWith } from './support.js';

const RUBRIC = `# A comment that has to survive.
items:
  - &first
    id: 007
    text: It prints 2. # So has this.
    source: contract
    dimension: correctness
    check: &shared { kind: contains, path: train.py, text: 0.10 }
  - <<: *first
    id: merged
    when: *shared
  - id: seed
    text: >
      The seed is
      still 42.
    source: inherited
    dimension: constraint
    basis: { request: 1, quote: 'Never change the seed' }
    check:
      kind: value
      path: config.json
      at: seed
      equals: [42, { a: null }]
`;
const SYNTAX = [
  ...[': ', '- ', '? ', '\n  ', '\n    ', '\n---\n', '\n...\n', ' #', '|\n', '>-\n', '*first', '&first ', '<<: '],
  ...['!!set ', '!!binary ', '!!str ', '!!omap ', '%YAML 1.1\n', '.nan', '~', 'items', '\0', '\x85'],
];

const words = textWith(SYNTAX).filter((text) => text.trim() !== '');
const broken = damaged(fc.constant(RUBRIC), SYNTAX);
const FIELDS = [['text'], ['id'], ['check', 'text'], ['check'], ['basis', 'quote'], ['when', 'path']];
const NEW_ITEM = { source: 'norm', dimension: 'constraint', check: { kind: 'person' } };

export function fuzzRubrics(holds) {
  const { items } = requireRubric(RUBRIC);

  describe('a rubric', () => {
    holds('takes any text in a field, and changes nowhere else', 15, [fc.nat(1), words, words], (at, text, wanted) => {
      const edited = setItemField(setItemField(RUBRIC, at, ['text'], text), at, ['check', 'text'], wanted);
      const changed = { ...items[at], text, check: { ...items[at].check, text: wanted } };
      expect(requireRubric(edited).items).toEqual(items.with(at, changed));
      expect(edited).toContain('# A comment that has to survive.');
    });

    const value = fc.jsonValue({ maxDepth: 2, stringUnit: textWith(SYNTAX, { maxLength: 1 }) });
    holds('takes any item, and gives up any other', 15, [words, value, fc.nat(2)], (text, equals, at) => {
      fc.pre(!JSON.stringify(equals).includes('"__proto__":'));
      const item = { ...NEW_ITEM, text, check: { kind: 'value', path: 'a.json', at: text, equals } };
      const { items: after } = requireRubric(removeRubricItem(addRubricItem(RUBRIC, item), at));
      expect(after).toEqual([...items.toSpliced(at, 1), { ...item, id: expect.any(String) }]);
    });

    holds('is valid or has a problem on one of its lines, when damaged', 50, [broken], (text) => {
      const { value: rubric, raw, problems } = ending(() => parseRubric(text));
      expect(problems.length === 0).toBe(rubric !== undefined);
      if (rubric) expect(rubric).toEqual(raw);
      const last = text.split('\n').length;
      expect(problems.filter(({ line, message }) => !(line >= 1 && line <= last && message))).toEqual([]);
    });

    holds('is edited or refused, when damaged', 15, [broken, fc.nat(2), oneOf(FIELDS)], (text, at, field) => {
      const before = parseRubric(text).value?.items;
      const [set, removed, added] = [
        () => setItemField(text, at, field, 'x'),
        () => removeRubricItem(text, at),
        () => addRubricItem(text, { ...NEW_ITEM, text: 'New.' }),
      ].map(resultOrRefusal);
      if (!before?.[at]) return;
      expect(set).toBeDefined();
      expect(requireRubric(removed).items).toEqual(before.toSpliced(at, 1));
      expect(requireRubric(added).items.slice(0, -1)).toEqual(before);
    });
  });
}
