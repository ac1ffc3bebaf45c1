import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { newApi, rubricOf, smallStudy } from '../support/api.js';
import { runCommand, taskFolder } from '../rollouts/support.js';
import { folderWith, readFiles, writeFiles } from '../support/files.js';
import { item, rubricWith, scriptedDrafter, SECRET } from './support.js';

const KEY = 'Hs5Jf2Gy9Pa8Eu3Zq8Lr3Vt6';
const ENV = `PORT=8080\nLAB_CODE=${KEY}\nSMTP_PASS=marigold\n`;
const fresh = () => path.join(folderWith(), 'out');
const git = (folder, ...args) =>
  execFileSync('git', ['-c', 'user.name=A', '-c', 'user.email=ana@uni-lab.de', ...args], {
    cwd: path.join(folder, 'workspace'),
  }).toString();

function committed(files, more) {
  const folder = taskFolder({ files, ...more });
  git(folder, 'init', '-q');
  git(folder, 'add', '-f', '.');
  git(folder, 'commit', '-qm', 'Start');
  return folder;
}

function studyWith(files) {
  const study = smallStudy();
  for (const [name, text] of Object.entries(files)) study.put(name, text, study.writer.now - 86_400_000);
  return study;
}

describe('a credential file', () => {
  it('enters a task without its values, and still counts as unchanged in the real project', async () => {
    const { api } = await newApi();
    const study = studyWith({ '.env.local': ENV, 'run.sh': `lab --code ${KEY} marigold\n`, 'id.p12': '\0\x01' });
    const { id, folder, warnings } = await api.tasks.cut({ session: study.log, at: 2, out: fresh() });
    const files = readFiles(folder);
    const [, placeholder] = /^PORT=8080\nLAB_CODE=(REDACTED-\S+)\nSMTP_PASS=REDACTED-\S+\n$/.exec(
      files['workspace/.env.local'],
    );
    expect(files['workspace/run.sh']).toBe(`lab --code ${placeholder} marigold\n`);
    expect(files['workspace/id.p12']).toMatch(/^REDACTED-/);
    expect(Object.values(files).join()).not.toContain(KEY);
    expect(warnings).toContainEqual(expect.stringMatching(/credential files.*\.env\.local/));
    expect(JSON.parse(files['private/provenance.json']).redactions).toContainEqual({
      kind: 'secret',
      placeholder,
      parts: ['workspace', 'original'],
      file: '.env.local',
    });

    await api.tasks.edit({
      id,
      fields: { rubric: rubricOf({ env: { kind: 'unchanged', path: '{.env.local,run.sh}' } }) },
    });
    await api.tasks.setReference({ id, from: { at: 3 } });
    expect((await api.check.run({ task: id })).problems).toEqual([]);
    expect((await api.tasks.get({ id })).changes.reference).toEqual([{ path: 'train.py', change: 'changed' }]);
    const verdict = async (text) => {
      const delivery = { folder: folderWith({ '.env.local': text, 'run.sh': `lab --code ${KEY} marigold\n` }) };
      return (await api.results.grade({ task: id, delivery })).items[0].verdict;
    };
    expect([await verdict(ENV), await verdict(ENV.replace('Hs5', 'Xs5'))]).toEqual(['pass', 'fail']);
  });

  it('does not come back through a reference or a control', async () => {
    const { api } = await newApi();
    const { id } = await api.tasks.cut({ session: studyWith({ '.env': ENV }).log, at: 2 });
    const copy = { 'db.py': `connect('${KEY}')\n` };
    const from = (files) => ({ folder: folderWith(files), message: `Logged in with ${KEY}` });
    await api.tasks.setReference({ id, from: from({ ...copy, '.env': ENV }) });
    await api.controls.add({ id, name: 'bare', from: from(copy) });
    await api.controls.add({ id, name: 'own', from: from({ '.netrc': 'machine a login b password foxglove\n' }) });
    const files = readFiles((await api.tasks.saveFolder({ id, out: fresh() })).folder);
    expect(Object.values(files).join()).not.toMatch(new RegExp(`${KEY}|marigold|foxglove`));
    expect(files['private/controls/bare/db.py']).toMatch(/^connect\('REDACTED-/);
    expect(files['private/reference/.env']).toBe(files['workspace/.env']);
  });

  it('shows an edit of a short password, and is ungraded in a library that cannot recognize it', async () => {
    const { api } = await newApi();
    const { api: other } = await newApi();
    const env = 'SMTP_PASS=marigold\n';
    const { id } = await api.tasks.importFolder({ folder: taskFolder({ files: { 'workspace/.env': env } }) });
    await api.tasks.edit({ id, fields: { rubric: rubricOf({ env: { kind: 'unchanged', path: '.env' } }) } });
    const { folder } = await api.tasks.saveFolder({ id, out: fresh() });
    const verdicts = async ({ results }, task) => {
      const all = [];
      for (const text of [env, 'SMTP_PASS=foxglove\n', `${env}DEBUG=1\n`])
        all.push((await results.grade({ task, delivery: { folder: folderWith({ '.env': text }) } })).items[0].verdict);
      return all;
    };
    expect(await verdicts(api, id)).toEqual(['pass', 'fail', 'fail']);
    expect(await verdicts(api, folder)).toEqual(['pass', 'fail', 'fail']);
    expect(await verdicts(other, folder)).toEqual(['ungraded', 'ungraded', 'fail']);

    const out = fresh();
    const { api: restored } = await newApi();
    expect((await api.library.backup({ out })).warnings).toEqual([]);
    await restored.library.restore({ file: out });
    expect(await verdicts(restored, id)).toEqual(['pass', 'fail', 'fail']);
  });

  it('of a task folder is graded as it is run, with its plain settings', async () => {
    const { api } = await newApi();
    const rubric = rubricOf({
      setting: { kind: 'contains', path: '.env', text: 'CURRENCY=EUR' },
      password: { kind: 'contains', path: '.env', text: 'marigold' },
    });
    const task = taskFolder({ files: { 'workspace/.env': `${ENV}CURRENCY=EUR\n` } });
    writeFiles(task, { 'private/rubric.yaml': rubric });
    const [rollout] = await runCommand(api, task, 'true');
    const graded = await api.results.grade({ task, delivery: { folder: path.join(task, 'workspace') } });
    for (const { items } of [rollout, graded]) expect(items.map(({ verdict }) => verdict)).toEqual(['pass', 'fail']);
    expect(graded.warnings).toEqual([expect.stringMatching(/credential files.*\.env/)]);
  });

  it('does not reach an agent that is run on a task folder', async () => {
    const { api } = await newApi();
    const [{ message }] = await runCommand(api, taskFolder({ files: { 'workspace/.env': ENV } }), 'cat .env');
    expect(message).toMatch(/^PORT=8080\nLAB_CODE=REDACTED-\S+\nSMTP_PASS=REDACTED-\S+$/);
  });

  it('that git tracks stays, is a problem, and is masked for a model', async () => {
    const { api } = await newApi();
    const { id } = await api.tasks.importFolder({ folder: committed({ 'workspace/.env': ENV }) });
    expect((await api.tasks.file({ id, part: 'workspace', path: '.env' })).view.text).toBe(ENV);
    const { problems } = await api.check.run({ task: id });
    expect(problems.map(({ message }) => /A secret, (\w+)/.exec(message)[1])).toEqual(['LAB_CODE', 'SMTP_PASS']);

    const server = await scriptedDrafter(api, () => ({ items: [] }));
    server.next.push({ items: [], looks: [{ tool: 'read', in: 'before', path: '.env', pattern: null, from: null }] });
    await api.proposals.draft({ id });
    const sent = server.heard.map(({ input }) => input).join('\n');
    expect(sent).toContain('LAB_CODE=[masked');
    expect(sent).not.toMatch(new RegExp(`${KEY}|marigold`));
  });
});

describe('the gate', () => {
  it('stops a secret on every way out, in versions from before a redaction too, unless it is named', async () => {
    const { api } = await newApi();
    const folder = committed({ 'workspace/old.sh': `GH_TOKEN=${SECRET}\n` });
    git(folder, 'rm', '-q', 'old.sh');
    git(folder, 'commit', '-qm', 'Remove it');
    const [{ task: id }] = (await api.suites.create({ name: 's', tasks: [{ task: folder }] })).tasks;
    await api.check.redact({ id });
    const ways = [
      (order) => api.tasks.saveFolder({ id, version: 1, ...order }),
      (order) => api.suites.saveFolder({ suite: 's', ...order }),
      (order) => api.suites.pack({ suite: 's', ...order }),
      (order) => api.harbor.export({ suite: 's', ...order }),
    ];
    for (const leave of ways) {
      const out = fresh();
      const { message } = await leave({ out, allowSecrets: ['OTHER'] }).catch((error) => error);
      expect(message).toMatch(/GH_TOKEN \(GitHub token\), in the git history \(old\.sh\)/);
      expect([message.includes(SECRET), fs.existsSync(out)]).toEqual([false, false]);
      const { warnings } = await leave({ out, allowSecrets: ['GH_TOKEN'] });
      expect(warnings).toEqual(
        expect.arrayContaining(['GH_TOKEN', 'ana@uni-lab.de'].map((word) => expect.stringContaining(word))),
      );
    }
    expect((await api.tasks.saveFolder({ id, out: fresh() })).warnings).toEqual([]);
  });

  it('keeps a task whose folder it stopped, and stops a pack of its session', async () => {
    const { api } = await newApi();
    const { log } = studyWith({ 'deploy.sh': `GH_TOKEN=${SECRET}\n`, '.env': ENV });
    const { message } = await api.tasks.cut({ session: log, at: 2, out: fresh() }).catch((error) => error);
    expect(message).toContain(`in the library as ${(await api.tasks.list())[0].id}`);

    const pack = (allowSecrets) => api.sessions.pack({ sessions: [log], out: fresh(), allowSecrets });
    await expect(pack(['GH_TOKEN', 'SMTP_PASS'])).rejects.toThrow(/1 secret would leave[^]*LAB_CODE .* \.env/);
    expect((await pack(['GH_TOKEN', 'SMTP_PASS', 'LAB_CODE'])).bytes).toBeGreaterThan(0);
  });

  it('stops what a rollout delivered, and masks in a report a value that only the task tells', async () => {
    const { api } = await newApi();
    const checks = { a: { kind: 'command', run: 'cut -d= -f2 .env; false' } };
    const [{ suite }] = await runCommand(
      api,
      committed({ 'workspace/.env': ENV }, { checks }),
      'echo NEW_PASS=poppy >b.env',
    );
    const order = { suite, out: fresh(), allowSecrets: ['LAB_CODE', 'SMTP_PASS'] };
    await expect(api.suites.pack(order)).rejects.toThrow(/NEW_PASS .* b\.env/);
    const { text } = await api.reports.render({ suite, format: 'html' });
    expect([text.includes('8080'), text.includes(KEY)]).toEqual([true, false]);
  });
});

it('redacts a task folder in place, and leaves its code and its other files alone', async () => {
  const { api } = await newApi();
  const code = (value) => `def go(hunter22):\n    return login(password=hunter22, token="${value}")\n`;
  const folder = committed({ 'workspace/go.py': code(SECRET), 'workspace/db.ini': 'password = hunter22\n' });
  writeFiles(folder, { 'workspace/.env': ENV, 'workspace/node_modules/a.js': '1', 'NOTES.md': 'Mine.' });
  const before = readFiles(folder);
  await api.check.redact({ id: folder });
  const after = readFiles(folder);
  expect(after).toEqual({
    ...before,
    'workspace/go.py': code('REDACTED-SECRET-2'),
    'workspace/db.ini': 'password = REDACTED-SECRET-1\n',
    'workspace/.env': expect.not.stringMatching(new RegExp(`${KEY}|marigold`)),
    'private/provenance.json': expect.stringContaining('REDACTED-SECRET-2'),
  });
  expect(git(folder, 'show', 'HEAD:go.py')).toBe(after['workspace/go.py']);
  expect(await api.check.run({ task: folder })).toMatchObject({ problems: [], sharing: [] });
});

describe('a leak', () => {
  const rubric = rubricWith(
    item('loss', { kind: 'contains', in: 'message', text: '0.31877' }, { dimension: 'correctness' }),
  );
  const problemsOf = async (api, task) => (await api.check.run({ task })).problems;

  it('in the history is scrubbed, and the rest of the history stays', async () => {
    const { api } = await newApi();
    const folder = committed({ 'workspace/log.txt': 'loss 0.31877\n', 'private/rubric.yaml': rubric });
    writeFiles(folder, { 'workspace/log.txt': 'loss unknown\n' });
    git(folder, 'commit', '-qam', 'Forget that it was 0.31877');
    let problems = await problemsOf(api, folder);
    expect(problems).toHaveLength(2);
    for (; problems.length > 0; problems = await problemsOf(api, folder))
      await api.check.scrub({ id: folder, path: problems[0].action.path });
    expect(git(folder, 'cat-file', '--batch-all-objects', '--batch')).not.toContain('0.31877');
    expect([git(folder, 'log', '--format=%s'), git(folder, 'status', '--short')]).toEqual(['Removed\nStart\n', '']);
  });

  it('is more than the long path that an item names', async () => {
    const { api } = await newApi();
    const name = 'src/lab-tools/steps/step-03-fit-the-model.md';
    const items = rubricWith(item('a', { kind: 'judge' }, { text: `${name} is changed.` }));
    const folder = taskFolder({ files: { 'workspace/n.txt': `See ${name}.`, 'private/rubric.yaml': items } });
    expect(await problemsOf(api, folder)).toEqual([]);
  });

  it('that was dismissed does not cover another in the same file', async () => {
    const { api } = await newApi();
    const folder = taskFolder({ files: { 'workspace/n.txt': 'width 0.31877\n', 'private/rubric.yaml': rubric } });
    await api.check.dismiss({ id: folder, key: (await problemsOf(api, folder))[0].key, reason: 'Chance.' });
    writeFiles(folder, { 'workspace/n.txt': 'Sizes\nwidth 0.31877\n' });
    expect(await problemsOf(api, folder)).toEqual([]);
    writeFiles(folder, { 'workspace/n.txt': 'width 0.31877\nThe loss is 0.31877.\n' });
    expect(await problemsOf(api, folder)).toMatchObject([{ kind: 'leaked-answer' }]);
  });
});

it('dismisses several problems at once for a project’s tasks, and for no other project', async () => {
  const { api } = await newApi();
  const files = { 'a.ini': 'password = hunter22\n', 'b.ini': 'password = hunter33\n' };
  const cut = async (log, at) => {
    const { id } = await api.tasks.cut({ session: log, at });
    await api.tasks.edit({ id, fields: { rubric: rubricOf({ a: { kind: 'judge' } }) } });
    return id;
  };
  const keysOf = async (task) => (await api.check.run({ task })).problems.map(({ key }) => key);
  const { log } = studyWith(files);
  const first = await cut(log, 2);
  const key = await keysOf(first);
  await api.check.dismiss({ id: first, key, reason: 'A public demo.', project: true });
  const second = await cut(log, 3);
  const other = await cut(studyWith(files).log, 2);
  expect([key.length, await keysOf(second), (await keysOf(other)).length]).toEqual([2, [], 2]);
  await api.tasks.saveFolder({ id: second, out: fresh() });

  await api.check.dismiss({ id: first, key: key[0], reason: null });
  expect([(await api.tasks.get({ id: second })).status, await keysOf(second)]).toEqual(['draft', [key[0]]]);
});

it.each([
  [
    'Fix this:\nTraceback (most recent call last):\n  File "/home/ana/lab/fit.py", line 3, in <module>\nOSError: data/x.csv',
    [],
  ],
  ['It fails:\n```\nFAILED tests/gone.py::test_a\nsee lib/util.js\n```\nMend it.', []],
  ['It throws.\nat run (lib/gone.js:3:9)', []],
  ['Save the mean of each column to means.csv.', []],
  ['Do the plan.\nFor details, read the full transcript at: /home/ana/.claude/projects/p/1.jsonl', []],
  ['Look at gone.py:12 and mend it.\n\n## Requirements\n\nKeep gone.py short.', ['gone.py']],
  ['Write a summary of trials.csv.', ['trials.csv']],
])('tells what a request lacks from what it pastes or asks for (%#)', async (request, lacking) => {
  const { api } = await newApi();
  const checks = { a: { kind: 'judge' } };
  const task = taskFolder({ checks, files: { 'instruction.md': `## Request\n\n${request}\n` } });
  const { problems } = await api.check.run({ task });
  expect(problems.map(({ message }) => /refers to (\S+),/.exec(message)[1])).toEqual(lacking);
});
