import { describe, expect, test } from 'vitest';
import { called, chat, chatTurn, EDITED, eventRows, ROOT, said, START } from '../support/copilot-logs.js';
import { asked, asLines, changesOf, eventsOf, readSaved } from '../support/session-views.js';

const FILE = `${ROOT}/a.py`;
const REPLACE = ['replace_string_in_file', { filePath: FILE, oldString: '1', newString: '2' }];
const read = (...turns) => readSaved(JSON.stringify(chat(turns), null, 2), 'chat.json');
const readPatches = (...patches) => readSaved(asLines([{ kind: 0, v: chat([]) }, ...patches]));
const push = (turn, more) => ({ kind: 2, k: ['requests'], v: [turn], ...more });

describe('a chat', () => {
  test('reads the same as a document and as patches', async () => {
    const { result, ...unanswered } = chatTurn(1, 'One', [[...REPLACE, EDITED]]);
    const whole = await read({ ...unanswered, result }, chatTurn(2, 'Two'));
    const answer = { kind: 1, k: ['requests', 0, 'result'], v: result };
    expect(await readPatches(push(unanswered), answer, push(chatTurn(2, 'Two')))).toEqual(whole);
    expect(whole).toMatchObject({ format: 'copilot-vscode', root: ROOT, notices: [], timesReliable: true });
    expect(whole.events).toMatchObject([{ kind: 'edit', path: FILE, end: expect.closeTo(START + 80_000, 0) }]);
  });

  test('keeps a request that was taken back, and doubts its files', async () => {
    const turns = [chatTurn(1, 'One'), chatTurn(2, 'Two', [[...REPLACE, EDITED]])];
    const session = await readPatches(...turns.map((turn) => push(turn)), push(chatTurn(3, 'Three'), { i: 1 }));
    expect(session.requests).toMatchObject([{ abandoned: false }, { abandoned: true }, { parent: 1 }]);
    expect(eventsOf(session, 'barrier')).toMatchObject([{ what: 'a rewind', paths: [FILE] }]);
  });

  test('has no request for a button or a notification', async () => {
    const others = [{ confirmation: 'Continue' }, { isSystemInitiated: true }];
    const session = await read(chatTurn(1, 'One'), ...others.map((more, at) => chatTurn(at + 2, 'Auto', [], more)));
    expect(asked(session)).toEqual(['One']);
  });

  test('keeps a selection apart from the words', async () => {
    const value = { uri: { path: FILE }, range: { startLineNumber: 3, endLineNumber: 4 } };
    const variables = [{ kind: 'file', id: 'vscode.implicit.selection', name: 'file:a.py', value }];
    const turn = chatTurn(1, 'Fix this', [], { variableData: { variables } });
    const text = '<attachment id="file:a.py">\nExcerpt from a.py, lines 3 to 4:\n```py\nx\ny\n```\n</attachment>';
    turn.result.metadata.renderedUserMessage = [{ text }];
    const context = [{ kind: 'selection', text: 'x\ny', path: FILE, lines: [3, 4] }];
    expect((await read(turn)).requests).toMatchObject([{ text: 'Fix this', context }]);
  });

  test('takes its folder from the file that VS Code keeps beside it', async () => {
    const log = asLines([{ kind: 0, v: chat([chatTurn(1, 'One')]) }]);
    const beside = { 'workspace.json': '{"folder":"file:///home/me/my%20study"}' };
    expect((await readSaved(log, 'chatSessions/v1.jsonl', beside)).root).toBe('/home/me/my study');
  });

  test('in a newer format is refused', async () => {
    await expect(readSaved(asLines([chat([], { version: 4 })]))).rejects.toThrow(/newer format.*version is 4/);
    await expect(readPatches(push(chatTurn(1, 'One')), { kind: 4 })).rejects.toThrow(/newer format.*log.jsonl:3/);
  });

  test.each([[['__proto__', 'polluted']], [['requests', 1e9]], [['requests', 5, 'result']]])(
    'names a patch at %j, which does not fit',
    async (k) => {
      const session = await readPatches(push(chatTurn(1, 'One')), { kind: 1, k, v: {} });
      expect(session).toMatchObject({ requests: [{}], notices: [{ kind: 'bad-line' }] });
      expect({}.polluted).toBeUndefined();
    },
  );
});

describe('edits', () => {
  const doubted = { kind: 'barrier', paths: [FILE] };

  test.each([
    ['failed', [...REPLACE, 'String replacement failed: no match'], []],
    ['has no result', REPLACE, [{ kind: 'edit' }, doubted]],
    ['another LLM applied', ['insert_edit_into_file', { filePath: FILE, code: '// ...' }, EDITED], [doubted]],
  ])('one that %s is not known to have been made', async (_, call, events) => {
    expect((await read(chatTurn(1, 'Go', [call]))).events).toMatchObject(events);
  });

  test('one that is only shown, or that the person undid, doubts its file', async () => {
    const uri = { path: FILE };
    const shown = chatTurn(1, 'Go', [], { response: [{ kind: 'textEditGroup', uri }] });
    const session = await read(shown, chatTurn(2, 'Again', [], { editedFileEvents: [{ uri, eventKind: 2 }] }));
    expect(session.events).toMatchObject([doubted, doubted]);
  });

  test('the stream of events does not say whether one matched', async () => {
    const session = await readSaved(asLines(eventRows([said('Go'), ...called(...REPLACE)], { vscodeVersion: '1' })));
    expect(session.format).toBe('copilot-vscode');
    expect([changesOf(session), eventsOf(session, 'barrier')]).toMatchObject([[{ path: FILE }], [doubted]]);
  });
});
