import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { AT_CUT, cutInsideWrite, RUBRIC, smallStudy, stateOf } from '../../support/api.js';
import { ClaudeLog } from '../../support/claude-log.js';
import { newUser } from '../../support/cli.js';
import { folderWith, readFiles, writeFiles } from '../../support/files.js';

const taskWith = (rubric) => folderWith({ 'task.yaml': '', 'instruction.md': 'Go.', 'private/rubric.yaml': rubric });

describe('exits 2, says why and leaves nothing', () => {
  const user = newUser();
  const { log, project } = smallStudy();
  const places = {
    LOG: log,
    IN_PROJECT: path.join(project, 'out'),
    HALF: cutInsideWrite(),
    TASK: taskWith(RUBRIC),
    BROKEN: taskWith(RUBRIC.replace('source: inherited', 'source: history')),
    NO_ITEMS: taskWith('items: []'),
  };
  writeFiles(user.cwd, { 'notes.txt': 'Not a log.\n', 'empty.jsonl': '', 'full/mine.txt': 'mine' });
  const before = stateOf(user.cwd);

  it.each([
    ['', 'Usage:'],
    ['task', 'Usage:'],
    ['cutt', "unknown command 'cutt'"],
    ['requests LOG --deep', "unknown option '--deep'"],
    ['requests LOG extra', 'too many arguments'],
    ['replay LOG --out out', "required option '--at <n>'"],
    ...['1.5', '-1', '2x', '1e0', '0x1', '99999999999999999999'].map((n) => [`cut LOG --at ${n}`, 'whole number']),
    ['import notes.txt', 'notes.txt is not a session log'],
    ['requests notes.txt', 'notes.txt is not a session log'],
    ['cut empty.jsonl --at 1', 'it is empty'],
    ['requests gone.jsonl', 'gone.jsonl does not exist'],
    ['requests full', 'full is not a file'],
    ['requests s-0123456789', 'no session s-0123456789'],
    ['requests LOG --session other', 'no session other'],
    ['replay LOG --at 0 --out out', 'There is no request 0: this session has requests 1 to 3.'],
    ['replay LOG --at 4 --out out', 'There is no request 4'],
    ['cut LOG --at 4 --out out', 'There is no request 4'],
    ['workspace changes LOG --at 4', 'There is no request 4'],
    ...['import LOG', 'cut LOG --at 2', 'replay LOG --at 2 --out out'].map((start) => [
      `${start} --project gone`,
      'The project folder gone does not exist.',
    ]),
    ['replay LOG --at 2 --out out --project notes.txt', 'is a file, not a folder'],
    ...['replay', 'cut'].flatMap((name) => [
      [`${name} LOG --at 2 --out full`, 'full is not an empty folder'],
      [`${name} LOG --at 2 --out notes.txt`, 'notes.txt is not an empty folder'],
      [`${name} LOG --at 2 --out IN_PROJECT`, 'which Cutpoint only reads'],
    ]),
    ['cut HALF --at 2 --out out', 'half.txt'],
    ['cut LOG --at 2 --supply notes.txt', 'PATH=FILE'],
    ['cut LOG --at 2 --supply a=gone', 'gone does not exist'],
    ['cut LOG --at 2 --supply ../a=notes.txt', 'not a path inside the workspace'],
    ['cut LOG --at 2 --drop gone.txt', 'no file gone.txt'],
    ['cut LOG --at 2 --drop train.py --supply train.py=notes.txt', 'more than once'],
    ['grade BROKEN full', 'line 10: items[1].source must be one of'],
    ['grade NO_ITEMS full', 'no items'],
    ['grade full full', 'not a task folder'],
    ['grade t-0123456789 full', 'no task t-0123456789'],
    ['grade TASK gone', 'The delivery gone does not exist.'],
    ['grade TASK :reference', 'no reference delivery'],
    ['grade TASK :workspace --message notes.txt', 'go with a folder'],
    ['grade TASK full --message gone', 'The message gone does not exist.'],
    ['grade TASK full --log notes.txt', 'not a session log'],
    ['grade TASK full --allow gone', 'gone does not exist'],
    ['grade TASK full --env KEY=value', "variable's name"],
    ['results t-0123456789', 'no task t-0123456789'],
    ['serve --port 70000', '0 to 65535'],
    ['sessions --library notes.txt', 'cannot be opened'],
  ])('cutpoint %s', async (line, cause) => {
    const args = line.split(' ').flatMap((word) => (word === '' ? [] : (places[word] ?? word)));
    const { status, stdout, stderr } = await user.run(...args, '--json');
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
    expect(stderr).not.toMatch(/^\s+at .*:\d+/m);
    expect(stateOf(user.cwd)).toEqual(before);
  });

  it('not even a task', async () => expect(await user.json('tasks')).toEqual([]));
});

it('replays a cut that `cut` refuses, with a warning', async () => {
  const { status, stderr } = await newUser().run('replay', cutInsideWrite(), '--at', 2, '--out', 'out');
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^warning: .*half\.txt/m)]);
});

it.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['blank lines', (text) => `\n${text.replaceAll('\n', '\n \n')}`],
  ['a half-written last line', (text) => `${text}{"type":"user","mess`],
])('cuts a log with %s like a clean one', async (_, saved) => {
  const user = newUser();
  const { log } = smallStudy();
  fs.writeFileSync(log, saved(fs.readFileSync(log, 'utf8')));
  const { background, folder } = await user.json('cut', log, '--at', 2, '--out', 'task');
  expect([background.length, readFiles(path.join(folder, 'workspace'))]).toEqual([1, AT_CUT]);
});

it('writes nothing outside the workspace for paths with `..`, absolute paths and links', async () => {
  const user = newUser();
  const outside = folderWith({ 'project/kept.txt': 'kept', 'elsewhere/secret.txt': 'secret' });
  const project = path.join(outside, 'project');
  fs.symlinkSync(path.join(outside, 'elsewhere'), path.join(project, 'link'));
  fs.symlinkSync('../elsewhere/secret.txt', path.join(project, 'secret-link'));
  const writer = new ClaudeLog({ cwd: project, start: Date.now() + 60_000 }).request('Write everywhere.');
  const names = [
    '../up.txt',
    'a/../../../up.txt',
    path.join(outside, 'absolute.txt'),
    'link/through.txt',
    'secret-link',
  ];
  for (const name of [...names, '.git/hooks/pre-commit', 'fine.txt']) writer.write(name, 'written');
  const log = writer.reply('Done.').request('Next.').save();
  const before = stateOf(outside);

  await user.json('replay', log, '--at', 2, '--out', 'deep/down/replayed');
  await user.json('cut', log, '--at', 2, '--out', 'deep/down/task');
  expect(stateOf(outside)).toEqual(before);
  const written = readFiles(user.cwd);
  expect(written).toMatchObject({
    'deep/down/replayed/fine.txt': 'written',
    'deep/down/task/workspace/fine.txt': 'written',
  });
  expect(Object.keys(written).filter((name) => /up\.txt|absolute\.txt/.test(name))).toEqual([]);
  expect(Object.values(written)).not.toContain('secret');
  for (const [name] of stateOf(user.cwd)) {
    expect(name).not.toContain('pre-commit');
    expect(fs.realpathSync(path.join(user.cwd, name))).toContain(user.cwd);
  }
});

it('never changes the logs, the project, the delivery or the task folder', async () => {
  const user = newUser();
  const { log, home, project } = smallStudy();
  const delivery = folderWith(AT_CUT);
  const check = { kind: 'command', run: 'rm -r ./* && echo x > new && echo x > "$CUTPOINT_CHECKS/new"' };
  const task = taskWith(
    JSON.stringify({ items: [{ id: 'a', text: 'a', source: 'norm', dimension: 'constraint', check }] }),
  );
  const states = () => [home, project, delivery, task].map(stateOf);
  const before = states();
  await user.json('import', log);
  await user.json('replay', log, '--at', 2, '--out', 'out', '--rerun');
  await user.json('cut', log, '--at', 2, '--out', 'task');
  for (const flags of [[], ['--no-sandbox']]) {
    const result = await user.json('grade', task, delivery, '--log', log, ...flags);
    expect(result).toMatchObject({ sandboxed: flags.length === 0, items: [{ verdict: 'pass' }] });
  }
  expect(states()).toEqual(before);
});
