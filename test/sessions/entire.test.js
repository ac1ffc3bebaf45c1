// Importing the sessions that Entire keeps in a repository.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { newApi } from '../support/api.js';
import { cloneOf, gitIn, repository } from '../replay/repositories.js';
import { ClaudeLog } from '../support/claude-log.js';
import { newUser } from '../support/cli.js';
import { CodexLog } from '../support/codex-log.js';
import { addCheckpoints, CHECKPOINT_BRANCH } from '../support/entire.js';
import { folderWith, readFiles } from '../support/files.js';

const session = (id, requests) => {
  const log = new ClaudeLog({ id, branch: 'main' })
    .request(`Start ${id}`)
    .edit('a.txt', 'one', 'six', { before: 'one\n' });
  for (let n = 1; n < requests; n++) log.request('Go on').tool('mcp__tracker__list', {}).reply('Done.');
  return { id, text: log.text() };
};
const importing = async (folder, more) => (await newApi()).api.sessions.import({ paths: [folder], ...more });
const sizes = ({ sessions }) => Object.fromEntries(sessions.map(({ title, requests }) => [title, requests]));

function team() {
  const stage = repository();
  addCheckpoints(stage.folder, CHECKPOINT_BRANCH, {
    'ab/0000000001/0': session('first', 3),
    'cd/0000000002/0': session('first', 2),
    'cd/0000000002/1': session('second', 1),
  });
  addCheckpoints(stage.folder, 'refs/entire/checkpoints/7Z/01JQ7Z', {
    0: session('second', 4),
    1: session('third', 1),
  });
  return stage;
}

describe('import of a repository', () => {
  it('takes each session once, at its longest, from the branch and from refs', async () => {
    expect(sizes(await importing(team().folder))).toEqual({ 'Start first': 3, 'Start second': 4, 'Start third': 1 });
  });

  it('reads a clone, a bare one, and one session alone', async () => {
    const stage = team();
    expect(sizes(await importing(cloneOf(stage)))).toEqual({ 'Start first': 3, 'Start second': 1 });
    expect(sizes(await importing(cloneOf(stage, '--mirror'), { nativeId: 'second' }))).toEqual({ 'Start second': 4 });
  });

  it('makes the repository the project, and keeps the logs out of the workspace’s history', async () => {
    const { api } = await newApi();
    const clone = cloneOf(team());
    const { sessions } = await api.sessions.import({ paths: [clone] });
    const again = await api.sessions.import({ paths: [clone] });
    expect(again.sessions.map(({ status }) => status)).toEqual(['unchanged', 'unchanged']);

    fs.rmSync(clone, { recursive: true });
    const { id } = sessions.find(({ title }) => title === 'Start first');
    const { out } = await api.workspace.write({ session: id, at: 2, out: folderWith() });
    expect(readFiles(out)).toMatchObject({ 'a.txt': 'six\n', 'b.txt': 'two\n' });
    expect(gitIn(out)('cat-file', '--batch-all-objects', '--batch')).not.toContain('Start first');
  });

  it('gives a Codex thread its sub-agent, which is no session of its own', async () => {
    const stage = repository();
    const child = new CodexLog({ start: Date.UTC(2026, 0, 5, 0, 0, 3), meta: { thread_source: 'subagent' } });
    const parent = new CodexLog()
      .request('Delegate')
      .item('SubAgentActivity', { agent_thread_id: child.id, kind: 'completed' });
    const saved = (log) => ({ id: log.id, text: fs.readFileSync(log.save(), 'utf8') });
    addCheckpoints(stage.folder, CHECKPOINT_BRANCH, { 'ab/1/0': saved(parent), 'ab/1/1': saved(child) });
    expect(await importing(stage.folder)).toMatchObject({
      sessions: [{ title: 'Delegate', notices: [] }],
      passedOver: [],
    });
  });

  it('says how to fetch the refs that a clone lacks', async () => {
    const stage = repository({ files: { '.entire/settings.json': '{"checkpoints":{"primary":{"type":"git-refs"}}}' } });
    await expect(importing(cloneOf(stage))).rejects.toThrow("git fetch origin '+refs/entire/*");
    addCheckpoints(stage.folder, CHECKPOINT_BRANCH, { 'ab/1/0': session('old', 1) });
    expect((await importing(cloneOf(stage))).passedOver[0].reason).toContain("git fetch origin '+refs/entire/*");
  });

  it('names a session whose log the repository lacks', async () => {
    const { folder } = team();
    const blob = gitIn(folder)('rev-parse', 'refs/entire/checkpoints/7Z/01JQ7Z:1/full.jsonl');
    fs.rmSync(path.join(folder, '.git/objects', blob.slice(0, 2), blob.slice(2)));
    expect((await importing(folder)).passedOver).toEqual([
      { path: 'third', reason: expect.stringContaining('lacks its log') },
    ]);
  });

  it('says each thing once, and warns only of what the user can act on', async () => {
    const stage = team();
    const junk = (id) => ({ id, text: '{"other":"agent"}\n' });
    addCheckpoints(stage.folder, 'refs/entire/checkpoints/8A/01JQ8A', { 0: junk('x'), 1: junk('y') });
    const { stderr } = await newUser().run('import', stage.folder);
    expect(stderr.trimEnd().split('\n')).toEqual([
      expect.stringMatching(/^warning: \S+, \S+ were each passed over: It is not a session log/),
      'note: 2 sessions: Not understood: the effect on files of the tool “mcp__tracker__list”',
      'note: Imported 3 sessions.',
    ]);
  });
});

it('a log that is not recognised is refused with the name that Entire has for its agent', async () => {
  const folder = folderWith();
  gitIn(folder)('init', '-q');
  addCheckpoints(folder, CHECKPOINT_BRANCH, {
    'aa/1/0': { id: 'one', text: '{"said":"Hello"}', agent: 'Other Agent' },
  });
  await expect(importing(folder)).rejects.toThrow('Entire recorded it from Other Agent.');
});
