// Factory Droid's logs: one JSONL file for each session, and one beside it for each sub-agent.
import os from 'node:os';
import path from 'node:path';
import { fields, string } from '../../files/json';
import type { LogFormat } from '../../format';
import { isHeader, parseHeader, parseUserMessage } from './messages';
import { readDroidSession } from './reader';

export const droidFormat: LogFormat = {
  name: 'droid',
  home: () => path.join(process.env.FACTORY_HOME_OVERRIDE || os.homedir(), '.factory'),
  logFolders: ['sessions'],

  detect(rows) {
    const header = rows.find(isHeader);
    const messages = rows.filter((row) => row.type === 'message' && 'message' in row);
    // Other programs also open their logs with a `session_start`.
    if (!header || (messages.length === 0 && !('owner' in header || 'sessionTitle' in header))) return undefined;
    const { nativeId, root, title } = parseHeader(header);
    const asked = messages.map((row) => fields(row.message)).filter(({ role }) => role === 'user');
    return {
      nativeId,
      root,
      title: title ?? asked.map((message) => parseUserMessage(message).text).find(Boolean),
      subAgent: Boolean(string(header.callingSessionId)),
    };
  },

  read: readDroidSession,
};
