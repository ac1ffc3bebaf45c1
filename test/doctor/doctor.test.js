import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src-main/platform/sandbox/toolchains';
import { newUser } from '../support/cli.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { fault, startModelServer } from '../support/model-server.js';
import { button, field, openPage, textIn } from '../support/page.js';
import { newApi } from '../support/api.js';

afterEach(() => vi.unstubAllEnvs());

async function examine(library, input) {
  const { api, engine } = await newApi(library);
  const { ok, checks } = await api.system.doctor(input);
  await engine.close();
  for (const check of checks) expect(Boolean(check.remedy), check.name).toBe(check.state !== 'ok');
  return { ok, ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

/** A folder for PATH, with programs that leave a mark if they are run outside the sandbox. */
function programs(...names) {
  const folder = folderWith(
    Object.fromEntries(names.map((name) => [name, '#!/bin/sh\ntouch "$0.ran" ~/ran 2>&-; echo 1.2.3\n'])),
  );
  for (const name of names) fs.chmodSync(path.join(folder, name), 0o755);
  return folder;
}

const hashesIn = (folder) =>
  Object.entries(readFiles(folder, 'hex')).map(([name, hex]) => [name, createHash('sha256').update(hex).digest('hex')]);

async function libraryAfter(change) {
  const { api, engine, library } = await newApi();
  await api.jobs.list();
  await change(engine.library.db, api);
  await engine.close();
  return library;
}

test('finds a fit machine fit, and leaves an empty home empty', async () => {
  const user = newUser();
  const { status, stdout } = await user.run('doctor');
  expect([status, stdout.match(/^\w+$/gm)]).toEqual([0, ['Sandbox', 'Git', 'Agents', 'Models', 'Library']]);
  expect(stdout).toMatch(/ok +sandbox[^]*ok +python3[^]*ok +git +git version \d[^]*No problem found/);
  expect([fs.readdirSync(user.home), fs.existsSync(user.library)]).toEqual([[], false]);
});

test.runIf(process.platform === 'linux')('names what a bare machine lacks, and exits 1', async () => {
  const { status, stdout } = await newUser({ env: { PATH: folderWith() } }).run('doctor', '--json');
  const remedies = Object.fromEntries(JSON.parse(stdout).checks.map((one) => [one.name, `${one.state} ${one.remedy}`]));
  expect(status).toBe(1);
  expect(remedies).toMatchObject({
    sandbox: expect.stringMatching(/^problem .*install bubblewrap/),
    socat: expect.stringMatching(/^optional .*install socat/),
    git: expect.stringMatching(/^problem .*install git/),
    codex: expect.stringMatching(/^optional .*npm install -g @openai\/codex/),
  });
});

test.runIf(process.platform === 'linux')('is not fooled by a sandbox or a git that is there but fails', async () => {
  const folder = programs('bwrap', 'git');
  for (const name of ['bwrap', 'git']) writeFiles(folder, { [name]: '#!/bin/sh\necho not permitted >&2; exit 1\n' });
  vi.stubEnv('PATH', `${folder}:${process.env.PATH}`);
  const failing = { state: 'problem', detail: expect.stringContaining('not permitted') };
  expect(await examine()).toMatchObject({ ok: false, sandbox: failing, git: failing });
});

test('tells how each agent would log in, without changing a file or showing a key', async () => {
  const folder = programs('claude', 'codex', 'gemini');
  vi.stubEnv('PATH', `${folder}:${path.dirname(findProgram('git'))}`);
  vi.stubEnv('HOME', folderWith({ '.codex/auth.json': '{"token":"a-made-up-login"}' }));
  vi.stubEnv('ANTHROPIC_API_KEY', 'a-made-up-key');
  const found = await examine();
  expect(found).toMatchObject({
    'claude-code': { state: 'ok', detail: expect.stringMatching(/\(1\.2\.3\).*ANTHROPIC_API_KEY/) },
    codex: { state: 'ok', detail: expect.stringContaining(path.join(os.homedir(), '.codex/auth.json')) },
    'gemini-cli': { state: 'optional', remedy: expect.stringContaining('GEMINI_API_KEY') },
  });
  expect(JSON.stringify(found)).not.toContain('a-made-up');
  expect(fs.readdirSync(folder)).toEqual(['claude', 'codex', 'gemini']);
  expect(fs.readdirSync(os.homedir())).toEqual(['.codex']);
});

test('notices programs that run outside the sandbox and not in it, and a login that has run out', async () => {
  const hidden = folderWith({ version: '1.2.3' });
  const folder = programs('python3', 'git', 'codex', 'claude');
  for (const name of ['python3', 'git', 'codex']) writeFiles(folder, { [name]: `#!/bin/sh\ncat ${hidden}/version\n` });
  vi.stubEnv('PATH', `${folder}:/usr/bin:/bin`);
  vi.stubEnv('HOME', folderWith({ '.claude/.credentials.json': '{"claudeAiOauth":{"expiresAt":1}}' }));
  const cause = { detail: expect.stringContaining(`${hidden}/version`), remedy: expect.stringContaining('--allow') };
  expect(await examine()).toMatchObject({
    ok: false,
    git: { state: 'ok' },
    'sandboxed git': { state: 'problem', ...cause },
    python3: { state: 'problem', ...cause },
    codex: { state: 'optional', ...cause },
    'claude-code': { state: 'optional', remedy: expect.stringContaining('has run out') },
  });
});

test('notices a hook whose script is gone', async () => {
  vi.stubEnv('HOME', folderWith());
  const { api, library } = await newApi();
  const [{ file }] = await api.recorder.install({ agents: ['claude-code'] });
  expect((await examine(library))['claude-code hook'].state).toBe('ok');
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('hook.js', 'moved.js'));
  expect((await examine(library))['claude-code hook']).toMatchObject({
    state: 'problem',
    detail: expect.stringContaining('moved.js'),
  });
});

test('contacts a model only when asked, and otherwise leaves every byte of the library as it is', async () => {
  const server = await startModelServer(() => ({ ready: true }));
  onTestFinished(server.close);
  const settings = { ...server.settings('openai'), name: 'mine' };
  const library = await libraryAfter(async (_, api) => {
    await api.models.save(settings);
    await api.models.save({ name: 'own', provider: 'claude', program: path.join(folderWith(), 'claude') });
  });
  const before = hashesIn(library);
  expect(await examine(library)).toMatchObject({
    mine: { state: 'problem', remedy: expect.stringContaining(settings.keyVariable) },
    own: { state: 'problem', detail: expect.stringContaining('not found') },
  });
  for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
  expect((await examine(library)).mine).toMatchObject({
    state: 'ok',
    detail: expect.stringContaining('not contacted'),
  });
  expect([server.heard, hashesIn(library)]).toEqual([[], before]);

  expect((await examine(library, { testModels: true })).mine.detail).toContain('answered in');
  server.next.push(fault.wrongKey());
  expect((await examine(library, { testModels: true })).mine.state).toBe('problem');
});

test.each([
  ['newer', 'problem', 'Update Cutpoint', () => libraryAfter((db) => db.pragma('user_version = 9999'))],
  ['older', 'optional', 'upgrades it', () => libraryAfter((db) => db.pragma('user_version = 1'))],
  ['garbled', 'problem', 'backup', () => folderWith({ 'library.sqlite': 'no database '.repeat(99) })],
])('reports a library that is %s, and does not touch it', async (_, state, remedy, make) => {
  const library = await make();
  const before = hashesIn(library);
  expect(await examine(library)).toMatchObject({
    library: { state, remedy: expect.stringContaining(remedy) },
    models: { detail: expect.stringContaining('not read') },
  });
  expect(hashesIn(library)).toEqual(before);
});

test('reports a library that cannot be made', async () => {
  const { ok, disk } = await examine(path.join(folderWith({ file: '' }), 'file', 'library'));
  expect([ok, disk.detail]).toEqual([false, expect.stringContaining('file is not a folder')]);
});

test('shows the same in Settings, and looks again when asked', async () => {
  const folder = folderWith();
  const user = newUser({ env: { PATH: `${folder}:/usr/bin:/bin` } });
  const { page } = await openPage({ user, route: '#/settings?tab=doctor' });
  await textIn(field(page, 'opencode')).toMatch(/optional[^]*npm install -g opencode-ai/);
  fs.copyFileSync(path.join(programs('opencode'), 'opencode'), path.join(folder, 'opencode'));
  await button(page, 'Check again').click();
  await textIn(field(page, 'opencode')).toMatch(/^ok/);
});
