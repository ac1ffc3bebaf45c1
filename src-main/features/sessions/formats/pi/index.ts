// pi's logs: one JSONL file for each session.
import os from 'node:os';
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { contentText, fields, string } from '../../files/json';
import { type LogFormat, UNKNOWN_ROOT } from '../../format';
import { PiReader } from './reader';

export const piFormat: LogFormat = {
  name: 'pi',
  home: () => process.env.PI_CODING_AGENT_DIR || path.join(os.homedir(), '.pi', 'agent'),
  logFolders: ['sessions'],

  detect(rows) {
    const header = rows.find((row) => row.type === 'session' && typeof row.id === 'string' && 'cwd' in row);
    const messages = rows.filter((row) => row.type === 'message').map((row) => fields(row.message));
    const request = messages.find(({ role }) => role === 'user');
    if (!header && !(request && messages.some((message) => 'stopReason' in message))) return undefined;
    return {
      nativeId: string(header?.id) ?? '',
      root: resolveRecorded('/', string(header?.cwd) ?? UNKNOWN_ROOT),
      title: request && contentText(request.content),
      subAgent: false,
    };
  },

  read: (log, builder) => new PiReader(log, builder).read(),
};
