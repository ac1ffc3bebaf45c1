import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listReachedHosts } from '../../src-main/features/environments/registry-settings';
import { runCommand, serve, taskFolder, verdictsOf } from '../rollouts/support.js';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';

const NPM = ['registry.npmjs.org'];
const TOKEN = 'a-token-for-the-mirror';

function useHome(files) {
  vi.stubEnv('HOME', folderWith(files));
  for (const name of Object.keys(process.env))
    if (/^(npm_config_|PIP_|UV_|GO|CARGO_HOME|XDG_CONFIG)/i.test(name)) vi.stubEnv(name, undefined);
  onTestFinished(() => vi.unstubAllEnvs());
}

/** A registry of one package, which counts how often that is installed. */
async function serveRegistry() {
  const manifest = { name: 'word', version: '1.0.0' };
  const source = folderWith({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = "own";',
  });
  const archive = execFileSync('tar', ['-cz', '-C', source, 'package']);
  const logins = [];
  const port = await serve(({ url, headers }) => {
    if (url.endsWith('.tgz')) return archive;
    logins.push(headers.authorization);
    const dist = { tarball: `http://${headers.host}/word.tgz` };
    return JSON.stringify({
      name: 'word',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { ...manifest, dist } },
    });
  });
  const host = `127.0.0.1:${port}`;
  useHome({ '.npmrc': `registry=http://${host}/\n//${host}/:_authToken=${TOKEN}\n` });
  return { host, logins };
}

const cut = (command, code, checks) =>
  taskFolder({
    header: { setup: { command: `npm install --no-package-lock && ${command}`, hosts: NPM } },
    files: { 'workspace/package.json': '{ "dependencies": { "word": "1.0.0" } }', 'workspace/code.txt': code },
    checks: Object.fromEntries(Object.entries(checks).map(([id, run]) => [id, { kind: 'command', run }])),
  });

test("cuts share an install from the user's registry, and nothing else", async () => {
  const { api, library } = await newApi();
  const { host, logins } = await serveRegistry();
  await api.environments.allowHosts({ hosts: [host] });
  const grade = async (task) => Object.values(verdictsOf(await api.results.grade({ task, delivery: 'workspace' })));
  const checks = (code) => ({
    generated: `grep ${code} made.txt`,
    writes: 'echo spoiled > node_modules/word/index.js',
    reads: 'grep own node_modules/word/index.js',
  });
  for (const code of ['later', 'earlier'])
    expect(await grade(cut('cp code.txt made.txt', code, checks(code)))).toEqual(['pass', 'pass', 'pass']);
  expect(logins).toEqual([`Bearer ${TOKEN}`]);

  // A step that builds into the installed folder gets one of its own.
  const building = cut('cp code.txt node_modules/built', 'latest', { built: 'grep latest node_modules/built' });
  expect(await grade(building)).toEqual(['pass']);
  expect(await grade(cut('true', 'first', { clean: 'test ! -e node_modules/built' }))).toEqual(['pass']);

  const folder = path.join(library, 'environments');
  const files = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  expect(files.filter((file) => fs.lstatSync(file).isFile() && fs.readFileSync(file).includes(TOKEN))).toEqual([]);
}, 120_000);

test('a rollout gets the build cache, and what it adds reaches no other', async () => {
  const { api } = await newApi();
  const command = 'mkdir -p ~/.cache/go-build && echo compiled > ~/.cache/go-build/entry';
  const agent = 'grep -x compiled "$GOCACHE/entry" && echo spoiled > "$GOCACHE/entry" && touch done.txt';
  const task = taskFolder({ header: { setup: { command, hosts: [] } } });
  const rollouts = await runCommand(api, task, agent, { rounds: 2, parallel: 1 });
  expect(rollouts.map(verdictsOf)).toEqual([{ done: 'pass' }, { done: 'pass' }]);
});

test('a credential is held back until its host is allowed', async () => {
  const { api } = await newApi();
  const { host } = await serveRegistry();
  const task = taskFolder({ header: { setup: { command: 'grep -c _authToken ~/.npmrc', hosts: NPM } } });
  await expect(api.environments.build({ task })).rejects.toThrow(`cutpoint environment allow ${host}`);
  await api.environments.allowHosts({ hosts: [host] });
  expect((await api.environments.build({ task })).made).toEqual([]);
});

test("the hosts that are reached are those of the user's settings", () => {
  useHome({
    '.npmrc': 'registry=https://registry.npmjs.org/\n@own:registry=https://npm.example.org/\n',
    '.config/pip/pip.conf': '[global]\nindex-url = https://me:secret@pip.example.org:8443/simple\n',
    '.config/go/env': 'GOPROXY=https://go.example.org,direct\nGOSUMDB=off\n',
    '.cargo/config.toml':
      '[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+https://crates.example.org/"\n',
  });
  const reached = (...hosts) => listReachedHosts({ command: 'install', hosts });
  expect(reached(...NPM)).toEqual([...NPM, 'npm.example.org']);
  expect(reached('pypi.org')).toEqual(['pip.example.org:8443']);
  expect(reached('proxy.golang.org', 'sum.golang.org')).toEqual(['go.example.org']);
  expect(reached('index.crates.io')).toEqual(['crates.example.org']);
  expect(reached()).toEqual([]);
});

test("a project's defaults are corrected one at a time, and cleared", async () => {
  const { api } = await newApi();
  const project = folderWith({});
  await api.environments.setDefaults({ project, setup: 'make deps' });
  await api.environments.setDefaults({ project, test: 'make test' });
  expect(await api.environments.defaults({ project: `${project}/.` })).toEqual({
    setup: 'make deps',
    test: 'make test',
  });
  await api.environments.setDefaults({ project, clear: true });
  expect(await api.environments.defaults({ project })).toEqual({});
  await expect(api.environments.setDefaults({ project: `${project}/typo`, test: 'x' })).rejects.toThrow(
    'does not exist',
  );
});
