import { expect, it, onTestFinished, vi } from 'vitest';
import * as unitMining from '../../src-main/features/mining/mine-unit';
import { newApi } from '../support/api.js';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith, readFiles } from '../support/files.js';
import { functionFile, kindsByRequest, testFile, textkitSession, WorkSession } from '../support/mined-project.js';
import { sampleLibrary } from '../support/sample.js';

const mine = async (session, input) => (await newApi()).api.mining.run({ paths: [session.save()], ...input });

it('makes fair, validated tasks of a session, and takes a review', async () => {
  const { api } = await newApi();
  const session = textkitSession();
  const paths = [session.save()];
  expect(await api.mining.plan({ paths })).toMatchObject({
    untried: 2,
    projects: [{ project: session.project, units: 2, tests: [expect.stringContaining('node --test')] }],
  });
  const report = await api.mining.run({ paths });
  expect(report.tasks.map(({ request }) => request)).toEqual([4, 2]);
  expect(kindsByRequest(report)).toEqual({ 6: 'no-tests' });
  const pinned = (await api.suites.get({ suite: report.suite })).tasks;
  expect(pinned.map(({ task }) => task)).toEqual(report.tasks.map(({ id }) => id));
  const [counting, slug] = await Promise.all(report.tasks.map(({ id }) => api.mining.card({ id })));

  // The interface is stated, and the recorded agent's helper and wording are not tested.
  expect(slug.instruction).toContain("export function slugify(title, separator = '-')");
  expect(slug.instruction).toContain('- takes another separator');
  expect(slug.instruction).not.toMatch(/_stripMarks|toLowerCase|Nothing here/);
  expect(slug.mined.dropped).toMatchObject([{ test: 'refuses a blank title', inPart: true }, { test: 'strips marks' }]);
  expect(slug.mined.nearMisses).toEqual([1, 6].map((line) => ({ path: 'src/slug.js', line, caught: true })));
  expect(slug.items).toMatchObject([
    { source: 'contract', check: { kind: 'tests', expect: { length: 3 } } },
    { source: 'inherited', basis: { request: 1 }, check: { kind: 'unchanged', path: 'data/stop-words.txt' } },
  ]);
  expect(slug.mined.controls.filter(({ failed }) => failed.length === 0)).toMatchObject([
    { label: 'Reference', runs: 3 },
  ]);
  const out = `${folderWith()}/task`;
  await api.tasks.saveFolder({ id: slug.id, out });
  const grade = async (files) => {
    const folder = folderWith({ ...readFiles(`${out}/workspace`), ...files });
    return (await api.results.grade({ task: slug.id, delivery: { folder } })).score.allPass;
  };
  const another = (check) =>
    `export const slugify = (text, by = '-') => {\n  ${check}\n  return text.toLowerCase().replaceAll(' ', by);\n};\n`;
  expect(await grade({ 'src/slug.js': another(`if (!text.trim()) throw new RangeError('blank');`) })).toBe(true);
  expect(await grade({ 'src/slug.js': another('') })).toBe(false);

  // The correction could have been inferred, and the first attempt fails its test.
  expect(counting.instruction).not.toContain('Cover these cases');
  expect(counting.items.map(({ id, source }) => [id, source])).toEqual([
    ['hidden-tests', 'contract'],
    ['corrected', 'latent'],
    ['no-regression', 'norm'],
    ['protected', 'inherited'],
  ]);
  expect(counting.items.map(({ check }) => check.retries)).toEqual([undefined, undefined, 2, undefined]);
  const first = await api.results.grade({ task: counting.id, delivery: 'original' });
  expect(first.items.filter(({ verdict }) => verdict === 'fail')).toMatchObject([{ id: 'corrected' }]);

  await api.mining.decide({ id: slug.id, decision: 'approve' });
  await api.mining.decide({ id: counting.id, decision: 'reject' });
  const again = await api.mining.run({ paths });
  expect(again).toMatchObject({ suite: report.suite, tasks: [{ id: slug.id, status: 'approved' }] });
  expect(kindsByRequest(again)).toEqual({ 4: 'reviewed', 6: 'no-tests' });
  expect((await api.suites.get({ suite: report.suite })).tasks).toMatchObject([{ task: slug.id, outdated: false }]);
  await api.mining.decide({ id: counting.id, decision: 'undecided' });
  expect((await api.suites.get({ suite: report.suite })).tasks).toHaveLength(2);

  session.addMultiple('double', 2).save();
  expect(await api.mining.plan({ paths })).toMatchObject({ untried: 1 });
});

it('rejects work whose tests pass without it', async () => {
  const before = functionFile('double', 'n + n');
  const session = new WorkSession({ 'package.json': '{ "type": "module" }', 'src/double.js': before });
  expect(await mine(session.addMultiple('double', 2))).toMatchObject({
    suite: null,
    tasks: [],
    rejected: [{ kind: 'no-failing-test', reason: expect.stringContaining('passes on the untouched') }],
  });
});

it('rejects work whose folder got new tests from another session meanwhile', async () => {
  const own = new WorkSession();
  own.writer.request('Add double(n) to src/double.js, which gives 2 * n.');
  const other = new ClaudeLog({ cwd: own.project, id: 'other' });
  const write = (writer, name, factor) => {
    const tests = testFile(name, name, { [name]: `assert.equal(${name}(1), ${factor});` });
    const files = { [`src/${name}.js`]: functionFile(name, `${factor} * n`), [`test/${name}.test.js`]: tests };
    for (const [file, text] of Object.entries(files)) own.put(file, text, writer.write(file, text).now - 50);
    return writer.reply('Done.');
  };
  other.now = own.writer.now;
  own.writer.now = write(other.request('Add triple(n) to src/triple.js, which gives 3 * n.'), 'triple', 3).now;
  write(own.writer, 'double', 2);
  const { api } = await newApi();
  expect(await api.mining.run({ paths: [own.save(), other.save(own.home)] })).toMatchObject({
    tasks: [{ title: expect.stringContaining('triple') }],
    rejected: [{ kind: 'unfair', reason: expect.stringContaining('session brought these in: triple.') }],
  });
});

it('rejects a workspace that fails the tests which the log saw pass', async () => {
  const session = new WorkSession().turn('Run the tests.');
  session.writer.bash('npm test', { output: '# pass 1\n# fail 0' }).reply('They pass.');
  session.addMultiple('double', 2);
  session.put('src/words.js', 'export const countWords = () => 0;\n', session.writer.now + 86_400_000);
  expect((await mine(session)).rejected[0]).toMatchObject({
    kind: 'unhealthy',
    reason: expect.stringContaining('test/words.test.js'),
  });
});

it('plans the sample with no install and no host, and leaves it out once there are real sessions', async () => {
  const { api } = await newApi(await sampleLibrary());
  const plan = await api.mining.plan({});
  expect(plan).toMatchObject({ untried: 1, hosts: [], projects: [{ name: 'pegasos-repro', setup: undefined }] });
  const { sessions } = await api.sessions.import({ paths: [textkitSession().save()] });
  expect((await api.mining.plan({})).sessions).toEqual([sessions[0].id]);
  expect(await api.mining.plan({ paths: plan.sessions })).toEqual(plan);
});

it('goes on after a bug in one unit, and stops for a full disk without blaming the unit', async () => {
  const { api } = await newApi();
  const paths = [new WorkSession().addMultiple('double', 2).addMultiple('triple', 3).save()];
  const failing = vi.spyOn(unitMining, 'mineUnit');
  onTestFinished(() => failing.mockRestore());
  failing.mockRejectedValue(Object.assign(new Error('no space left on device'), { code: 'ENOSPC' }));
  await expect(api.mining.run({ paths })).rejects.toMatchObject({ code: 'disk-full' });
  expect(await api.mining.report()).toMatchObject({ untried: 2, rejected: [] });

  failing.mockRejectedValue(new TypeError('a bug'));
  const fault = { kind: 'fault', reason: expect.stringContaining('TypeError: a bug') };
  expect(await api.mining.run({ paths })).toMatchObject({
    rejected: [fault, fault],
    warnings: [expect.stringContaining('failed on 2 units')],
  });
  expect(await api.mining.plan({ paths })).toMatchObject({ untried: 0 });
  expect(await api.mining.plan({ paths, retry: true })).toMatchObject({ untried: 2 });
});

it('keeps the author’s repair of the cut in the reference', async () => {
  const { api } = await newApi();
  const work = new WorkSession();
  const before = `// Words.\n\n${work.files['src/words.js']}`;
  const after = `${before}\n${functionFile('double', '2 * n')}`;
  work.turn('Put a heading on src/words.js.', { 'src/words.js': before });
  work.turn('Add double(n) to src/words.js, which gives 2 * n.', {
    'src/words.js': after,
    'test/double.test.js': testFile('double', 'words', { doubles: 'assert.equal(double(2), 4);' }),
  });
  const log = work.save();
  await api.sessions.import({ paths: [log] });
  const [{ id: session }] = await api.sessions.list();
  const repair = (text) => text.replace('Words.', 'Repaired.');
  await api.workspace.decide({
    session,
    at: 2,
    path: 'src/words.js',
    choose: { choice: 'text', text: repair(before) },
  });
  const [{ id }] = (await api.mining.run({ paths: [log] })).tasks;
  expect((await api.tasks.file({ id, part: 'reference', path: 'src/words.js' })).view.text).toBe(repair(after));
});
