import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createSuite } from '../../../src-main/features/rollouts/suite-store';
import { newApi, rubricOf } from '../../support/api.js';
import { newUser } from '../../support/cli.js';
import { folderWith, readFiles } from '../../support/files.js';
import { configOf } from './containers.js';
import { exported, INSTRUCTION, taskFolder } from './support.js';

const newOut = () => path.join(folderWith(), 'dataset');
const namesIn = (archive) => execFileSync('tar', ['-tf', archive], { encoding: 'utf8' }).trim().split('\n').sort();

test("a task has Harbor's layout, with a verifier of its own", async () => {
  const { api } = await newApi();
  const { folder, name } = await exported(api, taskFolder({ runs: { kind: 'command', run: 'true', timeout: 900 } }));
  expect(name).toMatch(/^print-two-deja-vu-[\da-f]{12}$/);
  expect(Object.keys(readFiles(folder))).toEqual(
    expect.arrayContaining([
      'task.toml',
      'instruction.md',
      'environment/Dockerfile',
      'tests/Dockerfile',
      'tests/test.sh',
    ]),
  );
  expect(configOf(folder)).toMatchObject({
    artifacts: [{ source: '/app' }, { source: '/logs/agent/trajectory.json' }],
    task: { name: `cutpoint/${name}`, description: 'Print "two" – déjà vu' },
    agent: { timeout_sec: 300, network_mode: 'allowlist', allowed_hosts: [] },
    verifier: { environment_mode: 'separate', timeout_sec: 2400, environment: { network_mode: 'no-network' } },
  });
});

test('nothing private reaches the agent, and the recorded session is not exported at all', async () => {
  const { api } = await newApi();
  const task = taskFolder(
    { secret: { kind: 'contains', path: 'train.py', text: 'HIDDEN-rubric' } },
    {
      'private/checks/answer.py': 'HIDDEN-check',
      'private/reference/train.py': 'HIDDEN-reference',
      'private/original/train.py': 'RECORDED-original',
      'private/provenance.json': JSON.stringify({ project: '/RECORDED-project' }),
    },
  );
  fs.symlinkSync('../private/rubric.yaml', path.join(task, 'workspace/peek'));
  const { folder, warnings } = await exported(api, task);
  const holding = (word) =>
    Object.entries(readFiles(folder, 'latin1')).flatMap(([name, text]) => (text.includes(word) ? name : []));
  expect(holding('HIDDEN-').sort()).toEqual(['solution/changed.tar', 'tests/checks.tar', 'tests/task.json']);
  expect(holding('RECORDED-')).toEqual([]);
  expect(namesIn(path.join(folder, 'environment/workspace.tar'))).toEqual(['./train.py']);
  expect(warnings).toEqual([expect.stringMatching(/lead out of the workspace: peek/)]);
});

test('the agent reaches further hosts only if they are asked for', async () => {
  const { api } = await newApi();
  const agent = async (options) => configOf((await exported(api, taskFolder(), options)).folder).agent;
  expect(await agent({ hosts: ['pypi.org'] })).toMatchObject({
    network_mode: 'allowlist',
    allowed_hosts: ['pypi.org'],
  });
  expect(await agent({ internet: true })).toEqual({ timeout_sec: 300 });
});

test('a dependency folder stays behind, unless the project tracks files in it or a check looks into it', async () => {
  const { api } = await newApi();
  const excludes = async (...task) => configOf((await exported(api, taskFolder(...task))).folder).artifacts[0].exclude;
  expect(await excludes(undefined, { 'workspace/core/Cargo.toml': '' })).toEqual(
    expect.arrayContaining(['*/node_modules/*', '*/.venv/*', './core/target/*/*']),
  );
  expect(await excludes({ built: { kind: 'exists', path: '.venv/bin/tool' } })).not.toContain('*/.venv/*');
  expect(await excludes({ clean: { kind: 'absent', path: '.venv' } })).toContain('*/.venv/*');
});

test('`--image` sets the base of all tasks, of a project or of one task', async () => {
  const user = newUser();
  const of = (project, text) =>
    taskFolder(
      { says: { kind: 'contains', path: 'train.py', text } },
      { 'private/provenance.json': JSON.stringify({ project }) },
    );
  const tasks = [of('/work/vision', 'a'), of('/work/vision', 'b'), of('/work/audio', 'c')];
  const images = [`${tasks[0]}=one:1`, 'vision=cuda:12', 'debian:13'].flatMap((image) => ['--image', image]);
  const { out, tasks: written } = await user.json('export', ...tasks, '--out', 'dataset', ...images);
  const bases = (folder) =>
    written.map(({ name }) => readFiles(path.join(out, name, folder)).Dockerfile.split('\n')[0]);
  expect(bases('environment')).toEqual(['FROM one:1', 'FROM cuda:12', 'FROM debian:13']);
  expect(bases('tests')).toEqual(bases('environment'));
});

test('`--image` knows a project by the folder that its log recorded', async () => {
  const { api } = await newApi();
  const session = { id: 's-1', format: 'codex', nativeId: '1', root: '/home/me/vision', scripted: false };
  const task = taskFolder(undefined, { 'private/provenance.json': JSON.stringify({ session, project: '/copy' }) });
  const { folder } = await exported(api, task, { images: { vision: 'cuda:12' } });
  expect(readFiles(folder)['environment/Dockerfile']).toMatch(/^FROM cuda:12\n/);
});

test('prebuilt images are named after their content, and the rubric is only in the verifier’s', async () => {
  const { api } = await newApi();
  const prebuilt = 'localhost:5000/me/tasks';
  const first = await exported(api, taskFolder(), { prebuilt });
  const other = await exported(api, taskFolder({ other: { kind: 'exists', path: 'x' } }), { prebuilt });
  expect(configOf(first.folder)).toMatchObject({
    environment: { docker_image: first.images.environment },
    verifier: { environment: { docker_image: first.images.tests } },
  });
  expect(other.images.tests).not.toBe(first.images.tests);
  const files = readFiles(path.dirname(first.folder));
  expect(files['push-images.sh']).toContain(`-t '${first.images.environment}' ${first.name}/environment\n`);
  expect(JSON.parse(files['registry.json'])[0].tasks).toEqual([
    { name: first.name, git_url: `file://${path.dirname(first.folder)}`, path: first.name },
  ]);
});

test('the workspace keeps its mess', async () => {
  const { api } = await newApi();
  const task = taskFolder(undefined, {
    'workspace/notes.md~': '',
    'workspace/@list': '',
    'workspace/.git/HEAD': 'ref',
  });
  fs.mkdirSync(path.join(task, 'workspace/empty'));
  expect(namesIn(path.join((await exported(api, task)).folder, 'environment/workspace.tar'))).toEqual(
    ['.git/', '.git/HEAD', '@list', 'empty/', 'notes.md~', 'train.py'].map((name) => `./${name}`),
  );
});

test('an archive unpacks to the workspace, whatever the names, sizes and modes of its files', async () => {
  const { api } = await newApi();
  const long = `${'déjà-vu/'.repeat(40)}${'n'.repeat(200)}`;
  const sized = [0, 511, 512, 513, 3 << 20].map((size) => [`size/${size}`, 'ab\n'.repeat(size).slice(0, size)]);
  const files = [...sized, [long, 'long'], ['n'.repeat(98), 'just fits'], ['new\nline', 'odd'], ['run.sh', 'true']];
  const task = taskFolder(undefined, Object.fromEntries(files.map(([name, text]) => [`workspace/${name}`, text])));
  const workspace = path.join(task, 'workspace');
  fs.chmodSync(path.join(workspace, 'run.sh'), 0o755);
  fs.symlinkSync(long, path.join(workspace, 'link'));
  const { folder } = await exported(api, task);
  for (const archive of ['environment/workspace.tar', 'tests/workspace.tar']) {
    const out = folderWith();
    execFileSync('tar', ['-xf', path.join(folder, archive), '-C', out]);
    expect(readFiles(out)).toEqual(readFiles(workspace));
    expect(fs.readlinkSync(path.join(out, 'link'))).toBe(long);
    expect(['run.sh', 'train.py'].map((name) => fs.statSync(path.join(out, name)).mode & 0o100)).toEqual([0o100, 0]);
  }
});

test('a suite is exported at the versions that it pins, under the names that their folders would have', async () => {
  const { api, engine } = await newApi();
  const folder = taskFolder();
  const { id } = await api.tasks.importFolder({ folder });
  createSuite(engine.library, 'pinned', [{ task: id, version: 1 }]);
  await api.tasks.edit({ id, fields: { rubric: rubricOf({ other: { kind: 'exists', path: 'x' } }) } });
  const { tasks } = await api.harbor.export({ suite: 'pinned', out: newOut() });
  expect(tasks).toMatchObject([{ version: 1, name: (await exported(api, folder)).name }]);
  expect((await exported(api, id)).name).not.toBe(tasks[0].name);
});

test('the Background can be withheld', async () => {
  const { api } = await newApi();
  const instruction = async (options) =>
    readFiles((await exported(api, taskFolder(), options)).folder)['instruction.md'];
  expect(await instruction()).toBe(INSTRUCTION);
  expect(await instruction({ withheld: true })).toBe('## Request\n\nMake it print 2.\n');
});

test('bad input names its cause, and leaves nothing behind', async () => {
  const { api } = await newApi();
  const task = taskFolder();
  const out = newOut();
  const used = folderWith({ 'mine.txt': 'kept' });
  const attempt = (ids, more) => expect(api.harbor.export({ tasks: ids.map((id) => ({ id })), out, ...more })).rejects;
  await attempt([]).toThrow('nothing to export');
  await attempt([task, taskFolder({})]).toThrow('has no items');
  await attempt([task, task]).toThrow('is given twice');
  await attempt([task, 't-123']).toThrow('no task t-123');
  await attempt([task], { image: 'python\nRUN x' }).toThrow("must be an image's name");
  await attempt([task], { images: { vison: 'cuda:12' } }).toThrow('vison, which is no task or project');
  await attempt([task], { hosts: ['pypi.org:443'] }).toThrow('on all its ports');
  await attempt([task], { prebuilt: 'me/tasks:1' }).toThrow('without a tag');
  await attempt([task], { out: used }).toThrow('not an empty folder');
  await attempt([task], { out: path.join(task, 'workspace/dataset') }).toThrow('lies inside');
  expect(fs.readdirSync(path.dirname(out))).toEqual([]);
  expect(readFiles(used)).toEqual({ 'mine.txt': 'kept' });
});

test('`cutpoint export` takes a folder, and warns of a draft’s problems', async () => {
  const user = newUser();
  const task = taskFolder(undefined, {
    'workspace/notes.md': 'Write to ana@uni-lab.de.',
  });
  const { status, stderr } = await user.run('export', task, '--format', 'harbor', '--out', 'dataset');
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^warning: .* is a draft\./m)]);
  expect(fs.readdirSync(path.join(user.cwd, 'dataset'))).toEqual([expect.stringMatching(/^print-two/)]);
});
