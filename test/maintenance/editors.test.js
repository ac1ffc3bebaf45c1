import { expect, it } from 'vitest';
import { mergeValue } from '../../src-main/features/tasks/merge';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { smallLibrary } from './support.js';

const merged = (base, mine, theirs) => mergeValue('it', { base, mine, theirs });

it.each([
  ['other lines', 'a\nb\nc', 'A\nb\nc', 'a\nb\nC', 'A\nb\nC'],
  ['neighbouring lines', 'a\nb', 'A\nb', 'a\nB', 'A\nB'],
  ['a removal and an addition', 'a\nb\nc\n', 'b\nc\n', 'a\nb\nc\nd\n', 'b\nc\nd\n'],
  ['the same change and one more', 'a\nb\nc', 'A\nb\nc', 'A\nb\nC', 'A\nb\nC'],
  ['two additions to a list', [{ n: 1 }], [{ n: 1 }, { n: 2 }], [{ n: 1 }, { n: 3 }], [{ n: 1 }, { n: 3 }, { n: 2 }]],
  ['a list from which each took one', [1, 2, 3], [2, 3], [1, 2], [2]],
])('merges %s', (_, base, mine, theirs, expected) => expect(merged(base, mine, theirs)).toEqual(expected));

it.each([
  ['one line', 'a b', 'A b', 'a B'],
  ['a line that the other removed', 'a\nb\nc', 'a\nB\nc', 'a\nc'],
  ['two additions at one place of a text', 'a\nz', 'a\nb\nz', 'a\nc\nz'],
  ['one item of a list', [{ n: 1 }], [{ n: 2 }], [{ n: 3 }]],
  ['a setting', { minutes: 1 }, { minutes: 2 }, {}],
])('does not guess about %s', (_, ...texts) =>
  expect(() => merged(...texts)).toThrow('has just changed the same part'),
);

it('keeps the work of two editors who began from the same draft', async () => {
  const { api: one, library, task: id } = await smallLibrary();
  const { api: other } = await newApi(library);
  const { text: base } = await one.tasks.get({ id });
  const edit = (api, fields, keep) => api.tasks.edit({ id, fields, base, keep });
  await edit(one, { rubric: base.rubric.replace('It prints 2.', 'It prints two.'), title: 'One' });
  const late = { rubric: base.rubric.replace('still 42', 'as it was'), title: 'Other' };
  await expect(edit(other, late)).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('title'),
  });
  expect((await one.tasks.get({ id })).text.rubric).toContain('still 42');
  await edit(other, late, 'theirs');
  expect((await one.tasks.get({ id })).text).toMatchObject({
    title: 'One',
    rubric: expect.stringMatching(/two[^]*as it was/),
  });

  const file = { id, part: 'checks', path: 'check.sh' };
  const type = (api, text, from) => api.tasks.setFile({ ...file, choose: { choice: 'text', text }, base: from });
  await type(one, 'a\nb\n');
  await Promise.all([type(one, 'A\nb\n', 'a\nb\n'), type(other, 'a\nB\n', 'a\nb\n')]);
  await expect(type(other, 'x\nb\n', 'a\nb\n')).rejects.toMatchObject({ code: 'conflict' });
  expect((await one.tasks.file(file)).view.text).toBe('A\nB\n');
});

it('keeps every statement that commands add at once', async () => {
  const { api, library, task: id } = await smallLibrary();
  const marks = ['one', 'two', 'three', 'four'].map((word) => `Statement ${word}.`);
  await Promise.all(marks.map((mark) => newUser({ library }).json('task', 'background', id, '--add', mark)));
  expect((await api.tasks.get({ id })).text.background.map(({ text }) => text)).toEqual(expect.arrayContaining(marks));
});
