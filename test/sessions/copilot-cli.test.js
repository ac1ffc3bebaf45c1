import { describe, expect, test } from 'vitest';
import { called, eventRows, ROOT, said, START } from '../support/copilot-logs.js';
import { asked, asLines, changesOf, eventsOf, readSaved, seenIn } from '../support/session-views.js';

const read = (events, header) => readSaved(asLines(eventRows(events, header)));
const exited = (code) => `<shellId: 1 completed with exit code ${code}>`;
const failure = (message) => ({ success: false, result: undefined, error: { message } });

describe('requests', () => {
  test('are only what the person typed', async () => {
    const session = await read([
      said('Sort it.', { transformedContent: '<current_datetime/>Sort it.' }),
      said('', { isAutopilotContinuation: true }),
      said('How to read PDFs', { source: 'skill-pdf' }),
      [...said('You are a helper.'), { agentId: 'a' }],
      said('By date.', { delivery: 'steering' }),
    ]);
    expect(session).toMatchObject({ format: 'copilot-cli', root: ROOT, notices: [] });
    expect(session.requests).toMatchObject([{ text: 'Sort it.' }, { text: 'By date.', midTurn: true }]);
  });

  test('keep a selection apart from the words', async () => {
    const selection = { start: { line: 4 }, end: { line: 5 } };
    const attachments = [{ type: 'selection', filePath: '/work/project/a.py', text: 'x = 1', selection }];
    const { requests } = await read([said('Explain this', { attachments })]);
    const context = [{ kind: 'selection', path: '/work/project/a.py', text: 'x = 1', lines: [5, 6] }];
    expect(requests).toMatchObject([{ text: 'Explain this', context }]);
  });

  test('include feedback on a rejected call or plan', async () => {
    const [start, end] = called('bash', { command: 'rm a' }, '', failure('Denied'));
    const result = { kind: 'denied-interactively-by-user', feedback: 'Keep a.' };
    const session = await read([
      ...[said('Tidy up'), start, ['permission.completed', { toolCallId: 'c', result }], end],
      ['exit_plan_mode.requested', { planContent: 'Move b.' }],
      ['exit_plan_mode.completed', { approved: false, feedback: 'Copy it.' }],
    ]);
    expect(session.requests.slice(1)).toMatchObject([
      { text: 'Keep a.', context: [{ kind: 'rejected-call', text: 'bash\ncommand: rm a' }] },
      { text: 'Copy it.', context: [{ kind: 'plan', text: 'Move b.' }] },
    ]);
    expect(session.events).toEqual([]);
  });

  test('a rewind abandons them, and doubts their files', async () => {
    const create = called('create', { path: 'a', file_text: 'x' });
    const rewind = ['session.snapshot_rewind', { upToEventId: '2' }];
    const session = await read([said('One'), said('Two'), ...create, rewind, said('Three')]);
    expect(session.requests).toMatchObject([{ abandoned: false }, { abandoned: true }, { parent: 1 }]);
    expect(eventsOf(session, 'barrier')).toMatchObject([{ gap: true }, { paths: [`${ROOT}/a`] }]);
  });

  test('a newer version is refused, and a new kind of message is named', async () => {
    await expect(read([said('One')], { version: 2 })).rejects.toThrow(/newer format.*version is 2/);
    const session = await read([said('One'), ['user.dictation', {}], said('Two', { source: 'phone' })]);
    expect(asked(session)).toEqual(['One']);
    expect(session.notices.map(({ message }) => message).join()).toMatch(/user\.dictation.*phone/);
  });
});

describe('tools', () => {
  test('only an edit that succeeded is a change', async () => {
    const edit = (more) => called('edit', { path: 'a', old_str: '1', new_str: '2' }, '', more);
    const session = await read([said('Go'), ...edit(failure('No match found')), ...edit(), edit()[0]]);
    expect(session.events).toMatchObject([{ kind: 'edit' }, { kind: 'barrier', paths: [`${ROOT}/a`] }]);
  });

  test('a patch is read from plain text', async () => {
    const patch = '*** Begin Patch\n*** Delete File: a\n*** End Patch';
    const session = await read([said('Go'), ...called('apply_patch', patch)]);
    expect(changesOf(session)).toMatchObject([{ kind: 'delete', path: `${ROOT}/a` }]);
  });

  test('a view shows a file only if every line has its number', async () => {
    const view = (text, more) => called('view', { path: 'a', ...more }, text);
    const views = [view('1. x\n2. '), view('2. y\n3. ', { view_range: [2, 3] }), view('1. Stir\nThen bake.\n')];
    expect(seenIn(await read([said('Go'), ...views.flat()]))).toMatchObject([
      { form: 'text', text: 'x\n' },
      { form: 'lines', first: 2, lines: ['y'] },
    ]);
  });

  test('a command has its status, its output if that is whole, and its real end', async () => {
    const bash = (output) => called('bash', { command: 'make' }, output);
    const session = await read([
      said('Go'),
      ...bash(`no\n${exited(2)}`),
      ...bash(`Output too large to read at once (9 KB).\n${exited(0)}`),
      ...bash('<command with shellId: 7 is still running after 30 seconds.>'),
      ['system.notification', { kind: { type: 'shell_completed', shellId: '7' } }],
    ]);
    expect(session.events).toMatchObject([
      { exitCode: 2, output: 'no' },
      { exitCode: 0, output: undefined },
      { exitCode: undefined, end: START + 8000 },
    ]);
  });

  test.each([
    [exited(0), 'command'],
    ['<exited with exit code 0>', 'barrier'],
  ])('after a cd that ends with %s comes a %s', async (ending, kind) => {
    const calls = ['cd sub', 'rm a'].flatMap((command) => called('bash', { command }, ending));
    expect((await read([said('Go'), ...calls])).events.at(-1).kind).toBe(kind);
  });
});
