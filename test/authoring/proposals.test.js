import { expect, it } from 'vitest';
import { requireRubric } from '../../src-main/features/grading/shared/rubric-text';
import { newApi, RUBRIC, smallStudy } from '../support/api.js';
import { scriptedDrafter } from './support.js';

async function studyTask(request) {
  const { api } = await newApi();
  const study = smallStudy();
  study.writer.request('Leave config.json alone.').reply('Noted.');
  study.writer
    .request(request)
    .edit('train.py', '2', '3', { before: 'print(2)\n' })
    .write('out.csv', 'n\n3\n')
    .reply('It prints 3.');
  study.put('train.py', 'print(3)\n');
  study.put('out.csv', 'n\n3\n');
  study.writer.request('No, it needed a newline at the end.').reply('Sorry.').save(study.home);
  const { id } = await api.tasks.cut({ session: study.log, at: 5 });
  return { api, id, rubric: async () => (await api.tasks.get({ id })).text.rubric };
}

const REQUEST = 'Read README.md. Make train.py print 3, and save the number to out.csv.';

it('offers, with no model, items from the rules and the named files, which pass `check`', async () => {
  const { api, id } = await studyTask(REQUEST);
  const { proposals } = await api.proposals.draft({ id });
  expect(proposals.map(({ item }) => [item.source, item.basis.request, item.check])).toEqual([
    ['contract', 5, { kind: 'judge' }],
    ['contract', 5, { kind: 'changed', path: 'train.py' }],
    ['contract', 5, { kind: 'exists', path: 'out.csv' }],
    ['inherited', 1, { kind: 'judge' }],
    ['inherited', 4, { kind: 'unchanged', path: 'config.json' }],
  ]);
  expect(proposals.flatMap(({ flags }) => flags)).toEqual([]);
  await api.proposals.accept({ id, proposals: proposals.map((proposal) => ({ id: proposal.id })) });
  expect((await api.check.run({ task: id })).problems).toEqual([]);
});

it('never overwrites the author’s work, and offers nothing twice', async () => {
  const { api, id, rubric } = await studyTask(REQUEST);
  await api.tasks.edit({ id, fields: { rubric: RUBRIC } });
  const [first, second, third] = (await api.proposals.draft({ id })).proposals;
  expect(await rubric()).toBe(RUBRIC);

  await api.proposals.accept({ id, proposals: [{ id: second.id, edited: { ...second.item, text: 'My own words.' } }] });
  await api.proposals.reject({ id, proposals: [first.id] });
  expect((await rubric()).startsWith(RUBRIC)).toBe(true);
  expect(requireRubric(await rubric()).items.at(-1)).toMatchObject({ text: 'My own words.', check: second.item.check });
  const again = await api.proposals.draft({ id });
  expect([again.added, ...again.proposals.slice(0, 3).map(({ state }) => state)]).toEqual([
    0,
    'rejected',
    'accepted',
    'open',
  ]);

  const before = await rubric();
  await expect(api.proposals.accept({ id, proposals: [{ id: third.id }, { id: second.id }] })).rejects.toThrow(
    'in the rubric already',
  );
  await expect(api.proposals.reject({ id, proposals: [999] })).rejects.toThrow('no proposal 999');
  expect(await rubric()).toBe(before);
  await api.tasks.edit({ id, fields: { rubric: 'items: [' } });
  await expect(api.proposals.accept({ id, proposals: [{ id: third.id }] })).rejects.toThrow('not valid');
  expect([await rubric(), (await api.proposals.list({ id }))[2].state]).toEqual(['items: [', 'open']);
});

it('shows a model the delivery and the feedback, and flags what it gets wrong', async () => {
  const { api, id } = await studyTask(REQUEST);
  const drafted = (text, source, basis, check = '{"kind":"judge"}') => ({
    text,
    source,
    dimension: 'correctness',
    basis: { request: null, file: null, ...basis },
    when: null,
    check,
  });
  const server = await scriptedDrafter(api, () => ({
    items: [
      drafted(
        'The seed holds.',
        'anchored',
        { file: 'config.json', quote: '"seed": 42' },
        '{"kind":"value","path":"config.json","at":"seed","equals":42}',
      ),
      drafted('It ends in a newline.', 'latent', { request: 6, quote: 'needed a newline' }),
      drafted('It is fast.', 'contract', { request: 5, quote: 'make it fast' }),
      drafted(
        'It has a plot.',
        'contract',
        { request: 5, quote: 'save the number' },
        '{"kind":"exists","path":"plot.png"}',
      ),
      drafted('It is broken.', 'norm', { request: 5, quote: 'Read' }, '{"kind":"guess"}'),
    ],
  }));
  const { proposals, warnings } = await api.proposals.draft({ id });
  for (const text of [REQUEST, 'Never change the seed', '"seed": 42', '+print(3)', 'It prints 3.', 'needed a newline'])
    expect(server.heard[0].input).toContain(text);
  expect(proposals.map(({ flags }) => flags)).toEqual([
    [],
    ['This item rests on request 6, which does not come before the cut.'],
    ['This item quotes “make it fast”, which is not in request 5.'],
    ['This item needs the name “plot.png”, which the agent is never given.'],
  ]);
  expect(warnings).toEqual([expect.stringContaining('“It is broken.” is not a valid item')]);
});
