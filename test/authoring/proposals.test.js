import { expect, it } from 'vitest';
import { requireRubric } from '../../src-main/features/grading/shared/rubric-text';
import { changeTask, loadTask } from '../../src-main/features/tasks/store';
import { newApi, RUBRIC, smallStudy } from '../support/api.js';
import { scriptedDrafter, SECRET } from './support.js';

async function studyTask(request) {
  const { api, engine } = await newApi();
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
  return { api, engine, id, rubric: async () => (await api.tasks.get({ id })).text.rubric };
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
    ['This item quotes “make it fast”, which is not in request 5.'],
    ['This item needs the name “plot.png”, which the agent is never given.'],
  ]);
  expect(warnings).toEqual([
    expect.stringContaining('“It ends in a newline.” comes from a later request'),
    expect.stringContaining('“It is broken.” is not a valid item'),
  ]);
});

const draftedItem = (text, more) => ({
  text,
  correction: null,
  source: 'contract',
  dimension: 'correctness',
  basis: { request: 5, file: null, quote: 'save the number' },
  when: null,
  check: '{"kind":"judge"}',
  ...more,
});
const look = (tool, path, pattern = null) => ({ tool, in: 'before', path, pattern, from: null });

async function addFiles(api, id, files, part = 'workspace') {
  for (const [path, text] of Object.entries(files))
    await api.tasks.setFile({ id, part, path, choose: { choice: 'text', text } });
}

it('shows a model the relevant files, and lets it look at the rest but not outside', async () => {
  const { api, id } = await studyTask(REQUEST);
  await addFiles(api, id, { 'notes/far.txt': `The tolerance is tiny. ${SECRET}\n` });
  const server = await scriptedDrafter(api, () => ({ items: [draftedItem('It is saved.')] }));
  const looks = [look('search', '', 'tolerance'), look('read', '../outside.txt')];
  server.next.push({ explanation: 'Is there a tolerance?', looks, items: [] });
  expect((await api.proposals.draft({ id })).added).toBe(1);
  const [first, second] = server.heard.map(({ input }) => input);
  expect(first).toContain('notes/far.txt');
  expect(first).not.toContain('The tolerance is tiny');
  expect(first).toMatch(/On the PATH: .*\bgit\b/);
  expect(second).toContain('notes/far.txt:1 at the cut: The tolerance is tiny.');
  expect(second).toContain('leads outside the folder');
  expect(second).not.toContain(SECRET);
  expect(server.heard[0].schema.required).toEqual([
    'explanation',
    'looks',
    'items',
    'tests',
    'title',
    'request',
    'concerns',
  ]);
});

it('keeps within a small window however large the files are, and stops a model that only looks', async () => {
  const { api, id } = await studyTask(REQUEST);
  await addFiles(api, id, { 'README.md': 'A line of 12 words.\n'.repeat(20_000) });
  const server = await scriptedDrafter(api, () => ({ looks: [look('read', 'README.md')], items: [] }), {
    window: 8000,
  });
  await expect(api.proposals.draft({ id })).rejects.toThrow('gave no draft. No look is left');
  expect(server.heard[0].input).toContain('[The rest is not shown.]');
});

it('tells a model who said what, what the agent ran and which files are doubtful', async () => {
  const { api, engine } = await newApi();
  const { writer, home, log } = smallStudy();
  writer.request('What next?').reply('I could print 3.\n\nShall I do that?').request('yes').reply('Done.');
  writer.request('Now run it.').reply('It ran.').request('Thanks.').save(home);
  const { id } = await api.tasks.cut({ session: log, at: 6 });
  await changeTask(engine.library, id, ({ provenance }) => {
    provenance.files.find(({ path }) => path === 'train.py').doubtful = true;
    provenance.original.commands = ['python3 train.py'];
  });
  const server = await scriptedDrafter(api, () => ({ items: [] }));
  await api.proposals.draft({ id });
  const { input } = server.heard[0];
  expect(input).toContain('[the user]\nyes\n\n[the agent, before this request]\nI could print 3.\n\nShall I do that?');
  expect(input).toMatch(/<<later request 7, from the user \w+>>\nThanks\./);
  expect(input).toMatch(/<<doubtful files \w+>>\ntrain\.py\n/);
  expect(input).toContain('$ python3 train.py');
});

it('makes an item of a correction only if it could have been inferred at the cut', async () => {
  const { api, id } = await studyTask(REQUEST);
  const corrected = (text, kind, more) => draftedItem(text, { correction: { request: 6, kind }, ...more });
  const basis = (request, quote) => ({ basis: { request, file: null, quote } });
  const items = [
    corrected('Inferable.', 'inferable'),
    corrected('Changed.', 'change-of-mind'),
    corrected('Taste.', 'not-inferable'),
    corrected('Invented.', 'inferable', basis(5, 'end with a newline')),
    corrected('Late.', 'inferable', basis(6, 'needed a newline')),
    draftedItem('Misnumbered.', { correction: { request: 2, kind: 'inferable' } }),
    draftedItem('Unsaid.', { source: 'latent' }),
    draftedItem('It needed a newline at the end, and has one.'),
  ];
  await scriptedDrafter(api, () => ({ items, request: 'Save 3. It needed a newline at the end.' }));
  const { proposals, advice, warnings } = await api.proposals.draft({ id });
  expect(proposals.map(({ item }) => [item.text, item.source])).toEqual([['Inferable.', 'latent']]);
  expect(advice).toEqual([]);
  const reasons = [
    'a change of mind',
    'not have been inferred',
    'is not in request 5',
    'not come before the cut',
    'no later request',
    'of what kind',
    'of what kind',
    'repeats request 6',
  ];
  expect(warnings).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
});

const TEST = { path: 'tests/test_out.py', text: 'def test_out():\n    assert open("out.csv").read()\n' };
const ADVISED = {
  items: [draftedItem('The tests pass.', { check: '{"kind":"tests","run":"python3 -m pytest"}' })],
  tests: [TEST],
  title: 'Print and save 3',
  request: 'Make train.py print 3, and write it to out.csv.',
  concerns: ['The columns are not given.'],
};

it('stores a title, a request, tests and concerns, which change nothing until they are accepted', async () => {
  const { api, engine, id } = await studyTask(REQUEST);
  await scriptedDrafter(api, () => ADVISED);
  const before = await api.tasks.get({ id });
  const { proposals, advice } = await api.proposals.draft({ id });
  expect(advice.map((proposal) => proposal.advice.kind)).toEqual(['concern', 'title', 'request', 'test']);
  expect(proposals[0].flags).toContain('This item needs these hidden tests to be accepted too: tests/test_out.py.');
  expect((await api.tasks.get({ id })).stamp).toBe(before.stamp);
  expect((await api.proposals.draft({ id })).added).toBe(0);

  await api.proposals.accept({ id, proposals: advice.map((proposal) => ({ id: proposal.id })) });
  const { text, parts } = await loadTask(engine.library, id);
  expect(text).toEqual({ ...before.text, title: ADVISED.title, request: ADVISED.request });
  expect(String(parts.checks.entries.get(TEST.path).content.read())).toBe(TEST.text);
  expect(parts.workspace.entries.has(TEST.path)).toBe(false);
});

it('does not let advice overwrite what the author has written since', async () => {
  const { api, id } = await studyTask(REQUEST);
  await scriptedDrafter(api, () => ADVISED);
  const [, title, request, test] = (await api.proposals.draft({ id })).advice.map((proposal) => ({ id: proposal.id }));
  await api.tasks.edit({ id, fields: { request: 'My words.' } });
  await addFiles(api, id, { [TEST.path]: 'Mine.' }, 'checks');
  const { stamp } = await api.tasks.get({ id });
  await expect(api.proposals.accept({ id, proposals: [title, request] })).rejects.toThrow('request has changed since');
  await expect(api.proposals.accept({ id, proposals: [title, test] })).rejects.toThrow('would replace a file');
  expect((await api.tasks.get({ id })).stamp).toBe(stamp);
  expect((await api.proposals.advice({ id })).every(({ state }) => state === 'open')).toBe(true);
});

it('leaves out a hidden test whose path is not a plain one in the workspace', async () => {
  const { api, id } = await studyTask(REQUEST);
  const paths = [
    '../a.py',
    '/a.py',
    '.git/hooks/a',
    'C:/a.py',
    'a\\b.py',
    '~/a.py',
    'a\nb.py',
    'train.py/a.py',
    'TRAIN.py',
    '',
  ];
  await scriptedDrafter(api, () => ({ items: [], tests: paths.map((path) => ({ path, text: 'pass' })) }));
  const { advice, warnings } = await api.proposals.draft({ id });
  expect([advice, warnings.length]).toEqual([[], paths.length]);
});
