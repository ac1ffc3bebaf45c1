// Installs the committed HEAD as a stranger would, and does the main job in an empty home. It needs npm's registry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectScriptToWork, outputOf } from '../hosts/scripts/support.js';
import { folderWith, ROOT } from '../support/files.js';

let [npmEnv, source, tarball] = [];

const npm = (cwd, args, options) => outputOf('npm', args, { cwd, env: npmEnv, ...options });

beforeAll(() => {
  const node = path.resolve(process.execPath, '../..');
  npmEnv = {
    PATH: process.env.PATH,
    HOME: folderWith(),
    // A prefix of our own would hide the system's settings.
    npm_config_globalconfig: outputOf('npm', ['config', 'get', 'globalconfig']).trim(),
    npm_config_prefer_offline: 'true',
    npm_config_fetch_retries: '1',
    npm_config_audit: 'false',
    // Node 20 compiles SQLite at each install.
    ...(fs.existsSync(path.join(node, 'include/node')) && { npm_config_nodedir: node }),
    ...{ CFLAGS: '-O0', CXXFLAGS: '-O0', JOBS: '2' },
  };
  source = folderWith();
  outputOf('git', ['clone', '--quiet', ROOT, source]);
  tarball = path.join(source, npm(source, ['pack', '--silent']).trim());
});

async function expectMainJobToWork(command) {
  const [home, cwd] = [folderWith(), folderWith()];
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home } };
  const cutpoint = (args, status) => JSON.parse(outputOf(command, [...args, '--json'], { ...options, status }));
  const verdicts = ({ items }) => new Set(items.map(({ verdict }) => verdict));

  expect(cutpoint(['doctor']).ok).toBe(true);
  const { session, request, task } = cutpoint(['sample', '--out', 'sample-task']);
  expect(cutpoint(['cut', session, '--at', String(request), '--out', 'my-task']).background).not.toEqual([]);
  expect(fs.readFileSync(path.join(cwd, 'my-task/workspace/train.py'), 'utf8')).toContain('def pegasos');
  expect(verdicts(cutpoint(['grade', 'sample-task', ':original'], 1))).toContain('fail');
  expect(verdicts(cutpoint(['grade', 'sample-task', ':reference']))).toEqual(new Set(['pass']));
  cutpoint(['export', task, '--format', 'harbor', '--out', 'dataset']);

  const server = spawn(command, ['serve', '--json'], { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(server, 'close');
  onTestFinished(() => (server.kill(), ended));
  const [line] = await Promise.race([once(server.stdout, 'data'), ended]);
  expect(await (await fetch(JSON.parse(line).url)).text()).toContain('<title>Cutpoint</title>');
}

const SOURCES = [
  ['the tarball', () => [tarball]],
  ['a git URL', () => ['--install-links', `git+${pathToFileURL(source)}`]],
];

test.each(SOURCES)('%s installs globally', async (_, given) => {
  const prefix = folderWith();
  npm(folderWith(), ['install', '-g', '--prefix', prefix, ...given()]);
  await expectMainJobToWork(path.join(prefix, 'bin/cutpoint'));
});

test.each(SOURCES)('%s installs into a project, for the command and for scripts', async (_, given) => {
  const project = folderWith({ 'package.json': '{}' });
  npm(project, ['install', given().at(-1)]);
  await expectMainJobToWork(path.join(project, 'node_modules/.bin/cutpoint'));
  expectScriptToWork(project, { PATH: process.env.PATH, HOME: folderWith() });
});

test('a global install from git that npm would leave broken fails instead', () => {
  const prefix = folderWith();
  npm(folderWith(), ['install', '-g', '--prefix', prefix, `git+${pathToFileURL(source)}`], { status: 1 });
  expect(fs.existsSync(path.join(prefix, 'bin/cutpoint'))).toBe(false);
});
