import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { asked, asLines, changesOf, eventsOf, readSaved, seenIn } from '../support/session-views.js';

const ROOT = '/work/project';
const CHAT = 'slug/chats/session-1.jsonl';
const stamp = (second) => new Date(Date.UTC(2026, 0, 5, 0, 0, second)).toISOString();
const headerFor = (root) => ({ sessionId: 'g1', projectHash: createHash('sha256').update(root).digest('hex') });
const user = (second, ...texts) => ({
  id: `u${second}`,
  timestamp: stamp(second),
  type: 'user',
  content: texts.map((text) => ({ text })),
});
const answer = (second, content, toolCalls) => ({
  id: `g${second}`,
  timestamp: stamp(second),
  type: 'gemini',
  content,
  toolCalls,
});

function called(second, name, args, output, more) {
  const result = [{ functionResponse: { response: { output } } }];
  return answer(second, '', [
    { id: 'c', name, args, status: 'success', timestamp: stamp(second + 1), result, ...more },
  ]);
}

const created = (second, file, root = ROOT) =>
  called(
    second,
    'write_file',
    { file_path: file, content: 'x\n' },
    `Successfully created and wrote to new file: ${root}/${file}.`,
  );
const read = (rows, root = ROOT) =>
  readSaved(asLines([headerFor(root), ...rows]), CHAT, { 'slug/.project_root': root });

describe('messages', () => {
  test('an editor’s selection goes with the next request', async () => {
    const state = JSON.stringify({ activeFile: { path: `${ROOT}/a.py`, selectedText: 'x = 1' } });
    const report = `Here is the user's editor context as a JSON object.\n\`\`\`json\n${state}\n\`\`\``;
    expect((await read([user(1, report), user(2, 'Fix this')])).requests).toMatchObject([
      { text: 'Fix this', context: [{ kind: 'selection', text: 'x = 1', path: `${ROOT}/a.py` }] },
    ]);
  });

  test('one JSON document reads as its lines do', async () => {
    const messages = [{ ...user(1), content: 'One' }, created(2, 'a.txt'), answer(5, 'Done')];
    const document = await readSaved(JSON.stringify({ ...headerFor(ROOT), messages }, null, 2), 'session.json');
    expect(document).toEqual(await read(messages));
    expect([asked(document), changesOf(document).length]).toEqual([['One'], 1]);
  });

  test('one that is logged again as it grows counts once, in its last state', async () => {
    const done = created(2, 'a.txt');
    const scheduled = {
      ...done,
      content: 'I will',
      toolCalls: [{ ...done.toolCalls[0], status: 'scheduled', result: undefined }],
    };
    const full = { ...done, content: 'I will write it.' };
    const session = await read([user(1, 'One'), scheduled, full, { $set: { messages: [user(1, 'One'), full] } }]);
    expect(session.entries.map(({ text }) => text)).toEqual(['One', 'I will write it.', `${ROOT}/a.txt`]);
    expect([changesOf(session).length, session.notices]).toEqual([1, []]);
  });

  test('context, tool results, shell lines and attached files are not part of a request', async () => {
    const shell =
      'I ran the following shell command:\n```sh\nrm a\n```\n\nThis produced the following result:\n```\n\n```';
    const session = await read([
      { $set: { messages: [user(0, '<session_context>\nThis is the Gemini CLI.</session_context>')] } },
      user(
        1,
        'See @a.md',
        '\n--- Content from referenced files ---',
        '\nContent from @a.md:\n',
        'A\n',
        '\n--- End of content ---',
      ),
      { ...user(2), content: [{ functionResponse: {} }] },
      user(3, shell),
      user(4, 'Two', '<hook_context>Mind the rules</hook_context>'),
    ]);
    expect(asked(session)).toEqual(['See @a.md', 'Two']);
    expect(session.events).toMatchObject([{ path: `${ROOT}/a.md`, seen: { text: 'A\n' } }, { text: 'rm a' }]);
  });

  test('what compression repeats is no new request, but the same words later are', async () => {
    const copies = [user(9, '<state_snapshot>So far</state_snapshot>'), { ...user(9, 'Go on'), id: 'copy' }];
    const session = await read([
      user(1, 'Go on'),
      answer(2, 'Done'),
      ...copies,
      { $patch: { removeIds: ['u1', 'g2'] } },
      user(20, 'Go on'),
    ]);
    expect(session.requests).toMatchObject([
      { text: 'Go on' },
      { text: 'Go on', parent: 1, time: Date.parse(stamp(20)) },
    ]);
  });

  test('a list that is set again under new ids repeats nothing', async () => {
    const messages = [user(1, 'One'), created(2, 'a.txt')];
    const again = { $set: { messages: messages.map((message) => ({ ...message, id: `new-${message.id}` })) } };
    const session = await read([...messages, again, again]);
    expect([asked(session), changesOf(session).length]).toEqual([['One'], 1]);
  });

  test('a rewind withdraws requests, and may have restored what their tools changed', async () => {
    const session = await read([
      user(1, 'One'),
      created(2, 'kept'),
      user(5, 'Two'),
      created(6, 'undone'),
      { $rewindTo: 'u5' },
      user(9, 'Three'),
    ]);
    expect(session.requests).toMatchObject([{ abandoned: false }, { abandoned: true }, { parent: 1 }]);
    expect(eventsOf(session, 'barrier')).toMatchObject([{ what: 'a rewind', paths: [`${ROOT}/undone`] }]);
  });
});

describe('tools', () => {
  const images = (originalContent, newContent) => ({
    resultDisplay: { filePath: `${ROOT}/a`, originalContent, newContent },
  });

  test('an edit is what its images show, and a declined one is nothing', async () => {
    const args = { file_path: 'a', old_string: 'tow', new_string: '2' };
    const declined = called(4, 'replace', args, 'Reason: User denied execution.', {
      status: 'cancelled',
      ...images('x', 'y'),
    });
    const session = await read([
      user(1, 'One'),
      called(2, 'replace', args, '', images('one\ntwo', 'one\n2')),
      declined,
    ]);
    expect(session.events).toMatchObject([
      { source: 'pre-image', seen: { form: 'text', text: 'one\ntwo' } },
      { edit: { hunks: [{ at: { before: 0, after: 0 }, lines: [' one\n', '-two', '+2'] }] } },
    ]);
  });

  test('a write over a CRLF file lands as CRLF', async () => {
    const session = await read([
      user(1, 'One'),
      called(2, 'write_file', { file_path: 'a' }, '', images('a\r\n', 'b\nc\n')),
    ]);
    expect([seenIn(session)[0].bytes, changesOf(session)[0].text]).toEqual([Buffer.from('a\r\n'), 'b\r\nc\r\n']);
  });

  test.each([
    [
      'Command: x\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)',
      { exitCode: 2, output: undefined },
    ],
    ['Output: Exit Code: 9\nProcess Group PGID: 1', { exitCode: 0, output: 'Exit Code: 9' }],
    ['Output: (empty)\nBackground PIDs: 77\nProcess Group PGID: 1', { end: Infinity }],
  ])('a command is read from the wrapping %j', async (output, outcome) => {
    const session = await read([
      user(1, 'One'),
      called(2, 'run_shell_command', { command: 'x' }, output, { resultDisplay: '' }),
    ]);
    expect(session.events).toMatchObject([outcome]);
  });

  test('a sub-agent whose log is missing leaves a gap and a warning', async () => {
    const session = await read([user(1, 'One'), called(2, 'invoke_agent', {}, 'Done', { agentId: 'gone' })]);
    expect(session).toMatchObject({ notices: [{ kind: 'missing' }], events: [{ kind: 'barrier', gap: true }] });
  });
});

describe('the project folder of a log that was copied alone', () => {
  const rootOf = async (hashed, ...rows) => (await readSaved(asLines([headerFor(hashed), ...rows]))).root;

  test('is the one in its context', async () => {
    expect(await rootOf('other', user(0, '<session_context>\n- **Workspace Directories:**\n  - /a/b\n'))).toBe('/a/b');
  });

  test('or the one that has its hash', async () => {
    expect(await rootOf('/a/b', user(1, 'One'), called(2, 'read_file', { absolute_path: '/a/b/c/d.py' }, ''))).toBe(
      '/a/b',
    );
  });

  test('or the one that a relative path led to', async () => {
    expect(await rootOf('other', user(1, 'One'), created(2, 'c/d.py', '/a/b'))).toBe('/a/b');
  });

  test('or is said to be unknown', async () => {
    expect(await rootOf('other', user(1, 'One'))).toBe('/unknown-project');
  });
});

test('on Windows, paths are resolved by its rules and new files get CRLF', async () => {
  const session = await read([user(1, 'One'), created(2, 'src\\a.py', 'C:\\Study')], 'C:\\Study');
  expect(changesOf(session)).toMatchObject([{ path: 'C:/Study/src/a.py', text: 'x\r\n' }]);
});
