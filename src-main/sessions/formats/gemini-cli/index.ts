// Gemini CLI's logs: a JSON document or a JSONL file for each chat.
import os from 'node:os';
import path from 'node:path';
import type { Format } from '../../format';
import { string } from '../../json';
import { isHeader, messagesIn, userMessageOf } from './messages';
import { readChat } from './reader';
import { projectRoot } from './root';

export const geminiCli: Format = {
  name: 'gemini-cli',
  home: () => path.join(process.env.GEMINI_CLI_HOME || os.homedir(), '.gemini'),
  logFolders: ['tmp'],
  clutter: /\/\.gemini\/(history|tmp\/[^/]+\/(?!chats$)[^/]+)$/,
  documentMark: /"projectHash"/,

  glance(rows, log, files) {
    const header = rows.find(isHeader);
    const messages = rows.flatMap(messagesIn);
    if (!header && !messages.some(({ type }) => type === 'gemini')) return undefined;
    return {
      nativeId: string(header?.sessionId) ?? '',
      root: projectRoot(rows, log, files),
      title: messages
        .filter(({ type }) => type === 'user')
        .map((message) => userMessageOf(message).text)
        .find(Boolean),
      subAgent: header?.kind === 'subagent',
    };
  },

  read: readChat,
};
