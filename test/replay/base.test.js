// Finding the commit that was checked out, in a clone that has moved on and has no reflog to tell.
import { describe, expect, it } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { CodexLog } from '../support/codex-log.js';
import { openReplay } from '../support/replay.js';
import { checkOut, cloneOf, COMMIT, repository } from './repositories.js';
import { fileOf, textsOf } from './stage.js';

const LATER_WORK = `echo LATER > b.txt && echo LATER > later.txt && ${COMMIT('Later')}`;
const FIX = ['a.txt', 'one', 'the line that the session wrote'];

const change = (name, text) => `echo ${text} > ${name} && ${COMMIT(`Make ${name} ${text}`)}`;

/** The person is on `work`, while `main` has a newer commit that time alone would choose. */
const behindMain = (options) =>
  repository(options)
    .unseen(`git checkout -qb work && ${change('b.txt', 'work')}`)
    .unseen(`git checkout -q main && ${change('b.txt', 'main')} && git checkout -q work`)
    .wait(1);

async function replayFromClone(stage, ...options) {
  stage.wait(48).byHand(`git stash -qu; git checkout -q main && ${LATER_WORK}`);
  return stage.replay({ project: cloneOf(stage, ...options) });
}

/** Every cut has the right base and files, and a repository with nothing later in it. */
async function expectRight(stage, ...options) {
  const replay = await replayFromClone(stage, ...options);
  stage.truth.forEach((truth, n) => {
    const workspace = replay.at(n);
    expect([workspace.base?.commit, textsOf(workspace)], `at request ${n}`).toEqual([stage.heads[n], truth]);
    expect(workspace.files.filter(({ doubtful }) => doubtful)).toEqual([]);
  });
  expect(checkOut(replay, 1)('cat-file', '--batch-all-objects', '--batch')).not.toContain('LATER');
  return replay;
}

describe('the base commit', () => {
  it('is the newest of the default branch, where the log shows nothing', async () => {
    const replay = await expectRight(repository().unseen(change('a.txt', 'six')).wait(1).request());
    expect(replay.at(1).base).toMatchObject({
      subject: 'Make a.txt six',
      chosenBy: 'evidence',
      evidence: ['It was then the newest commit of the default branch.'],
    });
  });

  it('is what the reflog says, in the folder where the session worked', async () => {
    const stage = behindMain().request().byHand('git checkout -q main');
    expect((await stage.replay()).at(1).base).toMatchObject({ commit: stage.heads[1], chosenBy: 'reflog' });
  });

  it('is on the logged branch, which a clone has only as a remote one', async () => {
    const replay = await expectRight(behindMain({ logsBranch: true }).request());
    expect(checkOut(replay, 1)('status', '--short', '--branch')).toBe('## work');
  });

  it.each(['git log --oneline -3', 'git log -1', 'git rev-parse HEAD', 'git status && git log --oneline | head -5'])(
    'is what `%s` printed, even in a later turn',
    async (command) => {
      const replay = await expectRight(behindMain().request().request().bash(command));
      expect(replay.at(1).base.evidence[0]).toMatch(/^It is HEAD according to `git .* in request 2\.$/);
    },
  );

  it.each(['git log main -1', 'git rev-parse main', 'git log --all --oneline', 'git log --reverse --oneline'])(
    'is not what `%s` printed',
    (command) => expectRight(behindMain({ logsBranch: true }).request().bash(command)),
  );

  it('is the one that the log’s header names', async () => {
    const stage = behindMain();
    const log = new CodexLog({ start: stage.now, meta: { git: { commit_hash: stage.id('work') } } }).request(
      'Look around',
    );
    const replay = openReplay(await readLog(log.save()), { project: cloneOf(stage.byHand('git checkout -q main')) });
    expect(replay.at(1).base).toMatchObject({ commit: stage.id('work') });
  });

  it('has the files as the agent read them', () => expectRight(behindMain().request().read('b.txt')));

  it('has the text that an edit found', () =>
    expectRight(behindMain().request().bash('sed -n 1p b.txt').edit('b.txt', 'work', 'done').request()));

  it.each(['git commit -am Fix', 'git commit -qam Fix'])('follows `%s`', (command) =>
    expectRight(
      behindMain()
        .request()
        .edit(...FIX)
        .bash(command)
        .request(),
    ),
  );

  it('is the parent of the commit in which the person later put the session’s work', () =>
    expectRight(
      behindMain()
        .request()
        .edit(...FIX)
        .request()
        .byHand(COMMIT('Fix'))
        .request(),
    ));

  it('follows a change of branch in mid-session, by the agent or by hand', () =>
    expectRight(
      behindMain({ logsBranch: true })
        .request()
        .bash('git checkout main')
        .request()
        .byHand('git checkout -q work')
        .request(),
    ));

  it.each(['git pull . ahead', 'git pull . ahead 2>&1 | tail -1', 'git merge -q ahead || true'])(
    'follows `%s`, with the files that it brings',
    (command) =>
      expectRight(
        repository({ logsBranch: true })
          .unseen(`git checkout -qb ahead && ${change('c.txt', 'new')} && git checkout -q main`)
          .wait(1)
          .request()
          .bash('git rev-parse HEAD')
          .bash(command)
          .bash('git rev-parse HEAD')
          .request(),
      ),
  );

  it('is found on a branch that was merged and deleted', () =>
    expectRight(
      behindMain({ logsBranch: true })
        .request()
        .wait(5)
        .byHand('git checkout -q main && git merge -q -X ours --no-edit work && git branch -qd work'),
    ));

  it('is never a commit from after the cut, however well it fits what the agent saw', () =>
    expectRight(
      repository()
        .wait(1)
        .byHand('echo own > b.txt')
        .request()
        .read('b.txt')
        .wait(1)
        .byHand(`echo LATER > c.txt && ${COMMIT('Own')}`),
    ));

  it('is not the one in the reflog of another person’s checkout', async () => {
    const stage = behindMain().request().bash('git rev-parse HEAD');
    stage.byHand('git checkout -q main && head -n -2 .git/logs/HEAD > log && mv log .git/logs/HEAD');
    expect((await stage.replay()).at(1).base).toMatchObject({ commit: stage.heads[1], chosenBy: 'evidence' });
  });
});

describe('a base commit that is gone', () => {
  const onBranch = () =>
    repository({ logsBranch: true })
      .wait(1)
      .request()
      .bash('git checkout -b work')
      .edit(...FIX)
      .bash('git commit -am Fix')
      .request()
      .write('c.txt', 'LATER in the session\n')
      .bash('git add -A && git commit -m More')
      .wait(5)
      .byHand(`git checkout -q main && ${change('d.txt', 'LATER')}`);

  it.each([
    ['a rebase', 'git rebase -q main work && git checkout -q main && git merge -q work'],
    ['a squash merge', 'git merge -q --squash work && git commit -qm Squashed'],
    ['the loss of its branch', 'true'],
  ])('after %s, gives way to an older one with the logged changes', async (_, merge) => {
    const stage = onBranch().byHand(`${merge} && git branch -qD work`);
    const replay = await replayFromClone(stage);
    const workspace = replay.at(2);
    expect([workspace.base.commit, textsOf(workspace)]).toEqual([stage.heads[1], stage.truth[2]]);
    expect(workspace.warnings.join()).toContain(`${stage.heads[2].slice(0, 7)}, is no longer in the repository`);
    expect(checkOut(replay, 2)('cat-file', '--batch-all-objects', '--batch')).not.toContain('LATER');
  });

  it('leaves a shallow clone with only what the log shows, and says what to do', async () => {
    const stage = repository().wait(1).request().read('a.txt').request();
    const workspace = (await replayFromClone(stage, '--depth=1')).at(2);
    expect([workspace.base, textsOf(workspace)]).toEqual([undefined, { 'a.txt': 'one\n' }]);
    expect(fileOf(workspace, 'b.txt').certainty).toBe('unknown');
    expect(workspace.warnings.join()).toContain('git fetch --unshallow');
  });
});

describe('two branches that fit equally', () => {
  it('give one of them, with the files in which they differ doubtful', async () => {
    const stage = repository()
      .unseen(`git checkout -qb left && echo both > a.txt && ${change('b.txt', 'left')}`)
      .unseen(`git checkout -qb right main && echo both > a.txt && ${change('b.txt', 'right')}`)
      .wait(1)
      .request()
      .read('a.txt');
    const workspace = (await replayFromClone(stage)).at(1);
    expect(workspace.base.commit).toBe(stage.id('right'));
    expect(workspace.warnings.join()).toContain('(Make b.txt left) as well as the base commit');
    expect(workspace.files.flatMap(({ path, doubtful }) => (doubtful ? path : []))).toEqual(['b.txt']);
  });
});

describe('the author’s choice of base', () => {
  const edited = () =>
    behindMain()
      .request()
      .edit(...FIX)
      .request()
      .byHand('git checkout -q main');

  it.each(['origin/work', 'origin/main~0^', 'id'])('may be given as %s, and gets the logged changes', async (name) => {
    const stage = edited();
    const commit = stage.id(name === 'id' ? 'work' : name.replace('origin/', ''));
    const replay = await stage.replay({
      project: cloneOf(stage),
      n: 2,
      base: name === 'id' ? commit.slice(0, 8) : name,
    });
    expect(replay.at(2).base).toMatchObject({ commit, chosenBy: 'author' });
    const git = checkOut(replay, 2);
    expect([git('rev-parse', 'HEAD'), git('status', '--short')]).toEqual([commit, ' M a.txt']);
  });

  it('is warned of if it is later than the cut', async () => {
    const stage = edited().wait(1).byHand(LATER_WORK);
    const { warnings } = (await stage.replay({ n: 2, base: 'main' })).at(2);
    expect(warnings.join()).toContain('was made after the cut');
  });

  it.each(['nothing', 'abcdef12', '--all', 'main:a.txt'])('is refused if it is %s', (base) =>
    expect(edited().replay({ base })).rejects.toThrow(`has no commit ${base}`),
  );

  it('is refused without a repository', () =>
    expect(edited().replay({ project: null, base: 'main' })).rejects.toThrow('No repository is at hand'));
});
