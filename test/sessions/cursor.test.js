import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findCheckpoints } from '../../src-main/features/sessions/discovery/entire';
import { defaultLogFolders, SessionFinder } from '../../src-main/features/sessions/discovery/session-finder';
import { copilotVscodeFormat } from '../../src-main/features/sessions/formats/copilot-vscode';
import { readLog } from '../../src-main/features/sessions/read';
import { chat, chatTurn, eventRows, said } from '../support/copilot-logs.js';
import { query, reply, use, userText } from '../support/cursor-log.js';
import { folderWith, writeFiles } from '../support/files.js';
import { openReplay } from '../support/replay.js';
import { asked, asLines, noticed, readSaved } from '../support/session-views.js';

const ROOT = '/home/me/my.study';
const read = (rows, name) => readSaved(asLines(rows), name);
const replace = (file, old, text) => use('StrReplace', { path: `${ROOT}/${file}`, old_string: old, new_string: text });
const write = (file, contents) => use('Write', { path: `${ROOT}/${file}`, contents });
const stamp = (day) => `<timestamp>Monday, Jan ${day}, 2026, 5:45 PM (UTC+5:30)</timestamp>\n`;

/** A repository with a commit on each day of January from the 1st. A file that is null is removed. */
function history(...commits) {
  const folder = folderWith();
  execSync('git init -q -b main', { cwd: folder });
  for (const [at, files] of commits.entries()) {
    for (const [name, text] of Object.entries(files))
      if (text === null) fs.rmSync(path.join(folder, name));
      else writeFiles(folder, { [name]: text });
    const date = `2026-01-0${at + 1}T10:00:00Z`;
    const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    execSync(`git add -A && git -c user.name=Me -c user.email=me@example.org commit -qm 'Day ${at + 1}'`, {
      cwd: folder,
      env,
    });
  }
  return folder;
}

async function replayAt(n, rows, project) {
  const { files, base, warnings } = openReplay(await read(rows), { project }).at(n);
  const present = files.filter(({ entry }) => entry);
  expect(files.filter(({ certainty }) => certainty === 'verified')).toEqual([]);
  return {
    base: base?.subject,
    warnings,
    texts: Object.fromEntries(present.map((file) => [file.path, file.entry.content.read().toString()])),
    doubtful: present.filter(({ doubtful }) => doubtful).map((file) => file.path),
  };
}

describe('requests', () => {
  test('are the words in the query, with the selection and the time apart', async () => {
    const selection = `<code_selection path="${ROOT}/a.py" lines="2-3">\n     2|x\n     3|<user_query>\n</code_selection>`;
    const session = await read([query('Fix this', `${stamp(5)}<attached_files>\n${selection}\n</attached_files>\n`)]);
    const context = [{ kind: 'selection', text: 'x\n<user_query>', path: `${ROOT}/a.py`, lines: [2, 3] }];
    expect(session.requests).toMatchObject([{ text: 'Fix this', context, time: Date.UTC(2026, 0, 5, 12, 15) }]);
  });

  test.each(['.env', 'deploy/.env.production'])('keep no text that was selected in %s', async (name) => {
    const selection = `<code_selection path="${ROOT}/${name}" lines="1-1">\n     1|JWT=horse-battery\n</code_selection>`;
    const session = await read([query('Fix this', `<attached_files>\n${selection}\n</attached_files>\n`)]);
    expect(session.requests[0].context).toMatchObject([{ kind: 'selection', path: `${ROOT}/${name}` }]);
    expect(JSON.stringify(session.requests)).not.toContain('horse-battery');
  });

  test('leave out what Cursor sends, and name what is new', async () => {
    const session = await read([
      ...[userText('Plain words'), reply('Fine.\n\n[REDACTED]'), userText('<system_reminder>Hurry</system_reminder>')],
      ...[userText('<spoken_query>Two</spoken_query>'), { role: 'human', message: { content: 'Three' } }],
    ]);
    expect(asked(session)).toEqual(['Plain words']);
    expect(session.entries[1].text).toBe('Fine.');
    expect(Object.keys(noticed(session)).join()).toMatch(/spoken_query.*human/);
  });
});

describe('the project folder', () => {
  const rows = [query('Go'), use('Read', { path: '/etc/hosts' }), write('pkg/a.py', 'x')];

  test('is the one after which the log’s folder is named', async () => {
    expect((await read(rows, 'projects/home-me-my-study/agent-transcripts/c/c.jsonl')).root).toBe(ROOT);
  });

  test('is else the one that holds the work', async () => {
    expect((await read([...rows, write('docs/b.md', 'x')])).root).toBe(ROOT);
  });

  test('follows from a checkpoint’s list of files', async () => {
    const metadata = JSON.stringify({ session_id: 'c', files_touched: ['pkg/a.py'] });
    const folder = history({ 'ab/cd/0/full.jsonl': asLines(rows), 'ab/cd/0/metadata.json': metadata });
    execSync('git branch entire/checkpoints/v1', { cwd: folder });
    expect((await readLog(findCheckpoints(folder).logs[0].write(folderWith()))).root).toBe(ROOT);
  });
});

describe('replay', () => {
  const START = { 'a.py': 'seed = 1\n', 'b.py': 'keep\ndrop\n' };
  const rows = [query('One'), replace('a.py', 'seed = 1', 'seed = 2'), query('Two'), write('c.py', 'answer\n')];

  test('starts before the session’s work, and has nothing from after the cut', async () => {
    const work = { 'a.py': 'seed = 2\n', 'c.py': 'answer\n' };
    const project = history({ 'a.py': 'seed = 0\n' }, START, work, { 'later.py': 'x\n', 'b.py': 'new\n' });
    expect(await replayAt(1, rows, project)).toMatchObject({ base: 'Day 2', doubtful: [] });
    expect((await replayAt(1, rows, project)).texts).toEqual(START);
    expect((await replayAt(2, rows, project)).texts).toEqual({ ...START, 'a.py': 'seed = 2\n' });
  });

  /** The last of the commits was made three hours before the session's work. */
  function historyUntilWork(commits, work) {
    const project = history(...commits);
    writeFiles(project, work);
    const date = `2026-01-0${commits.length}T13:00:00Z`;
    const env = { ...process.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    execSync('git -c user.name=Me -c user.email=me@example.org commit -qam Work', { cwd: project, env });
    return project;
  }

  test('has nothing that was committed shortly before the session’s work, since that may be after the cut', async () => {
    const meanwhile = { 'b.py': 'meanwhile\n', 'd.py': 'meanwhile\n' };
    const project = historyUntilWork([{ 'a.py': 'seed = 0\n' }, START, meanwhile], { 'a.py': 'seed = 2\n' });
    const { base, texts, doubtful, warnings } = await replayAt(1, rows, project);
    expect([base, texts, doubtful]).toEqual(['Day 2', START, ['b.py']]);
    expect(warnings.join()).toMatch(/fits .*Day 3/);
  });

  test('takes such a commit only from the request whose edits need it', async () => {
    const project = historyUntilWork([{ 'a.py': 'seed = 0\n' }, START], { 'a.py': 'seed = 2\n' });
    const talking = [query('Why?'), reply('Because.'), ...rows];
    expect(await replayAt(1, talking, project)).toMatchObject({ base: undefined });
    expect((await replayAt(1, talking, project)).texts['b.py']).toBeUndefined();
    expect((await replayAt(2, talking, project)).texts).toEqual(START);
  });

  test('doubts an edit whose result is not logged', async () => {
    const project = history(START, { 'c.py': 'answer\n' });
    expect(await replayAt(2, rows, project)).toMatchObject({ base: 'Day 1', doubtful: ['a.py'] });
  });

  test.each([
    ['removes a line', replace('b.py', 'keep\ndrop', 'keep'), { 'b.py': 'keep\n' }],
    ['removes a file', use('Delete', { path: `${ROOT}/b.py` }), { 'b.py': null }],
    ['a script does', use('Shell', { command: 'make && git commit -am "Day 2"' }), { 'b.py': 'made\n' }],
  ])('starts before committed work that %s', async (_, call, work) => {
    const project = history(START, work, { 'c.py': 'answer\n' });
    expect((await replayAt(1, [query('One'), call, ...rows.slice(2)], project)).texts).toEqual(START);
  });

  test('is not misled by the commit that first wrote the lines of a rewritten file', async () => {
    const old = 'a\nb\nc\nd\ne\n';
    const now = `${old}f\n`;
    const project = history(START, { 'c.py': old }, { 'b.py': 'new\n' }, { 'c.py': now });
    expect((await replayAt(1, [query('One'), write('c.py', now)], project)).base).toBe('Day 3');
  });

  test('has nothing that a later pull brought', async () => {
    const project = history(START, { 'pulled.py': 'x\n' }, { 'c.py': 'answer\n' });
    const pulling = [query('One'), use('Shell', { command: 'git pull' }), ...rows.slice(2)];
    expect((await replayAt(1, pulling, project)).texts).toEqual({});
    expect((await replayAt(2, pulling, project)).texts).toEqual({ ...START, 'pulled.py': 'x\n' });
  });

  test('has nothing that a sub-agent committed later', async () => {
    const project = history(START, { 'made.py': 'x\n' }, { 'c.py': 'answer\n' });
    const delegating = [query('One'), use('Task', { prompt: 'Make it and commit.' }), ...rows.slice(2)];
    expect((await replayAt(1, delegating, project)).texts).toEqual({});
  });

  test('starts before a commit that the log makes, although its later edits fit only that one', async () => {
    const project = history(START, { 'a.py': 'rate = 1\n', 'b.py': 'new\n' });
    const git = 'git -c user.name=Me -c user.email=me@example.org';
    execSync(`${git} commit -q --amend -m 'Rename the seed everywhere'`, { cwd: project });
    writeFiles(project, { 'a.py': 'rate = 2\n', 'b.py': 'newer\n' });
    execSync(`${git} commit -qam Tune`, { cwd: project });
    const renaming = use('Shell', { command: 'make rename && git commit -am "Rename the seed everywhere"' });
    const edits = [replace('a.py', 'rate = 1', 'rate = 2'), replace('b.py', 'new', 'newer')];
    expect((await replayAt(1, [query('One'), renaming, query('Two'), ...edits], project)).texts).toEqual(START);
  });

  test('dates work that was never committed by its files', async () => {
    const project = history({ 'a.py': 'seed = 0\n' }, START, { 'later.py': 'x\n' });
    writeFiles(project, { 'c.py': 'answer\n' });
    fs.utimesSync(path.join(project, 'c.py'), new Date('2026-01-02T12:00Z'), new Date('2026-01-02T12:00Z'));
    expect((await replayAt(1, rows, project)).texts).toEqual(START);
  });

  test('uses the time of a request, and without any clue takes no commit', async () => {
    const project = history({ 'a.py': 'seed = 0\n' }, START, { 'later.py': 'x\n' });
    const look = use('Read', { path: `${ROOT}/a.py` });
    expect((await replayAt(1, [query('Why?', stamp(2)), look], project)).texts).toEqual(START);
    const clueless = await replayAt(1, [query('Why?'), look], project);
    expect([clueless.texts, clueless.warnings.join()]).toEqual([
      {},
      expect.stringContaining('do not tell which commit'),
    ]);
  });
});

test('discovery finds the logs of Cursor and Copilot, but not their sub-agents or repeats', () => {
  const transcript = asLines([query('In Cursor')]);
  writeFiles(os.homedir(), {
    '.copilot/session-state/c1/events.jsonl': asLines(eventRows([said('In the CLI')])),
    '.copilot/session-state/c1/files/data.jsonl': '{}\n',
    '.cursor/projects/p/agent-transcripts/c/c.jsonl': transcript,
    '.cursor/projects/p/agent-transcripts/c/subagents/s.jsonl': transcript,
  });
  writeFiles(path.join(copilotVscodeFormat.home(), 'workspaceStorage/ab'), {
    'chatSessions/v1.json': JSON.stringify(chat([chatTurn(1, 'In VS Code')])),
    'GitHub.copilot-chat/transcripts/v1.jsonl': asLines(eventRows([said('In VS Code')], { vscodeVersion: '1' })),
  });
  const { sessions, passedOver } = new SessionFinder().find(defaultLogFolders());
  expect([sessions.map(({ title }) => title), passedOver]).toEqual([['In the CLI', 'In VS Code', 'In Cursor'], []]);
});
