import { expect, it } from 'vitest';
import { cutInsideWrite, newApi, smallStudy } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { unpackRecording } from '../support/files.js';
import { fault } from '../support/model-server.js';
import { scriptedDrafter } from './support.js';

const ranked = async (log) => (await (await newApi()).api.suggestions.list({ session: log })).suggestions;

it('has every corrected request of the long recording among its top eight, with the reasons', async () => {
  const { log, project, truth } = unpackRecording('claude-code-study');
  const { suggestions } = await (await newApi()).api.suggestions.list({ session: log, project, limit: 8 });
  expect(suggestions).toHaveLength(8);
  expect(suggestions.flatMap(({ correctedIn }) => correctedIn ?? []).sort()).toEqual(
    truth.labels.corrections.toSorted(),
  );
  const repair = suggestions.find(({ request }) => request === 23);
  expect(repair.reasons.map(({ kind }) => kind)).toEqual(['work', 'tests', 'corrected', 'rules', 'workspace']);
});

it('judges a request by the work that followed, not by its length', async () => {
  const log = new ClaudeLog()
    .request('Explain the design to me at great length. '.repeat(40))
    .reply('Shall I build it?');
  log.request('yes, start implementing').write('a.py', 'a').write('b.py', 'b').bash('python a.py').reply('Built.');
  log.request('Please list every file that there is in this project now.').bash('ls').reply('Two.');
  expect((await ranked(log.save())).map(({ request }) => request)).toEqual([2, 3]);
});

it.each([
  ["That's not what I asked for.", 3],
  ['You forgot the header row.', 3],
  ['不对，表头错了。', 3],
  ['Das ist falsch.', 3],
  ['Bu yanlış olmuş.', undefined],
])('ranks first the request whose work “%s” goes back over', async (complaint, correctedIn) => {
  const log = new ClaudeLog().request('Write a loader.').write('load.py', '1').reply('Done.');
  log.request('Write a table.').write('table.py', '1').reply('Done.');
  log.request(complaint).edit('table.py', '1', '2', { before: '1' }).reply('Mended.');
  const [first] = await ranked(log.save());
  expect([first.request, first.correctedIn]).toEqual([2, correctedIn]);
});

it('says when the workspace is not sound', async () => {
  const { api } = await newApi();
  const { suggestions } = await api.suggestions.list({ session: cutInsideWrite() });
  const { soundness } = suggestions.find(({ request }) => request === 1);
  expect(soundness).toMatchObject({ request: 1, refused: false });
  const log = new ClaudeLog()
    .request('Write half.txt.')
    .call('Write', { file_path: '/work/project/half.txt', content: 'x' });
  log
    .request('And run it.', { midTurn: true })
    .result('File created successfully', { at: log.now + 1000 })
    .bash('sh half.txt');
  const last = (await ranked(log.save())).at(-1);
  expect(last).toMatchObject({ request: 2, soundness: { refused: true } });
  expect(last.reasons).toContainEqual(expect.objectContaining({ kind: 'workspace', points: -4 }));
});

it('ranks a whole library, sees a log grow, and marks what is cut already', async () => {
  const { api } = await newApi();
  const one = smallStudy({ id: 'one' });
  const two = smallStudy({ id: 'two' });
  await api.sessions.import({ paths: [one.log, two.log] });
  const before = await api.suggestions.list();
  expect(new Set(before.suggestions.map(({ session }) => session)).size).toBe(2);

  two.writer.request('No, that is wrong.').edit('notes.md', '42', '43', { before: 'Seed 42.\n' }).save(two.home);
  const { id } = await api.tasks.cut({ session: two.log, at: 3 });
  const after = await api.suggestions.list({ limit: 1 });
  expect(after).toMatchObject({ total: before.total, suggestions: [{ request: 3, corrections: [4], tasks: [id] }] });
});

it('gets a title and stages from a model, and keeps the ranking if it fails', async () => {
  const { api } = await newApi();
  const order = { session: smallStudy().log, limit: 1 };
  const server = await scriptedDrafter(api, () => fault.wrongKey());
  const failed = await api.suggestions.list(order);
  expect(failed).toMatchObject({ suggestions: [{ stages: [] }], warnings: [expect.stringContaining('no title')] });
  server.script = () => ({ title: 'Write the trainer', stages: ['code'] });
  expect((await api.suggestions.list(order)).suggestions).toEqual([
    { ...failed.suggestions[0], title: 'Write the trainer', stages: ['code'] },
  ]);
});
