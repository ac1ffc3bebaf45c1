import { expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles } from '../support/files.js';
import { testFile, textkitSession, WorkSession } from '../support/mined-project.js';

const kindsByRequest = ({ rejected }) => Object.fromEntries(rejected.map(({ request, kind }) => [request, kind]));
const mine = async (session, input) => (await newApi()).api.mining.run({ paths: [session.save()], ...input });

const double = (body) => `export function double(n) {\n  return ${body};\n}\n`;
const doubleTests = (tests) => ({ 'test/double.test.js': testFile('double', 'double', tests) });
const DOUBLES = { 'doubles a number': 'assert.equal(double(2), 4);' };
const ASK_DOUBLE = 'Add double(n) to src/double.js, which doubles a number.';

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
  const [counting, slug] = await Promise.all(report.tasks.map(({ id }) => api.mining.card({ id })));

  // The interface is stated, and the recorded agent's helper and wording are not tested.
  expect(slug.instruction).toContain("export function slugify(title, separator = '-')");
  expect(slug.instruction).toContain('- takes another separator');
  expect(slug.instruction).not.toMatch(/_stripMarks|toLowerCase|Nothing here/);
  expect(slug.mined.dropped).toMatchObject([{ test: 'refuses a blank title', inPart: true }, { test: 'strips marks' }]);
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

  session.turn(ASK_DOUBLE, { 'src/double.js': double('2 * n'), ...doubleTests(DOUBLES) }).save();
  expect(await api.mining.plan({ paths })).toMatchObject({ untried: 1 });
});

it.each([
  [
    'cannot-run',
    /ECONNREFUSED|fetch failed/,
    double('2 * n'),
    { 'asks a server': `return fetch('http://127.0.0.1:9999').then(double);` },
  ],
  ['no-failing-test', /passes on the untouched/, `${double('2 * n')}// Exact.\n`, DOUBLES],
])('rejects a unit as %s, and says why', async (kind, reason, code, tests) => {
  const session = new WorkSession({ 'package.json': '{ "type": "module" }', 'src/double.js': double('n + n') });
  const report = await mine(session.turn(ASK_DOUBLE, { 'src/double.js': code, ...doubleTests(tests) }));
  expect(report).toMatchObject({ suite: null, tasks: [], rejected: [{ kind, reason: expect.stringMatching(reason) }] });
});

it('rejects only the units of a project that does not install, and tries them again once its defaults change', async () => {
  const { api } = await newApi();
  const session = new WorkSession().turn(ASK_DOUBLE, { 'src/double.js': double('2 * n'), ...doubleTests(DOUBLES) });
  const paths = [session.save()];
  await api.sessions.import({ paths });
  await api.environments.setDefaults({ project: session.project, setup: 'echo no such package; exit 3' });
  expect((await api.mining.run({ paths })).rejected).toMatchObject([
    { kind: 'install', reason: expect.stringContaining('no such package') },
  ]);
  await api.environments.setDefaults({ project: session.project, setup: '' });
  expect((await api.mining.run({ paths })).tasks).toHaveLength(1);
});

it('rejects a workspace that fails the tests which the log saw pass', async () => {
  const session = new WorkSession().turn('Run the tests.');
  session.writer.bash('npm test', { output: '# pass 1\n# fail 0' }).reply('They pass.');
  session.turn(ASK_DOUBLE, { 'src/double.js': double('2 * n'), ...doubleTests(DOUBLES) });
  session.put('src/words.js', 'export const countWords = () => 0;\n', session.writer.now + 86_400_000);
  expect((await mine(session)).rejected[0]).toMatchObject({
    kind: 'unhealthy',
    reason: expect.stringContaining('counts words'),
  });
});

it('runs nothing until the user agrees, and says what to do if there is no task', async () => {
  const user = newUser();
  const refused = await user.run('mine', textkitSession().save());
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/node --test[^]*Nothing was run/) });
  expect(await user.json('tasks')).toEqual([]);
  const prose = new WorkSession().turn('Write a README for the project.', { 'README.md': '# Textkit\n' });
  expect((await user.run('mine', prose.save(), '--yes')).stderr).toMatch(/No task was found[^]*Choose an agent/);
});
