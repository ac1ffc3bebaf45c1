// Each probe passes without the sandbox, which shows that it is the sandbox that stops it.
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { rubricOf, smallStudy } from '../../support/api.js';
import { newUser } from '../../support/cli.js';
import { folderWith, writeFiles } from '../../support/files.js';

const commands = (runs) =>
  rubricOf(Object.fromEntries(Object.entries(runs).map(([id, run]) => [id, { kind: 'command', run }])));
const passed = ({ items }) => items.flatMap(({ id, verdict }) => (verdict === 'fail' ? [] : `${id} ${verdict}`));

it('keeps a command check from the rubric, the library, the logs, the project and the network', async () => {
  let visits = 0;
  const server = http.createServer((request, response) => response.end(String(++visits)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());

  const home = folderWith({ 'data/shown.txt': 'shown' });
  const user = newUser({ home, library: path.join(home, 'library'), env: { SHOWN: 'yes', SECRET: 'yes' } });
  const { log, project } = smallStudy({ home });
  const task = path.join(home, 'task');
  const otherTask = path.join(home, 'other-task');
  const { id } = await user.json('cut', log, '--at', 2, '--out', otherTask);
  await user.json('task', 'save', id, '--out', task);
  const probes = {
    allowed: `cat '${home}/data/shown.txt' && test "$SHOWN" = yes`,
    rubric: `grep -q items '${task}/private/rubric.yaml'`,
    otherRubric: `grep -q items '${otherTask}/private/rubric.yaml'`,
    library: `grep -q SQLite '${user.library}/library.sqlite'`,
    log: `grep -q seed '${log}'`,
    project: `grep -q Seed '${project}/notes.md'`,
    variable: 'test "$SECRET" = yes',
    network: `python3 -c "import urllib.request as u; u.urlopen('http://127.0.0.1:${server.address().port}', timeout=20)"`,
  };
  writeFiles(task, { 'private/rubric.yaml': commands(probes) });
  const grade = (...flags) => user.json('grade', task, ':original', '--env', 'SHOWN', ...flags);

  expect(passed(await grade())).toEqual([]);
  expect(passed(await grade('--allow', home, '--allow', project))).toEqual(['allowed pass']);
  expect(visits).toBe(0);
  expect(passed(await grade('--no-sandbox', '--env', 'SECRET'))).toEqual(
    Object.keys(probes).map((name) => `${name} pass`),
  );
  expect(visits).toBe(1);
});

it('keeps the rubric from a check even if the task folder lies inside the delivery', async () => {
  const delivery = folderWith({
    'mine.txt': '',
    'task/task.yaml': '',
    'task/instruction.md': 'Go.',
    'task/private/rubric.yaml': commands({ mine: 'test -f mine.txt', rubric: 'test -f task/private/rubric.yaml' }),
  });
  expect(passed(await newUser().json('grade', path.join(delivery, 'task'), delivery))).toEqual(['mine pass']);
});
