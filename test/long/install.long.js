// Installs the committed HEAD as a stranger would, and does the main job in an empty home. It needs npm's registry.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { expectScriptToWork, outputOf } from '../hosts/scripts/support.js';
import { folderWith, ROOT } from '../support/files.js';

let npmEnv;
let source;
let tarball;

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

/** The README's walk through the sample, but for `serve`, which does not end. */
function readmeSteps() {
  const lines = fs.readFileSync(path.join(source, 'README.md'), 'utf8').matchAll(/^cutpoint (?!serve)(.*?) +# (.*)$/gm);
  return [...lines].map(([, words, comment]) => ({
    args: words.split(' '),
    status: comment.includes('exits 1') ? 1 : 0,
  }));
}

async function expectMainJobToWork(command) {
  const home = folderWith();
  const cwd = folderWith();
  const options = { cwd, env: { PATH: process.env.PATH, HOME: home } };
  let printed = '';
  for (const { args, status } of readmeSteps()) {
    const filled = args.map((word) => (word === 'SESSION' ? printed.match(/\bs-[0-9a-f]+/)[0] : word));
    printed += outputOf(command, filled, { ...options, status });
  }
  expect(fs.readFileSync(path.join(cwd, 'my-task/workspace/train.py'), 'utf8')).toContain('def pegasos');

  const cutpoint = (args) => JSON.parse(outputOf(command, [...args, '--json'], options));
  const graded = cutpoint(['grade', 'sample-task', ':reference']);
  expect(new Set(graded.items.map(({ verdict }) => verdict))).toEqual(new Set(['pass']));
  expect(printed).toMatch(new RegExp(`${graded.items.length} of ${graded.items.length}`));
  cutpoint(['export', cutpoint(['sample']).task, '--format', 'harbor', '--out', 'dataset']);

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
