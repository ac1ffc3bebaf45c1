import fs from 'node:fs';
import os from 'node:os';
import { expect, test } from 'vitest';
import { newUser } from '../support/cli.js';
import { get, serve, taskFolder } from './support.js';

test('run takes task folders and library ids, three rounds by default', async () => {
  const user = newUser();
  const folder = taskFolder();
  const [{ task: id }] = (await user.json('suite', 'create', 'one', taskFolder())).tasks;
  const { status, stdout } = await user.run(
    'run',
    folder,
    id,
    '--command',
    'test $CUTPOINT_ROUND = 2 || touch done.txt',
    '--json',
  );
  expect([status, JSON.parse(stdout).rollouts]).toMatchObject([
    0,
    ['pass', 'fail', 'pass'].flatMap((verdict, at) =>
      [folder, id].map((task) => ({ task, round: at + 1, items: [{ id: 'done', verdict }] })),
    ),
  ]);
  expect(await user.run('run', folder)).toMatchObject({ status: 2, stderr: expect.stringContaining('--command') });
});

test.each([
  ['resume', () => ['resume']],
  ['the same command', (run) => run],
])('after kill -9 in the middle of 30 rollouts, %s gives exactly 30', async (_, again) => {
  const user = newUser();
  const calls = [];
  let hanging = true;
  const port = await serve(({ url }) => {
    const round = Number(url.slice(1));
    calls.push(round);
    return hanging && round > 12 ? new Promise(() => undefined) : '';
  });
  const run = [
    'run',
    taskFolder(),
    '--command',
    `${get(port, '$CUTPOINT_ROUND')}; touch done.txt`,
    '--port',
    port,
    '--rounds',
    30,
    '--parallel',
    2,
  ];
  const { child, ended } = user.start(...run);
  await expect.poll(() => calls.length, { timeout: 100_000 }).toBe(14);
  const [{ id: suite }] = await user.json('suite', 'list');
  child.kill('SIGKILL');
  await ended;
  hanging = false;

  await user.json(...again(run));
  const { rollouts } = await user.json('suite', 'show', suite);
  const rounds = Array.from({ length: 30 }, (__, at) => at + 1);
  expect(rollouts).toMatchObject(rounds.map((round) => ({ round, state: 'done', score: { allPass: true } })));
  expect(await user.json('results')).toHaveLength(30);
  expect(calls.toSorted((a, b) => a - b)).toEqual([...rounds, 13, 14].sort((a, b) => a - b));
  expect(fs.readdirSync(os.tmpdir()).filter((name) => name.startsWith('cutpoint-'))).toEqual([]);
});

test('a delivery that was being graded at a kill is graded on resume, and its agent is not run again', async () => {
  const user = newUser();
  let calls = 0;
  const port = await serve(() => `${++calls}`);
  const gate = fs.mkdtempSync(`${os.tmpdir()}/gate-`);
  const task = taskFolder({
    checks: { slow: { kind: 'command', run: `until test -f ${gate}/open; do sleep 0.1; done; test -f done.txt` } },
  });
  const { child, ended } = user.start(
    'run',
    task,
    '--command',
    `${get(port)} > done.txt`,
    '--port',
    port,
    '--rounds',
    1,
    '--allow',
    gate,
  );
  await expect.poll(async () => (await user.json('suite', 'list'))[0]?.rollouts.grading, { timeout: 100_000 }).toBe(1);
  expect((await user.run('resume')).stderr).toContain('Another run is at work on 1 rollout');
  child.kill('SIGKILL');
  await ended;
  fs.writeFileSync(`${gate}/open`, '');
  expect([(await user.json('resume')).rollouts, calls]).toMatchObject([[{ items: [{ verdict: 'pass' }] }], 1]);
});

test('a run that could score nothing exits with 3, though its control was scored', async () => {
  const user = newUser();
  const run = async (...more) => (await user.run('run', taskFolder(), '--rounds', 2, '--command', ...more)).status;
  expect(await run('test $CUTPOINT_ROUND = 1')).toBe(0);
  expect(await run('touch done.txt; exit 7', '--setup', 'nothing')).toBe(3);
  expect((await user.run('report')).stdout).toMatch(/Errors +Not scored\n.*exit 7.* 2 +2\n/);

  const options = ['--option', 'a', '--option', 'b'];
  await user.json(
    'effects',
    'create',
    '--name',
    's',
    '--task',
    taskFolder(),
    ...options,
    '--command',
    'test $CUTPOINT_MASK = 00 && echo 1',
  );
  expect((await user.run('effects', 'run', 's', '11')).status).toBe(3);
  expect((await user.run('effects', 'run', 's', '00', '11')).status).toBe(0);
});
