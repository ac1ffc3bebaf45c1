import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { smallLibrary } from './support.js';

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
