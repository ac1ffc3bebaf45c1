// The base commit and the agent's own commits, from the cut to the verdict.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { cloneOf, COMMIT, gitIn, repository } from '../replay/repositories.js';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { newApi, rubricOf } from '../support/api.js';

const twoCommits = () =>
  repository()
    .unseen(`echo ten > b.txt && ${COMMIT('Second')}`)
    .wait(1)
    .request()
    .request();

describe('the base commit', () => {
  it('is in the JSON of replay and cut, and --base overrules it', async () => {
    const user = newUser();
    const stage = twoCommits();
    const given = [stage.log.save(), '--at', 2, '--project', cloneOf(stage)];
    expect(await user.json('replay', ...given, '--out', 'found')).toMatchObject({ base: stage.id('HEAD') });
    expect((await user.run('cut', ...given)).stdout).toMatch(
      /Base commit: \w{7} \(Second\)\n {2}It was then the newest/,
    );
    expect(await user.json('cut', ...given, '--base', 'main^', '--out', 'task')).toMatchObject({
      base: stage.id('HEAD^'),
    });
    expect(gitIn(path.join(user.cwd, 'task/workspace'))('log', '--format=%s')).toBe('Start');
    expect(await user.json('replay', given[0], '--at', 2, '--out', 'alone')).toMatchObject({ base: null });
  });

  it('stays as the author set it, for that cut alone, also in a pack', async () => {
    const here = await newApi();
    const there = await newApi();
    const stage = twoCommits();
    const { sessions } = await here.api.sessions.import({ paths: [stage.log.save()], project: cloneOf(stage) });
    const session = sessions[0].id;
    await here.api.workspace.setBase({ session, at: 2, base: stage.id('HEAD^').slice(0, 7) });
    const { out } = await here.api.sessions.pack({ sessions: [session], out: path.join(folderWith(), 'a.cutpack') });
    await there.api.sessions.import({ paths: [out] });

    const baseAt = async (at) => (await there.api.workspace.tree({ session, at })).base;
    expect([await baseAt(1), await baseAt(2)]).toEqual([stage.id('HEAD'), stage.id('HEAD^')]);
    expect(await there.api.workspace.setBase({ session, at: 2 })).toMatchObject({ base: stage.id('HEAD') });
  });
});

describe('the commits of a delivery', () => {
  const TWO_COMMITS = 'test "$(git rev-list --count "$(git -C "$CUTPOINT_BASE" rev-parse HEAD)"..HEAD)" = 2';

  it.each([
    ['the project still has them', 'git merge -q work'],
    ['they were squashed', 'git merge -q --squash work && git commit -qm Squashed'],
  ])('can be checked if %s', async (_, merge) => {
    const stage = repository({ logsBranch: true }).unseen('git checkout -qb work').wait(1).request('Make two commits');
    stage.edit('a.txt', 'one', 'six').edit('b.txt', 'two', 'ten');
    stage.bash('git add a.txt && git commit -m First').bash('git commit -am Second').request('Thanks').wait(5);
    stage.byHand(`git checkout -q main && ${merge} && git branch -qD work`);

    const user = newUser();
    await user.json('cut', stage.log.save(), '--at', 1, '--project', cloneOf(stage), '--out', 'task');
    const rubric = rubricOf({
      two: { kind: 'command', run: TWO_COMMITS },
      apart: { kind: 'command', run: 'test "$(git show --format= --name-only HEAD)" = b.txt' },
    });
    fs.writeFileSync(path.join(user.cwd, 'task/private/rubric.yaml'), rubric);
    const { id } = await user.json('task', 'import', 'task');
    await user.json('task', 'reference', id, '--at', 2);
    const verdicts = async (delivery) => (await user.json('grade', id, delivery)).items.map(({ verdict }) => verdict);
    expect(await Promise.all([':original', ':reference', ':workspace'].map(verdicts))).toEqual([
      ['pass', 'pass'],
      ['pass', 'pass'],
      ['fail', 'fail'],
    ]);
  });
});

describe('a file that the recorded agent needed and the workspace lacks', () => {
  it('keeps the task from being approved until the author supplies it', async () => {
    const stage = repository().request('Tune the settings');
    stage.log.read('local.log', 'a\nb\n', { offset: 2, limit: 1, at: stage.now + 500 });
    const { api } = await newApi();
    const { id } = await api.tasks.cut({ session: stage.log.save(), at: 1, project: cloneOf(stage) });
    await api.tasks.edit({ id, fields: { rubric: rubricOf({ done: { kind: 'changed', path: 'a.txt' } }) } });
    const missing = async () =>
      (await api.check.run({ task: id })).problems.filter(({ kind }) => kind === 'missing-file');

    const [problem] = await missing();
    expect(problem.message).toContain('local.log');
    await expect(api.check.dismiss({ id, key: problem.key, reason: 'No matter' })).rejects.toThrow(
      'cannot be dismissed',
    );
    await expect(api.check.approve({ task: id })).rejects.toThrow(/cannot be approved[^]*local\.log/);
    await api.tasks.setFile({ id, part: 'workspace', path: 'local.log', choose: { choice: 'text', text: 'a\nb\n' } });
    expect(await missing()).toEqual([]);
  });
});
