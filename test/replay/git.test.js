import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { folderWith } from '../support/files.js';
import { checkOut, cloneOf, COMMIT, repository } from './repositories.js';
import { fileOf, Stage, textsOf } from './stage.js';

const SCRIPT = (text) => `python3 -c 'open("a.txt", "w").write("${text}\\n")'`;

async function expectExact(stage) {
  const replay = await stage.replay();
  stage.truth.forEach((truth, n) => expect(textsOf(replay.at(n)), `at request ${n}`).toEqual(truth));
}

describe('git as evidence', () => {
  it('a commit shows what a script wrote, and the first one what was there', () =>
    expectExact(
      repository()
        .request()
        .bash(`${SCRIPT('six')} && ${COMMIT('Six')}`)
        .request()
        .bash(SCRIPT('ten')),
    ));

  it('commits within one second fall on the right sides of their cuts', () =>
    expectExact(
      repository({ step: 20 })
        .request()
        .bash(`${SCRIPT('six')} && ${COMMIT('Six')}`)
        .request()
        .bash(`${SCRIPT('ten')} && ${COMMIT('Ten')}`)
        .request()
        .bash(SCRIPT('end')),
    ));

  it('a commit shows the files as they were staged', () =>
    expectExact(
      repository()
        .request()
        .bash('echo six > a.txt; git add a.txt')
        .write('a.txt', 'ten\n')
        .bash('git commit -qm Six')
        .request()
        .bash('rm a.txt'),
    ));

  it('a commit by hand between two turns counts', () =>
    expectExact(
      repository()
        .request()
        .byHand(`echo own > a.txt; ${COMMIT('Own')}`)
        .request()
        .byHand('echo later > a.txt'),
    ));

  it.each([
    'git checkout -- a.txt',
    'git restore .',
    'git checkout HEAD a.txt',
    'git reset -q --hard',
    'git stash -q',
    'git stash push -q -- a.txt',
  ])('`%s` puts back the committed file', (command) =>
    expectExact(
      repository()
        .request()
        .edit('a.txt', 'one', 'six')
        .edit('b.txt', 'two', 'ten')
        .request()
        .bash(command)
        .request()
        .bash('rm a.txt b.txt'),
    ),
  );

  it('a stash that is popped gives its changes back', () =>
    expectExact(
      repository()
        .request()
        .edit('a.txt', 'one', 'six')
        .bash('git stash -q')
        .request()
        .bash('git stash pop -q')
        .request()
        .bash('rm a.txt'),
    ));

  it('a dropped stash shows what a script wrote', () =>
    expectExact(
      repository().request().bash(SCRIPT('six')).request().bash('git stash -q').bash('git stash drop').request(),
    ));

  it('a change of branch changes the files', () => {
    const stage = repository()
      .request()
      .bash(`git checkout -qb side && echo six > a.txt && echo new > c.txt && ${COMMIT('Side')}`);
    return expectExact(
      stage.request().bash('git checkout -q main').request().bash('git merge -q side').request().bash('rm a.txt c.txt'),
    );
  });

  it('`git diff` gives a file that was edited by hand', () =>
    expectExact(repository().request().byHand('echo own >> a.txt').request().bash('git diff').bash('rm a.txt')));

  it.each(['git status --short', 'git status'])('`%s` shows that a commit’s version is stale', async (command) => {
    const stage = repository()
      .unseen('echo own > a.txt; echo mess > new.txt')
      .request()
      .bash(command)
      .request()
      .bash('rm a.txt new.txt');
    const workspace = (await stage.replay()).at(2);
    expect(workspace.files.filter(({ doubtful }) => doubtful)).toMatchObject([
      { path: 'a.txt', certainty: 'inferred' },
      { path: 'new.txt', certainty: 'unknown' },
    ]);
    expect(textsOf(workspace)['a.txt']).toBe('one\n');
  });

  it('a commit says nothing about an ignored file', () =>
    expectExact(
      repository()
        .request()
        .write('run.log', 'kept\n')
        .bash(`echo six > a.txt && ${COMMIT('Six')}`)
        .request()
        .bash('rm run.log'),
    ));
});

describe('the workspace’s repository', () => {
  it('is on the right branch, with the mess on top and nothing later in it', async () => {
    const stage = repository()
      .request()
      .bash(`git tag early && git checkout -qb work && echo six > a.txt && ${COMMIT('Before')}`);
    stage
      .write('b.txt', 'stashed\n')
      .bash('git stash -q')
      .write('a.txt', 'dirty\n')
      .write('new.txt', 'untracked\n')
      .request();
    stage.bash(
      `echo SECRET > a.txt && ${COMMIT('Answer')} && git tag late HEAD~1 && git branch later && git checkout -q main && git merge -q work`,
    );
    const git = checkOut(await stage.replay(), 2);

    expect(git('status', '--short', '--branch')).toBe('## work\n M a.txt\n?? new.txt');
    expect(git('log', '--format=%s')).toBe('Before\nStart');
    expect(git('log', '-1', '--format=%s', 'main')).toBe('Start');
    expect(git('for-each-ref', '--format=%(refname:short)').split('\n')).toEqual(['main', 'work', 'stash', 'early']);
    expect(git('stash', 'show', '-p')).toContain('+stashed');
    expect(git('cat-file', '--batch-all-objects', '--batch')).not.toMatch(/SECRET|Answer/);
    expect(git('fsck', '--strict', '--no-reflogs')).toBe('');
    expect(fs.readdirSync(`${git.folder}/.git`).sort()).toEqual([
      'HEAD',
      'config',
      'index',
      'info',
      'logs',
      'objects',
      'refs',
    ]);
  });

  it('has no later tag message, branch name or ignore rule', async () => {
    const stage = repository().unseen('git branch wip').request().bash('git tag v1').request();
    stage.bash('git tag -fa v1 -m SECRET && git branch -m wip SECRET && echo SECRET >> .git/info/exclude');
    const git = checkOut(await stage.replay(), 2);
    expect(git('for-each-ref', '--format=%(refname:short)')).toBe('main\nwip');
    expect(fs.existsSync(`${git.folder}/.git/info/exclude`)).toBe(false);
  });

  it('has no later commit that was given an earlier date', async () => {
    const stage = repository().request().request();
    stage.bash('echo fix > a.txt && git add -A && GIT_COMMITTER_DATE=2020-01-01T10:00:00Z git commit -qm Answer');
    const git = checkOut(await stage.replay(), 2);
    expect([git('log', '--all', '--format=%s'), git('status', '--short')]).toEqual(['Start', '']);
  });

  it('is clean where git converts line endings', async () => {
    const stage = new Stage({ 'a.txt': 'one\r\n' }).unseen(
      `git init -q; git config core.autocrlf true; ${COMMIT('Start')}`,
    );
    expect(checkOut(await stage.request().replay(), 1)('status', '--short')).toBe('');
  });

  it('is there before its first commit, if the log shows that', async () => {
    const stage = new Stage({ 'a.txt': 'one\n' }).unseen('git init -q -b main').request().bash('git status --short');
    expect(checkOut(await stage.request().bash(COMMIT('First')).replay(), 2)('status', '--short')).toBe('?? a.txt');
  });

  it('is there only once the project is one', async () => {
    const replay = await new Stage({ 'a.txt': 'one\n' })
      .request()
      .request()
      .bash('git init -q -b trunk')
      .request()
      .bash(COMMIT('First'))
      .request()
      .replay();
    expect(replay.repositoryAt(replay.cutAt(2)).git).toBeUndefined();
    expect(checkOut(replay, 3)('status', '--short', '--branch')).toBe('## No commits yet on trunk\n?? a.txt');
    expect(checkOut(replay, 4)('log', '--format=%s')).toBe('First');
  });

  it('has the commits as they were before an amend or a rebase', async () => {
    const stage = repository()
      .request()
      .bash(`echo six > a.txt && ${COMMIT('Draft')}`)
      .request();
    stage.byHand('echo SECRET > a.txt; git commit -qam Final --amend; git rebase -q --force-rebase --root');
    const git = checkOut(await stage.replay(), 2);
    expect([git('log', '--format=%s'), git('status', '--short')]).toEqual(['Draft\nStart', '']);
  });

  it('is as shallow as the clone that it comes from', async () => {
    const stage = repository()
      .unseen(`echo own > b.txt && ${COMMIT('Second')}`)
      .request()
      .bash(`echo six > a.txt && ${COMMIT('Six')}`)
      .request();
    stage.bash(`echo SECRET > a.txt && ${COMMIT('Answer')}`);
    const replay = await stage.replay({ project: cloneOf(stage, '--depth=3') });
    expect(textsOf(replay.at(2))).toEqual(stage.truth[2]);
    expect(replay.at(2).files.map(({ certainty }) => certainty)).not.toContain('verified');
    const git = checkOut(replay, 2);
    expect([git('log', '--format=%s'), git('fsck')]).toEqual(['Six\nSecond', '']);
  });

  it('is left out, with the reason, if the objects are damaged', async () => {
    const stage = repository().request().write('a.txt', 'six\n').request();
    stage.unseen('rm -f .git/objects/$(git rev-parse HEAD^{tree} | sed "s|..|&/|")');
    const workspace = (await stage.replay()).at(2);
    expect(workspace.warnings.join()).toMatch(/git history cannot be read/);
    expect(textsOf(workspace)).toEqual(stage.truth[2]);
  });

  it('is not made from a `.git` that is no repository, or from one around the project', async () => {
    const fake = await new Stage({ 'a.txt': 'one\n', '.git/notes': 'x' }).request().replay();
    expect([fake.repositoryAt(fake.cutAt(1)).git, Object.keys(textsOf(fake.at(1)))]).toEqual([undefined, ['a.txt']]);
    const outer = new Stage({ 'app/a.txt': 'one\n', 'other.txt': 'x' })
      .unseen(`git init -q && ${COMMIT('Start')}`)
      .request()
      .byHand('echo later > app/a.txt');
    const inner = await outer.replay({ project: outer.at('app') });
    expect([inner.repositoryAt(inner.cutAt(1)).git, textsOf(inner.at(1))]).toEqual([undefined, { 'a.txt': 'one\n' }]);
  });

  it('runs no program that the foreign repository names', async () => {
    const mark = `${folderWith()}/ran`;
    const stage = repository()
      .request()
      .bash(`echo '* filter=x diff=x' > .gitattributes && ${COMMIT('Filter')}`)
      .request()
      .byHand('echo later > a.txt');
    const settings = [
      'core.fsmonitor',
      'filter.x.smudge',
      'filter.x.clean',
      'diff.x.textconv',
      'core.alternateRefsCommand',
      'core.pager',
    ];
    stage.unseen(settings.map((name) => `git config ${name} 'touch ${mark}'`).join(' && '));
    const replay = await stage.replay();
    expect(fileOf(replay.at(2), 'a.txt').evidence()).toMatch(/^Doubtful, because git stores it through a filter/);
    expect(replay.repositoryAt(replay.cutAt(2)).git.entries.get('config').content.read().toString()).not.toContain(
      'touch',
    );
    expect(fs.existsSync(mark)).toBe(false);
    stage.unseen('git status');
    expect(fs.existsSync(mark)).toBe(true);
  });
});
