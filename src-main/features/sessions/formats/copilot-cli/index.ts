// GitHub Copilot CLI's logs: one JSONL file of events for each session.
import os from 'node:os';
import path from 'node:path';
import type { LogFormat } from '../../format';
import { CopilotEventReader, isFromVscode, previewEvents } from './reader';
import { CopilotCliTools } from './tools';

export const copilotCliFormat: LogFormat = {
  name: 'copilot-cli',
  home: () => process.env.COPILOT_HOME || path.join(os.homedir(), '.copilot'),
  logFolders: ['session-state'],
  skippedFolders: /\/session-state\/[^/]+\/(files|checkpoints|research|rewind-[^/]+)$/,
  detect: (rows) => (isFromVscode(rows) ? undefined : previewEvents(rows)),
  read: (log, builder) => new CopilotEventReader(log, builder, new CopilotCliTools(builder)).read(),
};
