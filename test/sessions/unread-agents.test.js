import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLog } from '../../src-main/features/sessions/read';
import { openDatabase } from '../../src-main/platform/library/sqlite';
import { newApi } from '../support/api.js';
import { DroidLog } from '../support/droid-log.js';
import { addCheckpoints, CHECKPOINT_BRANCH } from '../support/entire.js';
import { folderWith } from '../support/files.js';
import { readSaved } from '../support/session-views.js';

const LOGS = [
  ['Aider', '.aider.chat.history.md', '\n# aider chat started at 2026-01-05 10:00:00\n\n#### Hello\n'],
  ['Amp', 'thread.json', { v: 1, id: 'T-0123abcd-0000', messages: [] }],
  ['Antigravity', 'log.jsonl', { step_index: 0, source: 'USER_EXPLICIT' }],
  ['Cline', 'ui_messages.json', [{ ts: 1, type: 'say', say: 'text', text: 'Hello' }]],
  ['Cline', 'history.json', [{ role: 'user', content: [{ type: 'text', text: '<task>\nHello\n</task>' }] }]],
  ['Continue', 'one.json', { sessionId: 's', workspaceDirectory: '/p', history: [] }],
  ['`droid exec`', 'log.jsonl', { type: 'completion', session_id: 's', finalText: 'Done' }],
  ['Goose', 'log.jsonl', { working_dir: '/p', description: 'Hello', message_count: 2 }],
  ['Hermes', 'log.jsonl', { role: 'user', tool_name: '', display_kind: '' }],
  ['Kiro', 'log.jsonl', { version: 'v1', kind: 'Prompt', data: { message_id: 'm' } }],
  ['Mistral Vibe', 'log.jsonl', { role: 'user', content: 'Hello', injected: false }],
  ['Windsurf', 'log.jsonl', { type: 'user_input', user_input: { user_response: 'Hello' } }],
];

describe('an agent that is not read', () => {
  test.each(LOGS)('is named: %s, in %s', async (agent, name, content) => {
    const folder = folderWith({ [name]: typeof content === 'string' ? content : JSON.stringify(content) });
    await expect(readLog(path.join(folder, name))).rejects.toThrow(`is a log of ${agent}`);
    await expect((await newApi()).api.sessions.import({ paths: [folder] })).rejects.toThrow(`is a log of ${agent}`);
  });

  test('is named by its database, beside the sessions that are imported', async () => {
    const folder = folderWith({ 'log.jsonl': new DroidLog().request('One').text() });
    const db = openDatabase(path.join(folder, 'sessions.db'));
    db.exec('CREATE TABLE sessions (id); CREATE TABLE messages (id); CREATE TABLE schema_version (version)').close();
    const { sessions, passedOver } = await (await newApi()).api.sessions.import({ paths: [folder] });
    expect(sessions).toHaveLength(1);
    expect(passedOver).toMatchObject([{ reason: expect.stringContaining('is a log of Goose') }]);
  });

  test("is named among a repository's checkpoints", async () => {
    const folder = folderWith();
    execFileSync('git', ['init', '-q', folder]);
    addCheckpoints(folder, CHECKPOINT_BRANCH, {
      'aa/1/0': { id: 'read', text: new DroidLog().request('One').text() },
      'bb/1/0': { id: 'unread', text: JSON.stringify(LOGS[1][2]) },
    });
    const { sessions, passedOver } = await (await newApi()).api.sessions.import({ paths: [folder] });
    expect(sessions).toHaveLength(1);
    expect(passedOver).toMatchObject([{ reason: expect.stringContaining('is a log of Amp') }]);
  });

  test('is not named for text that only quotes its log', async () => {
    const quoting = JSON.stringify({ note: JSON.stringify(LOGS.map(([, , content]) => content)) });
    await expect(readSaved(quoting)).rejects.toThrow('no records of a known format');
  });
});
