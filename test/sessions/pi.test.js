import { describe, expect, test } from 'vitest';
import { asked, asLines, changesOf, eventsOf, readSaved, seenIn } from '../support/session-views.js';

const START = Date.UTC(2026, 0, 5);
const user = (text, more) => ({ role: 'user', content: [{ type: 'text', text }], ...more });
const reply = (stopReason = 'stop') => ({ role: 'assistant', content: [], stopReason });
const call = (name, args, stopReason = 'toolUse') => ({
  ...reply(stopReason),
  content: [{ type: 'toolCall', id: 'c', name, arguments: args }],
});
const tool = (name, args, text = '', more) => [
  call(name, args),
  { role: 'toolResult', toolCallId: 'c', content: [{ type: 'text', text }], ...more },
];

/** Message `n`, from 1, is logged at second `n` with the id `n`. A message may name its `parentId`. */
function read(messages, { flat, ...header } = {}) {
  const rows = messages.flat().map(({ parentId, ...message }, index) => ({
    type: 'message',
    ...(!flat && { id: `${index + 1}`, parentId: parentId ?? (index > 0 ? `${index}` : null) }),
    timestamp: new Date(START + (index + 1) * 1000).toISOString(),
    message,
  }));
  return readSaved(
    asLines([{ type: 'session', id: 'p1', cwd: '/home/me/study', timestamp: new Date(START), ...header }, ...rows]),
  );
}

describe('requests', () => {
  test('going back abandons a request but leaves its files', async () => {
    const session = await read([
      user('One'),
      reply(),
      user('Two'),
      tool('write', { path: 'a', content: 'x' }),
      user('Three', { parentId: '2' }),
    ]);
    expect(session.requests).toMatchObject([{ abandoned: false }, { abandoned: true }, { parent: 1 }]);
    expect(session.events).toMatchObject([{ kind: 'write' }]);
  });

  test('a missing parent is repaired', async () => {
    const session = await read([user('One'), reply(), user('Two', { parentId: 'gone' })]);
    expect(session).toMatchObject({ requests: [{}, { parent: 1 }], notices: [{ kind: 'repaired' }] });
  });

  test('a mistyped command that the person stopped is none, but one that was answered is', async () => {
    const session = await read([
      user('/modl'),
      reply('aborted'),
      user('Where?'),
      reply(),
      user('/tmp'),
      reply(),
      user('Good'),
      user('/unanswered'),
    ]);
    expect(session.requests.map(({ text, parent }) => [text, parent])).toEqual([
      ['Where?', 0],
      ['/tmp', 1],
      ['Good', 2],
    ]);
  });

  test('text typed during a call is in mid-turn', async () => {
    const { requests } = await read([
      user('One'),
      tool('bash', { command: 'x' }),
      user('Also', { timestamp: START + 2500 }),
    ]);
    expect(requests[1]).toMatchObject({ midTurn: true, earliest: START + 2500 });
  });

  test("version 1 has no ids, and a fork's older entries are inherited", async () => {
    const header = { flat: true, branchedFrom: 'x.jsonl', timestamp: new Date(START + 3500) };
    const session = await read(
      [user('One'), tool('edit', { path: 'a', oldText: 'x', newText: 'y' }), user('Two')],
      header,
    );
    expect(session.requests).toMatchObject([{ inherited: true }, { inherited: false, parent: 1 }]);
    expect(changesOf(session)).toMatchObject([{ edit: { replacements: [{ old: 'x', new: 'y' }] } }]);
  });
});

test('the prompt, usage and edits of the context are bookkeeping', async () => {
  const rows = [
    { type: 'session', version: 3, cwd: '/p' },
    { type: 'message', message: { role: 'system', content: '', sections: { cwd: '/p' }, toolsAdded: [] } },
    { type: 'message', message: user('One') },
    { type: 'usage', kind: 'cache_warm', usage: {} },
    { type: 'context_edit', targetId: '1', replacement: null },
  ].map((row, index) => ({ id: `${index}`, timestamp: new Date(START + index), ...row }));
  expect(await readSaved(asLines(rows))).toMatchObject({ entries: [{ text: 'One' }], events: [], notices: [] });
});

describe('a codemode script', () => {
  const nested = (name, args, status = 'ok') => ({ name, arguments: args, status });
  const ran = (calls, complete = true) =>
    read([user('One'), tool('codemode', { code: '' }, '', { nestedCalls: { calls, complete } })]);
  const write = nested('write', { path: 'a', content: 'x' });
  const doubt = { kind: 'barrier', paths: ['/home/me/study/a'], gap: false };

  test('changes files through its calls, and its reads show nothing', async () => {
    const edit = nested('edit', { path: 'b', edits: [{ oldText: 'x', newText: 'y' }] });
    const session = await ran([write, nested('read', { path: 'a' }), edit]);
    expect(session).toMatchObject({ events: [{ kind: 'write', text: 'x' }, { kind: 'edit' }], notices: [] });
  });

  test('leaves a file in doubt if the order of its calls matters, or one did not finish', async () => {
    const { events } = await ran([write, nested('bash', { command: 'rm a' })]);
    expect(events).toMatchObject([{ kind: 'write' }, doubt, { kind: 'command', text: 'rm a' }]);
    expect(events[2].exitCode).toBeUndefined();
    expect((await ran([{ ...write, status: 'unfinished' }])).events).toMatchObject([doubt]);
  });

  test('is a gap if calls were left out of the log', async () => {
    expect(await ran([], false)).toMatchObject({ events: [{ gap: true }], notices: [{ kind: 'missing' }] });
  });
});

describe('tools', () => {
  const edit = { oldText: 'x', newText: 'y' };
  test.each([[edit], [JSON.stringify(edit)], [JSON.stringify([edit])]])('edits may be given as %j', async (edits) => {
    const session = await read([user('One'), tool('edit', { path: 'a', edits })]);
    expect(session.events).toMatchObject([{ edit: { replacements: [{ old: 'x', new: 'y' }] } }]);
  });

  test('a whole read is exact, and any other is not', async () => {
    const session = await read([
      user('One'),
      tool('read', { path: 'a' }, '\ufeffa\r\n'),
      tool('read', { path: 'a', limit: 1 }, 'a\r\n\n[3 more lines in file. Use offset=2 to continue.]'),
      tool('read', { path: 'a', offset: 4 }, 'd'),
      tool('read', { path: 'a' }, 'caf\ufffd'),
      tool('read', { path: 'a.png' }, 'Read image file [image/png]'),
      tool('read', { path: 'b' }, 'ENOENT: no such file or directory', { isError: true }),
    ]);
    expect(seenIn(session)).toEqual([
      { form: 'bytes', bytes: Buffer.from('\ufeffa\r\n') },
      { form: 'lines', first: 1, lines: ['a'] },
      { form: 'lines', first: 4, lines: ['d'] },
      { form: 'text', text: 'caf\ufffd' },
      { form: 'present' },
      { form: 'absent' },
    ]);
  });

  test('edits that would meet each other in turn are taken from the diff', async () => {
    const edits = [
      { oldText: 'a', newText: 'z\nb' },
      { oldText: 'b', newText: 'c' },
    ];
    const details = { diff: '-1 a\n+1 z\n+2 b\n 2 x\n   ...\n 8 y\n-9 b\n+10 c' };
    expect(changesOf(await read([user('One'), tool('edit', { path: 'f', edits }, '', { details })]))[0].edit).toEqual({
      form: 'loose-diff',
      hunks: [
        { at: { before: 0, after: 0 }, lines: ['-a\n', '+z\n', '+b\n', ' x\n'] },
        { at: { before: 7, after: 8 }, lines: [' y\n', '-b\n', '+c\n'] },
      ],
    });
  });

  test('a call in an answer that broke off never ran, but one with no result may have', async () => {
    const session = await read([
      user('One'),
      call('write', { path: 'never' }, 'aborted'),
      user('Two'),
      call('write', { path: 'maybe' }),
    ]);
    expect(session.events).toMatchObject([{ kind: 'barrier', paths: ['/home/me/study/maybe'] }]);
  });

  test('a command has its status unless it was stopped', async () => {
    const failed = (text) => tool('bash', { command: 'x' }, text, { isError: true });
    const session = await read([
      user('One'),
      failed('no\n\n\nCommand exited with code 2'),
      failed('Command aborted'),
      tool('bash', { command: 'x' }, '(no output)'),
    ]);
    expect(eventsOf(session, 'command').map(({ exitCode, output }) => [exitCode, output])).toEqual([
      [2, 'no'],
      [undefined, undefined],
      [0, ''],
    ]);
  });

  test.each([
    ['/home/me/study', '~/study/a', '/home/me/study/a'],
    ['/home/me/study', '@./a', '/home/me/study/a'],
    ['c:\\Users\\me\\study', 'src\\a', 'C:/Users/me/study/src/a'],
  ])('in %s, the path %s is %s', async (cwd, typed, path) => {
    const session = await read([user('One'), tool('write', { path: typed, content: '' })], { cwd });
    expect([asked(session), session.events]).toMatchObject([['One'], [{ path }]]);
  });
});
