// Which folder a request's workspace is, and which folders may stand for it.
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { findWorkFolders } from '../../src-main/features/replay/work-folders';
import { readLog } from '../../src-main/features/sessions/read';
import { ClaudeLog } from '../support/claude-log.js';
import { folderWith } from '../support/files.js';
import { openReplay } from '../support/replay.js';
import { cloneOf, COMMIT, repository } from './repositories.js';
import { Stage, textsOf } from './stage.js';

const rootsOf = async (log) => findWorkFolders(await readLog(log.save()), []).byRequest.map(({ root }) => root);
const started = (options) => new ClaudeLog(options).request('One').write('a.txt', 'one\n');
const movedTo = (cwd, log) => Object.assign(log, { cwd });

describe('the folder of a request', () => {
  it('is the worktree that the agent entered, until it leaves', async () => {
    const worktreePath = '/work/project/.claude/worktrees/fix';
    const log = started().request('Two').tool('EnterWorktree', {}, { details: { worktreePath } });
    movedTo(worktreePath, log).write('a.txt', 'two\n').request('Three').tool('ExitWorktree', {});
    movedTo(log.root, log).request('Four');
    expect(await rootsOf(log)).toEqual([log.root, worktreePath, worktreePath, log.root]);
  });

  it('is a sibling worktree in which the agent edits', async () => {
    const log = started().request('Two').bash('git worktree add -b fix ../project-fix');
    log.write('/work/project-fix/a.txt', 'two\n').request('Three').write('b.txt', 'three\n');
    expect(await rootsOf(log)).toEqual([log.root, '/work/project-fix', log.root]);
  });

  it('is the other project after /cd', async () => {
    const log = movedTo('/work/other', started()).request('Two').write('b.txt', 'two\n');
    expect(await rootsOf(log)).toEqual(['/work/project', '/work/other']);
    expect(textsOf(openReplay(await readLog(log.request('Three').save()), { n: 3 }).at(3))).toEqual({
      'b.txt': 'two\n',
    });
  });

  it.each([
    ['a subfolder', (log) => movedTo('/work/project/src', log).request('Two').write('b.txt', '')],
    ['the home folder', (log) => movedTo('/Users/someone', log).request('Two')],
    ['a stray file', (log) => log.request('Two').write('/tmp/notes/plan.md', '')],
    ['a trial repository', (log) => log.request('Two').bash('cd /tmp/try && git init').write('/tmp/try/a', '')],
  ])('stays the project despite %s', async (_, go) => {
    expect(await rootsOf(go(started()))).toEqual(['/work/project', '/work/project']);
  });

  it('keeps its files when it is renamed in mid-session', async () => {
    const log = started().write('b.txt', 'two\n').request('Two').snapshot({ 'a.txt': 'one\n', 'b.txt': 'two\n' });
    log.reply('Done.').request('Three').snapshot({ 'a.txt': null, 'b.txt': null });
    movedTo('/work/renamed', log).request('Four').write('c.txt', 'new\n').request('Five');
    const workspace = openReplay(await readLog(log.save()), { n: 5 }).at(5);
    expect(textsOf(workspace)).toEqual({ 'a.txt': 'one\n', 'b.txt': 'two\n', 'c.txt': 'new\n' });
  });
});

describe('a worktree that is gone', () => {
  it('is replayed from the repository, without the main folder’s changes', async () => {
    const stage = repository().wait(1).request().edit('b.txt', 'two', 'in the main folder');
    const { log } = stage.request();
    log.bash('git worktree add -b fix ../fix').edit('/work/fix/a.txt', 'one', 'six', { before: 'one\n' });
    movedTo('/work/fix', log).request('Go on').read('a.txt', 'six\n');
    stage.wait(48).byHand(`echo later > a.txt && ${COMMIT('Later')}`);
    const replay = await stage.replay({ project: cloneOf(stage), n: 3 });
    expect([replay.root, replay.at(3).base.commit]).toEqual(['/work/fix', stage.heads[1]]);
    expect(textsOf(replay.at(3))).toEqual({ ...stage.truth[1], 'a.txt': 'six\n' });
  });
});

describe('a project folder that does not fit the log', () => {
  const FILES = { 'src/a.py': 'a\n', 'src/b.py': 'b\n', 'tests/test_a.py': 't\n', 'README.md': 'r\n' };
  const worked = () => Object.keys(FILES).reduce((stage, name) => stage.read(name), new Stage(FILES).request());

  it('is refused, with the folder above that does', async () => {
    const stage = worked();
    await expect(stage.replay({ project: stage.at('src') })).rejects.toThrow(
      `such as src/a.py, src/b.py, tests/test_a.py. ${stage.folder} does fit`,
    );
  });

  it('is refused, with the folder below that does', async () => {
    const stage = worked();
    const project = folderWith();
    fs.cpSync(stage.folder, `${project}/code/app`, { recursive: true });
    await expect(stage.replay({ project })).rejects.toThrow(`${project}/code/app does fit`);
  });

  it('is refused if it is another project', () =>
    expect(worked().replay({ project: folderWith({ 'main.go': '' }) })).rejects.toThrow(
      /does not fit the log: it lacks the 4 files that the session worked with/,
    ));

  it('is taken if its history had the files', async () => {
    const stage = worked().unseen(`git init -q && ${COMMIT('Start')}`);
    stage.byHand(`git rm -rq . && echo new > main.go && ${COMMIT('Rewrite')}`);
    expect(textsOf((await stage.replay({ project: cloneOf(stage) })).at(1))).toEqual(FILES);
  });
});
