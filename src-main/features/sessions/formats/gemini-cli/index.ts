// Gemini CLI's logs: a JSON document or a JSONL file for each chat.
import os from 'node:os';
import path from 'node:path';
import { string } from '../../files/json';
import type { LogFormat } from '../../format';
import { isGeminiHeader, listGeminiMessages, parseUserMessage } from './messages';
import { readGeminiSession } from './reader';
import { findGeminiRoot } from './root';

export const geminiCliFormat: LogFormat = {
  name: 'gemini-cli',
  home: () => path.join(process.env.GEMINI_CLI_HOME || os.homedir(), '.gemini'),
  logFolders: ['tmp'],
  skippedFolders: /\/\.gemini\/(history|tmp\/[^/]+\/(?!chats$)[^/]+)$/,
  documentMark: /"projectHash"/,

  detect(rows, log, files) {
    const header = rows.find(isGeminiHeader);
    const messages = rows.flatMap(listGeminiMessages);
    if (!header && !messages.some(({ type }) => type === 'gemini')) return undefined;
    return {
      nativeId: string(header?.sessionId) ?? '',
      root: findGeminiRoot(rows, log, files),
      title: messages
        .filter(({ type }) => type === 'user')
        .map((message) => parseUserMessage(message).text)
        .find(Boolean),
      subAgent: header?.kind === 'subagent',
    };
  },

  read: readGeminiSession,
};
