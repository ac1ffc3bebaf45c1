import path from 'node:path';
import { expect, it } from 'vitest';
import { smallStudy } from '../support/api.js';
import { newUser } from '../support/cli.js';
import { writeFiles } from '../support/files.js';
import { item, rubricWith, SECRET } from './support.js';

it('goes from a suggestion to an approved task, with the exit status of each step', async () => {
  const { run, json, cwd } = newUser();
  const { log } = smallStudy();
  const [{ request }] = await json('suggest', log);
  expect((await run('background', log, '--at', 3)).stdout).toContain('- Never change the seed. (request 1)');
  const { id } = await json('cut', log, '--at', request);
  await json('task', 'edit', id, '--requirements', `Log in with ${SECRET}`, '--setup', 'true');

  const failed = await run('check', id, '--json');
  expect([failed.status, JSON.parse(failed.stdout).problems.map(({ kind }) => kind)]).toEqual([
    1,
    ['bad-rubric', 'secret'],
  ]);
  expect((await run('approve', id)).status).toBe(2);
  const [first, ...others] = await json('propose', id);
  expect(await json('proposals', id, '--accept', first.id, '--text', 'It works.')).toEqual(others);
  await json('redact', id);
  expect(await run('approve', id)).toMatchObject({ status: 0, stdout: `No problems. ${id} is approved.\n` });

  await json('task', 'save', id, '--out', 'task');
  expect(await json('check', 'task')).toMatchObject({ problems: [], status: 'approved' });
  writeFiles(path.join(cwd, 'task'), {
    'private/rubric.yaml': rubricWith(item('a', { kind: 'exists', path: 'README.md' })),
  });
  expect(await run('calibrate', 'task')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('untouched-passes'),
  });
  expect(await run('check', 'nowhere')).toMatchObject({ status: 2, stderr: expect.stringContaining('does not exist') });
});
