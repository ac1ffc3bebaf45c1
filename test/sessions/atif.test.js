import { expect, test } from 'vitest';
import { closingMessage, listCommands } from '../../src-main/features/sessions/shared/session';
import { asked, changesOf, eventsOf, readSaved } from '../support/session-views.js';

const user = (message, more) => ({ source: 'user', message, ...more });

function used(name, args, content, more) {
  const observation = { results: [{ source_call_id: 'c', content, ...more }] };
  return {
    source: 'agent',
    message: '',
    tool_calls: [{ tool_call_id: 'c', function_name: name, arguments: args }],
    observation,
  };
}

const typed = (keys, screen) => used('bash_command', { keystrokes: `${keys}\n` }, screen);
const written = (file) => used('Write', { file_path: file, content: 'x' }, `File created successfully at: ${file}`);

function trajectory(steps, more) {
  const numbered = steps.map((step, index) => ({ step_id: index + 1, ...step }));
  return {
    schema_version: 'ATIF-v1.7',
    session_id: 't1',
    agent: { name: 'a', extra: { cwd: '/app' } },
    steps: numbered,
    ...more,
  };
}

const read = (steps, more, others) =>
  readSaved(JSON.stringify(trajectory(steps, more), null, 2), 'run/trajectory.json', others);

test('system steps, injected context and hand-offs are not requests', async () => {
  const session = await read([
    { source: 'system', message: 'You summarise papers.' },
    user('<environment_context>x</environment_context>'),
    user('One'),
    used('bash', { command: 'make' }, 'ok'),
    { source: 'system', message: 'Performed context summarization and handoff to continue task.' },
    user('Here are the answers.'),
    user('One', { is_copied_context: true }),
    user([{ type: 'text', text: 'Two' }]),
    { source: 'agent', message: 'Done.' },
  ]);
  expect([asked(session), listCommands(session.entries), closingMessage(session.entries)]).toEqual([
    ['One', 'Two'],
    ['make'],
    'Done.',
  ]);
  expect(session.timesReliable).toBe(false);
});

test('times without a zone are UTC, and a call ends before the next step', async () => {
  const at = (second) => ({ timestamp: `2026-01-05T00:00:0${second}.000000` });
  const session = await read([user('One', at(1)), { ...typed('make', ''), ...at(2) }, user('Two', at(9))]);
  expect([session.timesReliable, session.requests[0].time]).toEqual([true, Date.UTC(2026, 0, 5, 0, 0, 1)]);
  expect(session.events[0].end).toBe(session.requests[1].time - 1);
});

test("a terminal's prompt gives the project and each command's folder", async () => {
  const steps = [
    user('One'),
    typed('cd src', 'root@box:/study# cd src\n'),
    typed('ls', 'root@box:/study/src# ls\n'),
    typed('cd $X', ''),
    typed('rm a', ''),
  ];
  const session = await read(steps, { agent: { name: 'terminus' } });
  expect(session.root).toBe('/study');
  expect(session.events.map(({ cwd, what }) => cwd ?? what)).toEqual([
    '/study',
    '/study/src',
    '/study/src',
    'a command whose working folder is not in the log',
  ]);
});

test('a change counts only if its result reads like a success', async () => {
  const edit = { command: 'str_replace', path: '/app/b', old_str: 'x', new_str: 'y' };
  const session = await read([
    user('One'),
    written('a'),
    used('str_replace_editor', edit, 'The file /app/b has been edited.'),
    used('Write', { file_path: 'c', content: '' }, 'No'),
    used('paint', {}, ''),
  ]);
  expect(session.events).toMatchObject([
    { kind: 'write', path: '/app/a' },
    { kind: 'edit' },
    { kind: 'barrier', paths: ['/app/c'] },
    { gap: true },
  ]);
});

test('sub-agents and continuations are followed, but never out of the folder', async () => {
  const task = (ref) => used('Task', {}, '', { subagent_trajectory_ref: [ref] });
  const file = (name) =>
    JSON.stringify(
      trajectory([user('Write it', { is_copied_context: true }), written(name)], {
        continued_trajectory_ref: 'trajectory.json',
      }),
    );
  const session = await read(
    [
      user('One'),
      task({ trajectory_id: 'inner' }),
      task({ trajectory_path: 'sub.json' }),
      task({ trajectory_path: '../outside.json' }),
    ],
    {
      subagent_trajectories: [trajectory([user('Write it'), written('embedded')], { trajectory_id: 'inner' })],
      continued_trajectory_ref: 'next.json',
    },
    { 'run/sub.json': file('beside'), 'run/next.json': file('continued'), 'outside.json': file('outside') },
  );
  expect([asked(session), changesOf(session).map(({ path }) => path)]).toEqual([
    ['One'],
    ['/app/embedded', '/app/beside', '/app/continued'],
  ]);
  expect(eventsOf(session, 'barrier')).toMatchObject([{ what: 'a sub-agent whose log is missing' }]);
});

test('an image is taken from beside the trajectory only', async () => {
  const image = (path) => ({ type: 'image', source: { media_type: 'image/png', path } });
  const { requests } = await read(
    [user([image('images/a.png'), image('../b.png')])],
    {},
    { 'run/images/a.png': 'ABC', 'b.png': 'no' },
  );
  expect(requests).toMatchObject([{ images: [{ base64: 'QUJD' }], missingImages: 1 }]);
});

test('a later major version is refused by name', async () => {
  await expect(read([], { schema_version: 'ATIF-v2.0' })).rejects.toMatchObject({
    code: 'newer-format',
    message: expect.stringContaining('ATIF-v2.0'),
  });
});
