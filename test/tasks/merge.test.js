import { describe, expect, it } from 'vitest';
import {
  addRubricItem,
  parseRubric,
  removeRubricItem,
  setItemField,
} from '../../src-main/features/grading/shared/rubric-text';
import { mergeRubric } from '../../src-main/features/tasks/shared/merge-rubric';
import { mergeTaskText } from '../../src-main/features/tasks/shared/merge-task';
import { createFileMerge, runMerge } from '../../src-main/lib/merge';
import { RUBRIC, rubricOf } from '../support/api.js';

const EMPTY = {
  ...{ title: '', inReplyTo: '', request: '', requirements: '', environment: '', rubric: '' },
  ...{ background: [], stages: [], limits: {} },
};
const mergeField = (name, sides, keep) => {
  const [base, mine, theirs] = sides.map((value) => ({ ...EMPTY, [name]: value }));
  return runMerge(mergeTaskText, { base, mine, theirs }, keep)[name];
};
const CONFLICT = 'has just changed the same part';

describe('a text', () => {
  const merged = (base, mine, theirs, keep) => runMerge(createFileMerge('it'), { base, mine, theirs }, keep);

  it.each([
    ['other lines', 'a\nb\nc', 'A\nb\nc', 'a\nb\nC', 'A\nb\nC'],
    ['neighbouring lines', 'a\nb', 'A\nb', 'a\nB', 'A\nB'],
    ['a removal and an addition', 'a\nb\nc\n', 'b\nc\n', 'a\nb\nc\nd\n', 'b\nc\nd\n'],
    ['the same change and one more', 'a\nb\nc', 'A\nb\nc', 'A\nb\nC', 'A\nb\nC'],
  ])('merges %s', (_, base, mine, theirs, expected) => expect(merged(base, mine, theirs)).toEqual(expected));

  it.each([
    ['one line', 'a b', 'A b', 'a B'],
    ['a line that the other removed', 'a\nb\nc', 'a\nB\nc', 'a\nc'],
    ['two additions at one place', 'a\nz', 'a\nb\nz', 'a\nc\nz'],
    ['a file that the other dropped', 'a', 'b', null],
    ['a file that both made', null, 'a', 'b'],
  ])('does not guess about %s', (_, ...texts) => expect(() => merged(...texts)).toThrow(CONFLICT));

  it('takes the chosen side only where both changed it', () => {
    const texts = ['a\nb\nc\nd\ne', 'A\nb\nmine\nd\ne', 'a\nb\ntheirs\nd\nE'];
    expect(merged(...texts, 'mine')).toBe('A\nb\nmine\nd\nE');
    expect(merged(...texts, 'theirs')).toBe('A\nb\ntheirs\nd\nE');
  });
});

describe('the Background', () => {
  const merged = (sides, keep) =>
    mergeField(
      'background',
      sides.map((texts) => texts.map((text) => ({ text, requests: [] }))),
      keep,
    ).map(({ text }) => text);

  it.each([
    ['two additions', [['a'], ['a', 'b'], ['a', 'c']], ['a', 'c', 'b']],
    [
      'two removals',
      [
        ['a', 'b', 'c'],
        ['b', 'c'],
        ['a', 'b'],
      ],
      ['b'],
    ],
    ['a save that is sent twice', [['a'], ['a', 'b'], ['a', 'b', 'c']], ['a', 'b', 'c']],
    [
      'a rewording next to a removal',
      [['a', 'keep the seed'], ['keep the old seed'], ['keep the seed', 'c']],
      ['keep the old seed', 'c'],
    ],
  ])('merges %s', (_, sides, expected) => expect(merged(sides)).toEqual(expected));

  it('asks about one statement, and keeps the additions beside it whatever is chosen', () => {
    const sides = [['keep the seed'], ['keep my seed', 'mine'], ['before', 'keep their seed', 'after']];
    const conflicts = [{ place: 'the Background', mine: 'keep my seed', theirs: 'keep their seed' }];
    expect(() => merged(sides)).toThrow(expect.objectContaining({ report: expect.objectContaining({ conflicts }) }));
    expect(merged(sides, 'mine')).toEqual(['before', 'keep my seed', 'after', 'mine']);
    expect(merged(sides, 'theirs')).toEqual(['before', 'keep their seed', 'after', 'mine']);
  });
});

describe('a rubric', () => {
  const add = (rubric, text) =>
    addRubricItem(rubric, { text, source: 'norm', dimension: 'constraint', check: { kind: 'person' } });
  const reword = (rubric, text) => setItemField(rubric, 1, ['text'], text);
  const merged = (base, mine, theirs, keep) => runMerge(mergeRubric, { base, mine, theirs }, keep);
  const texts = (rubric) => parseRubric(rubric).value.items.map(({ text }) => text);
  const LAYOUTS = {
    'as the form writes it': RUBRIC,
    'without indentation': RUBRIC.replace(/^ {2}/gm, ''),
    'as JSON': rubricOf({ one: { kind: 'person' }, two: { kind: 'person' } }),
  };

  it.each(Object.entries(LAYOUTS))('%s keeps both sides’ new items through a conflict on another', (_, base) => {
    const sides = [base, add(reword(base, 'Mine.'), 'My new one.'), add(reword(base, 'Theirs.'), 'Their new one.')];
    expect(() => merged(...sides)).toThrow(CONFLICT);
    expect(texts(merged(...sides, 'mine')).slice(1)).toEqual(['Mine.', 'Their new one.', 'My new one.']);
    expect(texts(merged(...sides, 'theirs')).slice(1)).toEqual(['Theirs.', 'Their new one.', 'My new one.']);
  });

  it('merges two fields of an item, and keeps comments and a half-typed line', () => {
    const theirs = add(setItemField(RUBRIC, 1, ['dimension'], 'correctness'), 'New.');
    expect(merged(RUBRIC, RUBRIC.replace('text: The seed', 'text: "The seed'), theirs)).toBe(
      theirs.replace('text: The seed', 'text: "The seed'),
    );
  });

  it('goes to and from having no items', () => {
    const none = 'items: []\n';
    expect(texts(merged(none, add(none, 'A.'), add(none, 'B.')))).toEqual(['B.', 'A.']);
    expect(texts(merged(RUBRIC, removeRubricItem(RUBRIC, 0), removeRubricItem(RUBRIC, 1)))).toEqual([]);
  });

  it('does not take a new item for the removed one in whose place it stands', () => {
    const sides = [RUBRIC, reword(RUBRIC, 'Mine.'), add(removeRubricItem(RUBRIC, 1), 'New.')];
    expect(texts(merged(...sides, 'mine'))).toEqual(['It prints 2.', 'New.', 'Mine.']);
  });
});

it('merges stages and the parts of a set-up, and does not guess about a time limit', () => {
  expect(mergeField('stages', [['design'], ['code'], ['design', 'code', 'writing']])).toEqual(['code', 'writing']);
  const setups = [undefined, { command: 'make', hosts: [] }, { command: '', hosts: ['a.test'] }];
  expect(mergeField('setup', setups)).toEqual({ command: 'make', hosts: ['a.test'] });
  expect(() => mergeField('limits', [{ minutes: 1 }, { minutes: 2 }, {}])).toThrow(CONFLICT);
});
