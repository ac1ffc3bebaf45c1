import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  agentHomes,
  defaultLogFolders,
  SessionFinder,
} from '../../src-main/features/sessions/discovery/session-finder';
import { readLog } from '../../src-main/features/sessions/read';
import { watchLogs } from '../../src-main/features/sessions/discovery/watch';
import { ClaudeLog } from '../support/claude-log.js';
import { CodexLog } from '../support/codex-log.js';
import { folderWith, unpackRecording, writeFiles } from '../support/files.js';
import { openCodeDatabase, OpenCodeLog } from '../support/opencode-log.js';
import { asLines, zstdFrame } from '../support/session-views.js';

const find = (...folders) => new SessionFinder().find(folders);

describe('discovery', () => {
  test("finds each agent's sessions in its default folder, and nothing else", async () => {
    for (const name of ['claude-code-long', 'codex-long', 'gemini-cli-mixed', 'opencode-mixed', 'pi-mixed']) {
      fs.cpSync(path.join(unpackRecording(name).folder, 'home'), os.homedir(), { recursive: true });
    }
    const { sessions, passedOver } = find(...defaultLogFolders());
    expect([sessions.map(({ format }) => format), passedOver]).toEqual([
      ['claude-code', 'codex', 'gemini-cli', 'opencode', 'pi'],
      [],
    ]);
    for (const { log, nativeId, root, title } of sessions) {
      expect(await readLog(log, undefined, { session: nativeId })).toMatchObject({ nativeId, root });
      expect(title).not.toBe('Untitled session');
    }
  });

  test("honours the agents' own settings for their folders", () => {
    for (const name of [
      'CLAUDE_CONFIG_DIR',
      'CODEX_HOME',
      'GEMINI_CLI_HOME',
      'XDG_DATA_HOME',
      'PI_CODING_AGENT_DIR',
      'FACTORY_HOME_OVERRIDE',
    ])
      vi.stubEnv(name, '/set');
    for (const name of ['COPILOT_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, '/set');
    onTestFinished(() => vi.unstubAllEnvs());
    expect(agentHomes()).toEqual([
      ...['/set', '/set', '/set/.gemini', '/set/opencode', '/set', '/set/.factory'],
      ...[
        '/set',
        expect.stringMatching(/^\/(set|.*Application Support)\/Code\/User$/),
        `${os.homedir()}/.cursor/projects`,
      ],
    ]);
  });

  test('lists a rollout once if it is there both plain and compressed', () => {
    const home = folderWith();
    const log = new CodexLog().request('One');
    const file = log.save(home);
    fs.writeFileSync(`${file}.zst`, zstdFrame(log.text()));
    expect(find(home).sessions).toMatchObject([{ log: file, title: 'One' }]);
    fs.rmSync(file);
    expect(find(home).sessions).toMatchObject([{ log: `${file}.zst`, title: 'One' }]);
  });

  test('lists every session of a database, and of the older tree those that it lacks', () => {
    const home = folderWith();
    const { db, file } = openCodeDatabase(home);
    new OpenCodeLog({ id: 'ses_both' }).request('One').saveTo(db).saveTree(home);
    const tree = new OpenCodeLog({ id: 'ses_old' }).request('One').saveTree(home);
    const finder = new SessionFinder();
    const listed = () =>
      finder
        .find([home])
        .sessions.map(({ nativeId, log }) => [nativeId, log])
        .sort();
    expect(listed()).toEqual([
      ['ses_both', file],
      ['ses_old', tree],
    ]);
    new OpenCodeLog({ id: 'ses_new' }).request('One').saveTo(db);
    expect(listed()).toEqual([
      ['ses_both', file],
      ['ses_new', file],
      ['ses_old', tree],
    ]);
  });

  test("prefers a Gemini chat's lines to the document that they replaced", () => {
    const header = { sessionId: 'g1', projectHash: 'x' };
    const folder = folderWith({
      'chat.json': JSON.stringify({ ...header, messages: [] }),
      'chat.jsonl': asLines([header]),
    });
    expect(find(folder).sessions).toMatchObject([{ log: path.join(folder, 'chat.jsonl') }]);
  });

  test('in a dropped folder, says which would-be logs it passed over', () => {
    const folder = folderWith({
      'run/trajectory.json': JSON.stringify({
        schema_version: 'ATIF-v1.8',
        steps: [{ source: 'user', message: 'One' }],
      }),
      'data.jsonl': '{"x":1}\n',
      'package.json': '{}',
      'node_modules/a.jsonl': new ClaudeLog().request('One').text(),
    });
    fs.symlinkSync(folder, path.join(folder, 'loop'));
    expect(find(folder, path.join(folder, 'gone'))).toMatchObject({
      sessions: [{ format: 'atif', title: 'One' }],
      passedOver: [{ path: path.join(folder, 'data.jsonl') }],
    });
  });
});

describe('watching', () => {
  /** Gives a function that waits until a log has been reported, and returns all that were. */
  function watching(...places) {
    const seen = [];
    const errors = [];
    const watcher = watchLogs(
      places,
      (logs) => seen.push(...logs),
      (error) => errors.push(error),
    );
    onTestFinished(() => watcher.close());
    return async (log) => {
      await vi.waitFor(() => expect(seen).toContain(log), { timeout: 30_000 });
      expect(errors).toEqual([]);
      return seen.splice(0);
    };
  }

  test('reports a log that appears in a folder made later, grows and goes', async () => {
    const home = folderWith();
    const log = new ClaudeLog().request('One');
    const reported = watching(path.join(home, '.claude/projects'));
    const file = log.save(home);
    writeFiles(path.dirname(file), { 'notes.txt': 'x' });
    expect(await reported(file)).toEqual([file]);
    log.request('Two').save(home);
    await reported(file);
    fs.rmSync(file);
    await reported(file);
  });

  test.each([
    ['its folder', path.dirname],
    ['the file', (file) => file],
  ])('reports a database whose write-ahead log grew, when given %s', async (_, placeOf) => {
    const { db, file } = openCodeDatabase();
    writeFiles(path.dirname(file), { 'storage/part/msg_1/prt_1.json': '{}' });
    const reported = watching(placeOf(file));
    expect(await reported(file)).toEqual([file]);
    new OpenCodeLog().request('One').saveTo(db);
    expect(await reported(file)).toEqual([file]);
  });
});
