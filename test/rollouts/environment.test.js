import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { newApi } from '../support/api.js';
import { folderWith } from '../support/files.js';
import { get, runCommand, serve, taskFolder, verdictsOf } from './support.js';

/** As an editable install does, the program that it makes names the workspace by its whole path. */
const install = (port) => `mkdir -p .venv/bin && touch .venv/pyvenv.cfg && ${get(port)} > ~/package &&
  printf '#!/bin/sh\\ncat %s/package %s/code.txt\\n' "$HOME" "$PWD" > .venv/bin/tool && chmod +x .venv/bin/tool &&
  mkdir own.egg-info && echo made > own.egg-info/PKG-INFO`;

test('a set-up runs once, with the hosts that the user allows, for rollouts and checks alike', async () => {
  const { api } = await newApi();
  let fetched = 0;
  const port = await serve(() => `package ${++fetched}, `);
  const host = `127.0.0.1:${port}`;
  const task = taskFolder({
    header: { setup: { command: install(port), hosts: [host] } },
    files: { 'workspace/code.txt': 'old' },
    checks: {
      works: { kind: 'command', run: 'test "$(tool)" = "package 1, new" && test -f own.egg-info/PKG-INFO' },
      offline: { kind: 'command', run: `! ${get(port)}` },
    },
  });
  const command = `tool; printf new > code.txt; ${get(port)} 2>/dev/null; true`;
  await expect(runCommand(api, task, command)).rejects.toThrow(`cutpoint environment allow ${host}`);
  await api.environments.allowHosts({ hosts: [host] });

  const rollouts = await runCommand(api, task, command, { rounds: 3, parallel: 3 });
  for (const rollout of rollouts) {
    expect([rollout.output, verdictsOf(rollout)]).toEqual(['package 1, old', { works: 'pass', offline: 'pass' }]);
  }
  expect((await api.results.get({ id: rollouts[0].result })).changes).toEqual([
    { path: 'code.txt', change: 'changed' },
  ]);
  expect(verdictsOf((await api.rollouts.regrade({ target: rollouts[0].id, all: true })).rollouts[0]).works).toBe(
    'pass',
  );

  const grade = async (code) =>
    verdictsOf(await api.results.grade({ task, delivery: { folder: folderWith({ 'code.txt': code }) } })).works;
  expect([await grade('new'), await grade('old'), fetched]).toEqual(['pass', 'fail', 1]);

  fs.writeFileSync(path.join(task, 'workspace/uv.lock'), '');
  expect((await runCommand(api, task, 'tool'))[0].output).toBe('package 2, old');
});

test('a set-up that fails is an error of the rollouts, and leaves checks ungraded', async () => {
  const { api } = await newApi();
  const checks = { runs: { kind: 'command', run: 'false' } };
  const task = taskFolder({ checks, header: { setup: { command: 'echo no such package; exit 4' } } });
  const why = expect.stringMatching(/set-up command.*exited with 4\.\nno such package/);
  expect(await runCommand(api, task, 'true')).toMatchObject([{ state: 'error', error: why }]);
  expect((await api.results.grade({ task, delivery: 'workspace' })).items).toMatchObject([
    { verdict: 'ungraded', evidence: why },
  ]);
});

test('what an agent installs works in its checks, and a regrade does not fail it for having lost that', async () => {
  const { api } = await newApi();
  const task = taskFolder({ checks: { works: { kind: 'command', run: 'sh node_modules/tool' } } });
  const [{ id, items }] = await runCommand(
    api,
    task,
    'mkdir node_modules; echo "cat $PWD/config.json" > node_modules/tool',
  );
  expect(items).toMatchObject([{ verdict: 'pass' }]);
  expect((await api.rollouts.regrade({ target: id, all: true })).rollouts[0].items).toEqual(items);
});

test("a suite's folders are shown, read-only, to agents and checks", async () => {
  const { api } = await newApi();
  const data = folderWith({ 'rows.csv': '1\n' });
  const use = `cat ${data}/rows.csv && ! touch ${data}/new 2>/dev/null`;
  const task = taskFolder({ checks: { reads: { kind: 'command', run: use } } });
  expect(await runCommand(api, task, use, { access: { allow: [data] } })).toMatchObject([
    { exitCode: 0, output: '1\n', items: [{ verdict: 'pass' }] },
  ]);
});

const withTool = (name) =>
  `export PATH="$HOME/.local/bin:$PATH" && { ${name} --version || (cd && python3 -m venv .local/${name} && .local/${name}/bin/pip install ${name} && mkdir -p .local/bin && ln -sf ../${name}/bin/${name} .local/bin); }`;

test.each([
  [['uv.lock', 'requirements.txt'], `${withTool('uv')} && uv sync --frozen`, ['pypi.org', 'files.pythonhosted.org']],
  [['package-lock.json'], 'npm ci', ['registry.npmjs.org']],
  [
    ['package-lock.json', 'pdm.lock'],
    `${withTool('pdm')} && pdm sync && npm ci`,
    ['pypi.org', 'files.pythonhosted.org', 'registry.npmjs.org'],
  ],
  [['docs/uv.lock'], undefined, undefined],
])('the lock files %j suggest %s', async (names, command, hosts) => {
  const { api } = await newApi();
  const task = taskFolder({ files: Object.fromEntries(names.map((name) => [`workspace/${name}`, ''])) });
  const { suggestion } = await api.environments.get({ task });
  expect([suggestion?.command, suggestion?.hosts]).toEqual([command, hosts]);
});

test('a folder that cannot be let in is named', async () => {
  const { api } = await newApi();
  const task = taskFolder({ files: { 'private/data/rows.csv': '' } });
  const order = { tasks: [{ task }], setups: ['nothing'], rounds: 1, access: { allow: [`${task}/private/data`] } };
  expect((await api.rollouts.run(order)).warnings).toContainEqual(expect.stringContaining('private/data stays hidden'));
});

test('a set-up that writes a key down is not kept', async () => {
  const { api, library } = await newApi();
  vi.stubEnv('INDEX_TOKEN', 'a-token-for-the-index');
  onTestFinished(() => vi.unstubAllEnvs());
  const task = taskFolder({ header: { setup: { command: 'echo "$INDEX_TOKEN" > ~/.npmrc' } } });
  await expect(api.environments.build({ task, variables: ['INDEX_TOKEN'] })).rejects.toThrow('a key into home/.npmrc');
  expect(fs.readdirSync(path.join(library, 'environments'))).toEqual([]);
});

test("a set-up trusts the user's certificates, and is summed up by its folders", async () => {
  const { api } = await newApi();
  const block = (kind, body) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----\n`;
  const certificate = block('CERTIFICATE', 'cHJveHk=');
  const own = folderWith({ 'proxy.pem': certificate + block('PRIVATE KEY', 'a2V5') });
  vi.stubEnv('SSL_CERT_FILE', path.join(own, 'proxy.pem'));
  onTestFinished(() => vi.unstubAllEnvs());
  const command = `mkdir -p vendor/a vendor/b/c lib/made && touch vendor/a/1 vendor/b/c/2 lib/made/3 lib/4 &&
    cat "$SSL_CERT_FILE" "$NODE_EXTRA_CA_CERTS" > trusted`;
  const task = taskFolder({ header: { setup: { command, hosts: ['pypi.org'] } }, files: { 'workspace/lib/own': '' } });
  expect((await api.environments.build({ task })).made.sort()).toEqual(['lib/4', 'lib/made/', 'trusted', 'vendor/']);
  expect((await runCommand(api, task, 'cat trusted'))[0].output).toBe(certificate.repeat(2));
});
