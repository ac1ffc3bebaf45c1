import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { SessionFinder } from '../../src-main/features/sessions/discovery/session-finder';
import { readLog } from '../../src-main/features/sessions/read';
import { DroidLog } from '../support/droid-log.js';
import { folderWith } from '../support/files.js';
import { openReplay } from '../support/replay.js';
import { asked, changesOf, eventsOf, noticed, readSaved, seenIn } from '../support/session-views.js';

const started = (options) => new DroidLog(options).request('One');
const read = (log) => readSaved(log.text());

describe('Factory Droid', () => {
  test("takes the person's words apart from what Droid adds", async () => {
    const log = new DroidLog()
      .request('<system-reminder>\nToday is Monday\n</system-reminder>')
      .request(
        '<system-reminder>No todos</system-reminder>',
        'Fix @a',
        'Contents of /work/project/a (lines 1-1 of 1):\nx\n',
      )
      .message('user', 'A hook ran', { visibility: 'user_only' })
      .message('user', 'Carry on', { visibility: 'llm_only' })
      .request('Request cancelled by user')
      .message('user', 'Two');
    const session = await readSaved(log.text(), 'log.jsonl', { 'log.settings.json': '{"model":"m-1"}' });
    expect(asked(session)).toEqual(['Fix @a', 'Two']);
    expect(session.requests[0].context).toEqual([{ kind: 'open-file', path: '/work/project/a', text: 'x\n' }]);
    expect(session).toMatchObject({ format: 'droid', title: 'Fix @a', models: ['m-1'], notices: [] });
  });

  test('replays each file tool, and no call that failed', async () => {
    const log = started()
      .tool('Create', { file_path: 'a', content: 'one\ntwo\ntwo\n' })
      .tool('Edit', { file_path: 'a', old_str: 'two', new_str: '2', change_all: true })
      .tool('Edit', { file_path: 'a', old_str: 'one', new_str: 'lost' }, 'Error: no', { is_error: true })
      .tool('Create', { file_path: 'a', content: 'lost' }, '{"success":false}')
      .tool('MultiEdit', { file_path: 'a', changes: [{ old_str: 'one', new_str: '1' }] })
      .tool('ApplyPatch', { input: '*** Begin Patch\n*** Update File: a\n@@\n+0\n 1\n*** End Patch' })
      .reply('Done')
      .request('Two');
    const { files } = openReplay(await read(log), { n: 2 }).at(2);
    expect(files[0].entry.content.read().toString()).toBe('0\n1\n2\n2\n');
  });

  test('takes a read as the whole file only if nothing limits it', async () => {
    const log = started()
      .tool('Read', { file_path: 'a', offset: 0 }, 'x\ny\n')
      .tool('Read', { file_path: 'a', offset: 1 }, 'y\n')
      .tool('Read', { file_path: 'a', limit: 1 }, 'x');
    expect(seenIn(await read(log)).map(({ form }) => form)).toEqual(['text', 'present', 'present']);
  });

  test('has the exit codes of commands that ended', async () => {
    const log = started()
      .tool('Execute', { command: 'false' }, 'Error: Command failed (exit code: 1)', { is_error: true })
      .tool('Execute', { command: 'serve', fireAndForget: true }, '[Process exited with code 0]');
    expect(eventsOf(await read(log), 'command')).toMatchObject([
      { exitCode: 1 },
      { exitCode: undefined, end: Infinity },
    ]);
  });

  test('doubts the file of a call with no result', async () => {
    const session = await read(started().call('Create', { file_path: 'a', content: '' }).request('Two'));
    expect(eventsOf(session, 'barrier')).toMatchObject([{ paths: ['/work/project/a'] }]);
    expect(changesOf(session)).toEqual([]);
  });

  test('finds a session once, with the work of its sub-agent', async () => {
    const main = started().tool('Task', { prompt: 'Write it' });
    const child = started({ id: 'child', callingSessionId: 'droid-main', callingToolUseId: main.lastCall });
    child.tool('Create', { file_path: 'a', content: '' });
    const folder = folderWith({ 'main.jsonl': main.text(), 'child.jsonl': child.text() });
    expect(new SessionFinder().find([folder]).sessions).toMatchObject([{ format: 'droid', title: 'One' }]);
    const session = await readLog(path.join(folder, 'main.jsonl'));
    expect([asked(session), session.notices, changesOf(session).length]).toEqual([['One'], [], 1]);
    expect(noticed(await read(main))).toEqual({ "A sub-agent's log is missing or incomplete": 1 });
  });

  test('refuses a newer version of the log', async () => {
    await expect(read(started({ version: 3 }))).rejects.toMatchObject({ code: 'newer-format' });
  });
});
