// Runs the real scripts in a small project whose npm, apt-get and other programs only note how they were called.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, ROOT, writeFiles } from '../support/files';

const LINUX = process.platform === 'linux';
const COMPILES = Number(process.versions.napi) < 10;
const PROGRAMS = {
  'chromium-headless-shell': 'chromium',
  python3: 'python3',
  git: 'git',
  bubblewrap: 'bwrap',
  socat: 'socat',
  procps: 'ps',
};

const lockOf = (version) =>
  JSON.stringify({
    packages: {
      '': {},
      'node_modules/a': { version },
      'node_modules/for-another-system': { version: '1', optional: true },
      'node_modules/better-sqlite3': { version: '13' },
      'node_modules/better-sqlite3-node20': { version: '12', optional: true },
    },
  });

const NOTE = `
  const fs = process.getBuiltinModule('fs');
  const args = process.argv.slice(2);
  const note = (line) => fs.appendFileSync(process.env.CALLS, line + '\\n');`;

const NPM = `${NOTE}
  note('npm ' + args.filter((arg) => !arg.startsWith('-') || arg === '--ignore-scripts').join(' '));
  if (args.includes(process.env.FAIL)) process.exit(1);
  const sqlite = (name) => fs.writeFileSync('node_modules/' + name + '/index.js', 'module.exports = class { close() {} }');
  if (args[0] === 'rebuild') sqlite(args[1]);
  if (args[0] === 'ci') {
    const { packages } = JSON.parse(fs.readFileSync('package-lock.json'));
    delete packages[''];
    delete packages['node_modules/for-another-system'];
    for (const folder of Object.keys(packages)) {
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(folder + '/package.json', '{}');
    }
    sqlite('better-sqlite3');
    fs.writeFileSync('node_modules/.package-lock.json', JSON.stringify({ packages }));
  }`;

const APT = `${NOTE}
  const names = args.filter((arg) => !arg.startsWith('-'));
  if (names.length > 0) note('apt-get ' + names.join(' '));
  for (const name of names.slice(1)) {
    fs.writeFileSync(process.env.PATH + '/' + ${JSON.stringify(PROGRAMS)}[name], '#!/bin/sh\\n', { mode: 0o755 });
  }`;

function project({ without = [], uid = 1000 } = {}) {
  const root = folderWith({
    'package.json': '{ "type": "module" }',
    'package-lock.json': lockOf('1'),
    'as-user.cjs': `process.getuid = () => ${uid};`,
    'out/main/cli.js': `${NOTE}
      note('cli ' + args.join(' '));
      if (args.includes('--stay')) process.on('SIGTERM', () => process.exit(5)), setInterval(() => console.log('up'), 20);`,
    'node_modules/vitest/vitest.mjs': `${NOTE}
      note('vitest ' + args.join(' ') + ' with ' + process.env.CUTPOINT_TEST_CHROMIUM);
      process.exitCode = args.includes('failing') ? 1 : 0;`,
    'node_modules/electron/install.js': 'process.exit(1)',
  });
  fs.cpSync(path.join(ROOT, 'scripts'), path.join(root, 'scripts'), { recursive: true });
  const program = (name, source) => {
    writeFiles(root, { [name]: source === undefined ? '#!/bin/sh\n' : `#!${process.execPath}\n${source}` });
    fs.chmodSync(path.join(root, name), 0o755);
  };
  program('bin/npm', NPM);
  program('bin/apt-get', APT);
  for (const name of Object.values(PROGRAMS)) if (!without.includes(name)) program(`bin/${name}`);

  const log = path.join(root, 'calls');
  const command = (script, args = [], variables = {}) => [
    process.execPath,
    ['-r', './as-user.cjs', `scripts/${script}.js`, ...args],
    { cwd: root, env: { PATH: path.join(root, 'bin'), CALLS: log, ...variables }, encoding: 'utf8' },
  ];
  const run = (...given) => {
    fs.writeFileSync(log, '');
    const { status, stdout, stderr } = spawnSync(...command(...given));
    return { status, stdout, stderr, calls: fs.readFileSync(log, 'utf8').split('\n').filter(Boolean) };
  };
  return { root, program, command, run };
}

describe('setup', () => {
  const rebuild = COMPILES ? ['npm rebuild better-sqlite3-node20'] : [];

  test('installs once, and again when the lock file changes or a package is gone', () => {
    const { root, run } = project();
    expect(run('setup')).toMatchObject({
      status: 0,
      stdout: '',
      calls: ['npm ci --ignore-scripts', ...rebuild, 'npm run build'],
    });
    expect(run('setup').calls).toEqual(['npm run build']);
    writeFiles(root, { 'package-lock.json': lockOf('2') });
    expect(run('setup').calls).toEqual(['npm ci --ignore-scripts', 'npm run build']);
    fs.rmSync(path.join(root, 'node_modules/a'), { recursive: true });
    expect(run('setup').calls).toEqual(['npm ci --ignore-scripts', 'npm run build']);
  });

  test.each(['18.20.0', '20.18.3', '21.7.0', '22.11.0'])('refuses Node %s, which cannot build', (version) => {
    const { root, run } = project();
    writeFiles(root, { 'as-user.cjs': `Object.defineProperty(process.versions, 'node', { value: '${version}' });` });
    expect(run('setup')).toMatchObject({ status: 1, calls: [], stderr: expect.stringContaining('needs Node 20.19') });
  });

  test('a SQLite that does not load is rebuilt or reported, without a new install', () => {
    const { root, run } = project();
    run('setup');
    writeFiles(root, { [`node_modules/better-sqlite3${COMPILES ? '-node20' : ''}/index.js`]: 'throw new Error()' });
    expect(run('setup')).toMatchObject(
      COMPILES ? { status: 0, calls: [...rebuild, 'npm run build'] } : { status: 1, calls: [] },
    );
  });

  test.each([
    ['ci', '`npm ci` failed'],
    ['build', 'The build failed'],
  ])('a failed %s stops everything after it', (FAIL, message) => {
    const { status, stderr, calls } = project().run('start', [], { FAIL });
    expect([status, calls.at(-1)]).toEqual([1, expect.stringContaining(FAIL)]);
    expect(stderr).toContain(message);
  });
});

describe('prepare', () => {
  test('installs what a build needs, without compiling SQLite, and writes the types', () => {
    const calls = ['npm ci --ignore-scripts', 'npm run build', 'npm run build:types'];
    expect(project().run('prepare')).toMatchObject({ status: 0, stdout: '', calls });
  });

  test('refuses the one global install that npm would leave broken', () => {
    const { run } = project();
    const fromGit = { npm_config_global: 'true', _PACOTE_NO_PREPARE_: 'git+file:///cutpoint' };
    const stderr = expect.stringContaining('--install-links');
    expect(run('prepare', [], fromGit)).toMatchObject({ status: 1, calls: [], stderr });
    expect(run('prepare', [], { ...fromGit, npm_config_install_links: 'true' }).status).toBe(0);
    expect(run('prepare', [], { npm_config_global: 'true' }).status).toBe(0);
  });
});

describe('start', () => {
  const withElectron = (status) => {
    const made = project();
    made.program(
      'node_modules/electron/dist/electron',
      `${NOTE} note('electron ' + args.slice(1)); process.exit(${status})`,
    );
    writeFiles(made.root, { 'node_modules/electron/path.txt': 'electron' });
    return made;
  };

  test('opens the window where it can', () => {
    const { status, calls } = withElectron(0).run('start', ['--library=x'], { DISPLAY: ':9' });
    expect([status, calls.at(-1)]).toEqual([0, 'electron --library=x']);
  });

  test.each([
    ['there is no display', () => withElectron(0), { SSH_CONNECTION: 'yes' }, '--library=x'],
    ['could not be downloaded', project, { DISPLAY: ':9' }, '--library=x'],
    ['Electron did not start (exit status 3)', () => withElectron(3), { DISPLAY: ':9' }, '--library=x'],
    ['--port asks for a server', () => withElectron(0), { DISPLAY: ':9' }, '--port=1'],
  ])('serves instead, saying: %s', (reason, make, variables, arg) => {
    const { status, stderr, calls } = make().run('start', [arg], variables);
    expect([status, calls.at(-1)]).toEqual([0, `cli serve --open ${arg}`]);
    expect(stderr).toContain(reason);
  });

  test('names the remedy where AppArmor keeps Electron from starting', () => {
    const { root, run } = withElectron(133);
    const pretend = (setting) => `
      const fs = require('fs');
      for (const [name, answer] of Object.entries({ existsSync: true, readFileSync: '${setting}' })) {
        const real = fs[name];
        fs[name] = (file, ...rest) => (String(file).includes('apparmor_restrict') ? answer : real(file, ...rest));
      }`;
    const start = (setting) => (
      writeFiles(root, { 'as-user.cjs': pretend(setting) }),
      run('start', [], { DISPLAY: ':9' })
    );
    expect(start(1).stderr).toMatch(/AppArmor.*chmod 4755 '.*electron\/dist\/chrome-sandbox'/);
    expect(start(0).stderr).not.toContain('AppArmor');
  });

  test('passes a request to stop on to the server', async () => {
    const child = spawn(...project().command('start', ['--port=1', '--stay']));
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([5, null]);
  });
});

describe('test', () => {
  test("passes on arguments, Chromium's path and the exit status", () => {
    const { root, run } = project();
    expect(run('test', ['some']).calls.at(-1)).toBe(`vitest run some with ${root}/bin/chromium`);
    expect([run('test').status, run('test', ['failing']).status]).toEqual([0, 1]);
  });

  test('honours CUTPOINT_TEST_CHROMIUM, and refuses one that does not run', () => {
    const { root, program, run } = project();
    program('other/chrome');
    const chosen = path.join(root, 'other/chrome');
    expect(run('test', [], { CUTPOINT_TEST_CHROMIUM: chosen }).calls.at(-1)).toBe(`vitest run with ${chosen}`);
    const refused = run('test', [], { CUTPOINT_TEST_CHROMIUM: '/no/chrome' });
    expect(refused).toMatchObject({ status: 1, calls: [], stderr: expect.stringContaining('/no/chrome') });
  });

  test.runIf(LINUX)('as root, installs only what is missing', () => {
    const { status, calls } = project({ without: ['chromium', 'bwrap'], uid: 0 }).run('test');
    expect([status, ...calls.slice(0, 2)]).toEqual([
      0,
      'apt-get update',
      'apt-get install chromium-headless-shell bubblewrap',
    ]);
  });

  test.runIf(LINUX)('as a user, names the one command and runs nothing', () => {
    const { program, run } = project({ without: ['chromium', 'git'] });
    program('bin/chromium-browser', 'process.exit(1)');
    const stderr = expect.stringContaining('\n  sudo apt-get install -y chromium git\n');
    expect(run('test')).toMatchObject({ status: 1, calls: [], stderr });
  });
});
