// Mining projects that are broken in some way, through a kill, and with agents. All of it runs in the real sandbox.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { newApi } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles } from '../support/files.js';
import { functionFile, kindsByRequest, testFile, textkitSession, WorkSession } from '../support/mined-project.js';
import { startModelServer } from '../support/model-server.js';
import { anyQuote, fail, pass, scriptedJudge } from '../support/scripted-judge.js';

const PATIENCE = { timeout: 600_000, interval: 50 };
const requestsOf = ({ tasks }) => tasks.map(({ request }) => request).sort();
const rejection = (request, kind, reason) => ({ request, kind, reason: expect.stringMatching(reason) });

async function startCountingServer() {
  const server = http.createServer((_, reply) => reply.end(`${++server.requests}`)).listen(0, '127.0.0.1');
  server.requests = 0;
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return server;
}

/** Nothing lasts from one run in the sandbox to the next, so a test that has to pass and fail by turns reads this pipe. */
function startAlternating(pipe, passes = (answer) => answer % 2 === 0) {
  expect(spawnSync('mkfifo', [pipe]).status).toBe(0);
  let answers = 0;
  const timer = setInterval(() => {
    try {
      const descriptor = fs.openSync(pipe, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
      fs.writeSync(descriptor, passes(answers++) ? 'pass' : 'fail');
      fs.closeSync(descriptor);
    } catch (error) {
      // No test is reading.
      if (error.code !== 'ENXIO') throw error;
    }
  }, 1000);
  onTestFinished(() => clearInterval(timer));
}

it('loses only their own tasks to tests that hang, are flaky or need a network, and says why', async () => {
  const server = await startCountingServer();
  const shared = folderWith();
  startAlternating(path.join(shared, 'turns'));
  const read = `import('node:fs').then((fs) => fs.readFileSync('${shared}/turns', 'utf8'))`;
  const session = new WorkSession().turn('Run the tests.');
  session.writer.bash('npm test', { output: '# pass 1\n# fail 0' }).reply('They pass.');
  session
    .addMultiple('double', 2)
    .addFunction('wait', 'new Promise(() => setInterval(() => n, 1000))', { waits: 'return wait(1);' })
    .addFunction('ask', `fetch('http://127.0.0.1:${server.address().port}/' + n)`, { asks: 'return ask(1);' })
    .addFunction('echo', 'n', { echoes: `return ${read}.then((turn) => assert.match(echo(turn), /^pass/));` })
    .addMultiple('triple', 3);

  const report = await newUser().json('mine', session.save(), '--allow', shared, '--yes');
  expect(requestsOf(report)).toEqual([2, 6]);
  expect(report.rejected.toSorted((a, b) => a.request - b.request)).toMatchObject([
    { request: 1, kind: 'no-change' },
    rejection(3, 'cannot-run', /wait\.test\.js` does not end in \d+ seconds/),
    rejection(4, 'cannot-run', /ECONNREFUSED|fetch failed/),
    rejection(5, 'flaky', /Item hidden-tests is flaky/),
  ]);
  expect(server.requests).toBe(0);
});

it.for([[3], [2, 3]])(
  'takes out a test of existing behaviour that fails in run %s, and keeps the task',
  async (runs) => {
    const shared = folderWith();
    startAlternating(path.join(shared, 'turns'), (answer) => !runs.includes(answer));
    const read = `import('node:fs').then((fs) => fs.readFileSync('${shared}/turns', 'utf8'))`;
    const old = { steady: 'assert.ok(size);', wobbles: `return ${read}.then((turn) => assert.match(turn, /^pass/));` };
    const session = new WorkSession({
      'package.json': '{ "name": "sizes", "type": "module", "scripts": { "test": "node --test" } }\n',
      'src/size.js': functionFile('size', 'n'),
      'test/size.test.js': testFile('size', 'size', old),
    }).turn('Make size(n) in src/size.js give the absolute value.', {
      'src/size.js': functionFile('size', 'Math.abs(n)'),
      'test/absolute.test.js': testFile('size', 'size', { 'absolute value': 'assert.equal(size(-2), 2);' }),
    });

    const user = newUser();
    const { tasks } = await user.json('mine', session.save(), '--allow', shared, '--yes');
    expect(JSON.stringify(await user.json('mined', 'show', tasks[0].id))).toMatch(/wobbles","reason":"It is flaky/);
    const shown = JSON.stringify(await user.json('task', 'show', tasks[0].id));
    expect(shown).toMatch(/- test\/size\.test\.js > steady/);
    expect(shown).not.toMatch(/- test\/size\.test\.js > wobbles/);
  },
);

it('does not blame the workspace for a test that fails once', async () => {
  const shared = folderWith();
  startAlternating(path.join(shared, 'turns'), (answer) => answer > 0);
  const wobbles = `return import('node:fs').then((fs) => assert.match(fs.readFileSync('${shared}/turns', 'utf8'), /^pass/));`;
  const session = new WorkSession({
    'package.json': '{ "name": "sizes", "type": "module", "scripts": { "test": "node --test" } }\n',
    'src/size.js': functionFile('size', 'n'),
    'test/size.test.js': testFile('size', 'size', { wobbles }),
  }).turn('Run the tests.');
  session.writer.bash('npm test', { output: '# pass 1\n# fail 0' }).reply('They pass.');
  const log = session.addMultiple('double', 2).save();
  expect(requestsOf(await newUser().json('mine', log, '--allow', shared, '--yes'))).toEqual([2]);
});

it('holds only the edited files to a rule that the project already breaks elsewhere', async () => {
  const size = (body) => `package size\n\nfunc Size(n int) int {\n\treturn ${body}\n}\n`;
  const session = new WorkSession({
    'go.mod': 'module example.com/size\n\ngo 1.21\n',
    'AGENTS.md': 'Run `gofmt -l .` before you finish.\n',
    'size.go': size('n'),
    'untidy.go': 'package size\n\nvar  Untidy=1\n',
  }).turn('Make Size in size.go give the absolute value.', {
    'size.go': size('max(n, -n)'),
    'size_test.go':
      'package size\n\nimport "testing"\n\nfunc TestAbsoluteValue(t *testing.T) {\n\tif Size(-2) != 2 {\n\t\tt.Fail()\n\t}\n}\n',
  });
  const user = newUser();
  const { tasks } = await user.json('mine', session.save(), '--yes');
  const { items, mined } = await user.json('mined', 'show', tasks[0].id);
  expect(items.at(-1)).toMatchObject({ source: 'anchored', check: { run: '! gofmt -l size.go | grep .' } });
  expect(mined.controls.at(-1)).toMatchObject({ label: 'breaks-rules', failed: ['format'] });
});

it('loses only the tasks of a project that does not install, and mines them once its set-up is corrected', async () => {
  const user = newUser();
  const manifest = { type: 'module', dependencies: { gone: 'file:vendor/gone.tgz' } };
  const broken = new WorkSession({ 'package.json': JSON.stringify(manifest) }).addMultiple('double', 2);
  const sound = new WorkSession().addMultiple('triple', 3);
  const first = await user.json('mine', broken.save(), sound.save(), '--yes');
  expect(first).toMatchObject({
    tasks: [{ title: expect.stringContaining('triple') }],
    rejected: [rejection(1, 'install', /gone\.tgz/)],
  });
  expect((await user.run('mined', 'list', '--rejected')).stdout).toContain('cutpoint environment defaults');
  expect((await user.run('mine')).stderr).toContain('nothing new to try');

  await user.json('environment', 'defaults', broken.project, '--setup', '');
  const second = await user.json('mine', '--yes');
  expect(second).toMatchObject({ suite: first.suite, tasks: { length: 2 }, rejected: [] });
});

it('gives the same suite after kill -9 in mid-run as in one go', async () => {
  const log = textkitSession().addMultiple('double', 2).addMultiple('triple', 3).save();
  async function readSuite(user, { suite, ...report }) {
    const { tasks } = await user.json('suite', 'show', suite);
    const out = path.join(folderWith(), 'suite');
    await user.json('suite', 'save', suite, '--out', out);
    // The provenance has the time at which each task was cut.
    const files = Object.entries(readFiles(out)).filter(([name]) => !name.endsWith('provenance.json'));
    const all = (await user.json('tasks')).map(({ id }) => id).sort();
    return { report, all, pinned: tasks.map(({ task, version }) => [task, version]), files };
  }
  const steady = newUser();
  const expected = await readSuite(steady, await steady.json('mine', log, '--yes'));
  expect(expected.pinned).toHaveLength(4);

  const user = newUser();
  await user.json('import', log);
  const { api } = await newApi(user.library);
  const countTasks = async () => (await api.mining.report())?.tasks.length ?? 0;
  const isGrading = async () => (await api.jobs.list()).some(({ detail }) => detail.includes('grading the controls'));
  for (const isDue of [isGrading, async () => (await countTasks()) > 0]) {
    const { child, ended } = user.start('mine', log, '--yes');
    await expect.poll(isDue, PATIENCE).toBe(true);
    child.kill('SIGKILL');
    expect((await ended).signal).toBe('SIGKILL');
  }
  const kept = await countTasks();
  const resumed = await user.run('mine', log, '--yes', '--json');
  expect(resumed.stderr).toContain(`of which ${4 - kept} will be tried`);
  expect(await readSuite(user, JSON.parse(resumed.stdout))).toEqual(expected);
  expect((await user.run('library', 'verify')).status).toBe(0);
});

const writes = (files) =>
  Object.entries(files)
    .map(([name, text]) => `mkdir -p ${path.dirname(name)}; cat > ${name} <<'END'\n${text}\nEND\n`)
    .join('');

/** A scripted agent, which runs the first script whose word is in `file`. */
async function addAgent(user, name, file, scripts) {
  const branches = Object.entries(scripts).map(
    ([word, script]) => `if grep -q ${word} ${file}; then\n${script}\nexit; fi`,
  );
  await user.json('setup', 'add', name, '--command', `${branches.join('\n')}\nexit 9`);
}

const BRIEF = 'attachments/mining/instruction.md';
const writesTest = (name, line) => writes({ [`test/${name}.test.js`]: testFile(name, name, { [name]: line }) });

it('has an author write tests for work without any, within its budget and through the same gates', async () => {
  const user = newUser();
  const session = new WorkSession().addFunction('double', '2 * n').addFunction('triple', '3 * n');
  const log = session.addFunction('half', 'n / 2').save();
  await addAgent(user, 'author', BRIEF, {
    half: writes({ 'mining.json': '{ "unsuitable": "It is a chore." }' }),
    triple: writesTest('triple', 'assert.equal(triple(2), 7);'),
    double: writesTest('double', 'assert.equal(double(2), 4);') + writes({ 'mining.json': '{ "title": "Doubling" }' }),
  });
  const mine = (budget, ...more) => user.run('mine', log, '--author', 'author', '--budget', budget, '--json', ...more);
  expect(await mine(2)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('writes checks, in at most 2 runs'),
  });

  const first = JSON.parse((await mine(1, '--yes')).stdout);
  expect(first).toMatchObject({
    tasks: [{ request: 1, title: 'Doubling' }],
    warnings: ['The budget is spent. Run it again to give author 2 more units.'],
  });
  expect(kindsByRequest(first)).toEqual({ 2: 'no-tests', 3: 'no-tests' });
  const card = await user.json('mined', 'show', first.tasks[0].id);
  expect(card).toMatchObject({ tests: ['test/double.test.js'], mined: { author: 'author' } });

  expect(JSON.parse((await mine(2, '--yes')).stdout)).toMatchObject({
    tasks: first.tasks,
    rejected: [rejection(2, 'cannot-run', /6 !== 7/), rejection(3, 'unauthored', /author says: It is a chore/)],
    warnings: [],
  });
  expect((await mine(2)).stderr).toContain('nothing new to try');
  expect(await user.json('sessions')).toHaveLength(1);
});

it('stops at an author that cannot work, and blames no unit', async () => {
  const user = newUser();
  await user.json('setup', 'add', 'expired', '--command', 'echo Please log in; exit 1');
  const log = new WorkSession().addFunction('double', '2 * n').save();
  const failed = await user.run('mine', log, '--author', 'expired', '--yes');
  expect(failed).toMatchObject({ status: 2, stderr: expect.stringContaining('expired failed') });
  expect(kindsByRequest(await user.json('mined', 'list'))).toEqual({ 1: 'no-tests' });
});

async function addJudge(user, decide) {
  const server = await startModelServer(scriptedJudge(decide));
  onTestFinished(server.close);
  const { name, provider, model, url } = server.settings();
  await user.json('model', 'add', name, provider, model, '--url', url, '--window', 200_000);
  await user.json('model', 'use', 'draft');
}

it('makes a task of writing from an author’s judged items, if there is a judge', async () => {
  const user = newUser();
  const fact = 'It splits at single spaces.';
  const session = new WorkSession().turn('Write a README that explains how countWords works.', {
    'README.md': `${fact}\n`,
  });
  const items = ['says where the text is divided', 'names the separator', 'has a diagram'];
  const answer = { items: items.map((text) => ({ text: `The README ${text}.` })) };
  await addAgent(user, 'author', BRIEF, { README: writes({ 'mining.json': JSON.stringify(answer) }) });
  const mine = (...more) => user.json('mine', session.save(), '--author', 'author', '--yes', ...more);
  expect((await mine()).rejected).toMatchObject([rejection(1, 'unauthored', /need an LLM judge/)]);

  await addJudge(user, ({ input }) =>
    anyQuote(input)?.text === fact && !input.includes('has a diagram') ? pass(anyQuote(input)) : fail('It does not.'),
  );
  const { tasks } = await mine('--retry');
  const { mined, ...card } = await user.json('mined', 'show', tasks[0].id);
  expect(card.items).toMatchObject(answer.items.slice(0, 2).map((item) => ({ ...item, check: { kind: 'judge' } })));
  expect(mined.dropped).toMatchObject([{ test: 'The README has a diagram.' }]);
  expect(mined.controls.filter(({ failed }) => failed.length === 0)).toMatchObject([{ label: 'Reference' }]);
});

it('has a solver work blind, and flags the tests that fail a solution which the judge finds sound', async () => {
  const user = newUser();
  const session = new WorkSession().addMultiple('double', 2).addMultiple('triple', 3).addMultiple('tenfold', 10);
  const solves = (name, body) =>
    `test ! -e test/${name}.test.js -a ! -e src/${name}.js || exit 8\n${writes({ [`src/${name}.js`]: functionFile(name, body) })}`;
  await addAgent(user, 'solver', '"$CUTPOINT_INSTRUCTION"', {
    tenfold: solves('tenfold', 'n'),
    triple: solves('triple', 'String(3 * n)'),
    double: solves('double', 'n + n'),
  });
  await addJudge(user, ({ input }) =>
    input.includes('String(3') ? pass(anyQuote(input)) : fail('It is not tenfold.'),
  );
  const mine = (...more) => user.json('mine', session.save(), '--solver', 'solver', '--yes', ...more);
  const readConcerns = async ({ tasks }) => {
    const cards = await Promise.all(tasks.map(({ id }) => user.json('mined', 'show', id)));
    return Object.fromEntries(cards.map(({ request, mined }) => [request, mined.concerns]));
  };
  expect(await readConcerns(await mine())).toEqual({
    1: [],
    2: [expect.stringMatching(/may be unfair: solver’s blind solution, which the judge finds sound,.*triple/)],
    3: [],
  });

  session.addMultiple('sixfold', 6).addMultiple('ninefold', 9);
  const { 4: one, 5: other } = await readConcerns(await mine('--budget', 1));
  expect([...one, ...other].sort()).toEqual([
    'It was not solved blind, since the budget was spent.',
    expect.stringMatching(/^It was not solved blind\. solver failed/),
  ]);
});
