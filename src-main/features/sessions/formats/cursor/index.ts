// Cursor's transcripts: one JSONL file for each chat, with the arguments of tool calls but not their results.
import os from 'node:os';
import path from 'node:path';
import { contentText, fields } from '../../files/json';
import type { LogFormat } from '../../format';
import { parseUserMessage } from './messages';
import { CursorReader } from './reader';
import { findCursorRoot } from './root';

export const cursorFormat: LogFormat = {
  name: 'cursor',
  home: () => path.join(os.homedir(), '.cursor', 'projects'),
  logFolders: ['.'],
  skippedFolders: /\/\.cursor\/projects\/[^/]+\/(?!agent-transcripts$)[^/]+$/,

  detect(rows, log, files) {
    const messages = rows.filter((row) => !('type' in row) && 'content' in fields(row.message));
    if (!messages.some(({ role }) => role === 'user' || role === 'assistant')) return undefined;
    const asked = messages.filter(({ role }) => role === 'user');
    return {
      nativeId: path.parse(log).name,
      root: findCursorRoot(rows, log, files),
      title: asked.map(({ message }) => parseUserMessage(contentText(fields(message).content)).words).find(Boolean),
      subAgent: path.basename(path.dirname(log)) === 'subagents',
    };
  },

  read: (log, builder) => new CursorReader(log, builder).read(),
};
