// `mine` and `mined`, as a user runs them.
import { expect, it } from 'vitest';
import { newUser } from '../support/cli.js';
import { folderWith } from '../support/files.js';
import { textkitSession, WorkSession } from '../support/mined-project.js';

it('finds a project’s logs from its folder, and runs nothing without an agreement', async () => {
  const user = newUser();
  const session = textkitSession();
  session.writer.save(user.home);
  new WorkSession().addMultiple('double', 2).writer.save(user.home);
  const refusal = {
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(
      /^1 session with 3 work units, of which 2 [^]*node --test[^]*pypi\.org[^]*pass --yes/,
    ),
  };
  expect(await user.run('mine', session.project, '--json')).toMatchObject(refusal);
  expect(await user.type('no\n', 'mine', session.project)).toMatchObject(refusal);
  expect(await user.json('suite', 'list')).toEqual([]);
  expect((await user.run('mine', folderWith())).stderr).toContain('No session log was found');
});

it('says why there is no task, and what to do next', async () => {
  const user = newUser();
  expect(await user.run('mine')).toMatchObject({ status: 2, stderr: expect.stringContaining('Name a project') });
  const talk = new WorkSession().turn('What does countWords do?');
  expect((await user.run('mine', talk.save())).stderr).toMatch(/no agent did any work[^]*Name other logs/);
  const prose = new WorkSession().turn('Write a README for the project.', { 'README.md': '# Textkit\n' });
  expect(await user.run('mine', prose.save())).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/-1 {2}The work has no tests of its code\n 0 {2}validated tasks/),
    stderr: expect.stringMatching(/No task was found[^]*Choose an agent[^]*mine --author/),
  });
});

it('stops at a count, then does only what is new, and takes a review by key', async () => {
  const user = newUser({ env: { EDITOR: `sh -c 'printf "\\n- It takes whole numbers.\\n" >> "$0"'` } });
  const session = new WorkSession().addMultiple('double', 2).addFunction('half', 'n / 2');
  const log = session.addMultiple('triple', 3).save();
  const first = JSON.parse((await user.type('y\n', 'mine', log, '--count', 1, '--json')).stdout);
  const [{ id: imported }] = await user.json('sessions');
  expect(first).toMatchObject({
    suite: expect.stringMatching(/^u-/),
    tasks: [{ id: expect.stringMatching(/^t-/), session: imported, request: 1 }],
    rejected: [{ session: imported, request: 2, reason: 'The work has no tests of its code.' }],
    untried: 1,
  });
  const nothingNew = { status: 0, stderr: expect.stringContaining('nothing new to try') };
  expect(await user.run('mine', log, '--count', 1)).toMatchObject(nothingNew);

  const [{ id: double }] = first.tasks;
  const made = await user.json('task', 'show', double);
  const second = await user.run('mine', '--yes', '--json');
  expect(second.stderr).toContain('3 work units, of which 1 will be tried');
  const { suite, tasks } = JSON.parse(second.stdout);
  expect([suite, tasks.map(({ request }) => request)]).toEqual([first.suite, [1, 3]]);
  expect(await user.json('task', 'show', double)).toEqual(made);
  expect(await user.run('mine')).toMatchObject(nothingNew);

  const triple = tasks[1].id;
  const statuses = async () => (await user.json('mined', 'list')).tasks.map(({ id, status }) => [id, status]);
  const skipped = await user.type('sq', 'mined', 'review');
  expect(skipped.stdout).toMatch(/Add double[^]*Items[^]*Reference +passes, in 3 runs[^]*Task 1 of 2[^]*Add triple/);
  expect(await statuses()).toEqual([double, triple].map((id) => [id, 'checked']));

  // A key that means nothing is passed over, and an edit shows the card again.
  const reviewed = await user.type('xear', 'mined', 'review');
  expect(reviewed.stdout).toMatch(/It takes whole numbers[^]*before it was edited[^]*is approved[^]*is rejected/);
  expect(reviewed.stderr).toContain(`cutpoint run --suite ${suite}`);
  expect(await statuses()).toEqual([[double, 'approved']]);
  expect((await user.json('suite', 'show', suite)).tasks).toMatchObject([{ task: double, outdated: false }]);
  expect((await user.run('mined', 'list', '--rejected')).stdout).toContain(`cutpoint mined undo ${triple}`);
});
