// Claude Code's logs: one JSONL file for each session.
import os from 'node:os';
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, type JsonFields, string } from '../../files/json';
import { type LogFormat, UNKNOWN_ROOT } from '../../format';
import { ClaudeReader } from './reader';
import { classifyUserRow } from './user-rows';

const isMessage = (row: JsonFields): boolean =>
  (row.type === 'user' || row.type === 'assistant') &&
  fields(row.message).content !== undefined &&
  (row.uuid ?? row.sessionId) !== undefined;

export const claudeCodeFormat: LogFormat = {
  name: 'claude-code',
  home: () => process.env.CLAUDE_CONFIG_DIR || path.join(os.homedir(), '.claude'),
  logFolders: ['projects'],
  skippedFolders: /\/[\da-f-]{36}\/tool-results$/,

  detect(rows) {
    const messages = rows.filter(isMessage);
    const [first] = messages;
    if (!first) return undefined;
    const request = messages
      .filter((row) => row.type === 'user' && !row.isSidechain)
      .map(classifyUserRow)
      .find((row) => row.is === 'request');
    return {
      nativeId: string(messages.at(-1)?.sessionId) ?? '',
      root: resolveRecorded('/', string(first.cwd) ?? UNKNOWN_ROOT),
      title: request?.text,
      subAgent: messages.every((row) => row.isSidechain === true),
    };
  },

  read: (log, builder) => new ClaudeReader(log, builder).read(),
};
