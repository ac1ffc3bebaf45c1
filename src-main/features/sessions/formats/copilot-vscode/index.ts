// The logs of Copilot in VS Code: a chat as one JSON document or as a log of patches to one, or a stream of events.
import os from 'node:os';
import path from 'node:path';
import { fields, objects, string } from '../../files/json';
import { readFirstRows } from '../../files/records';
import type { LogFormat } from '../../format';
import { CopilotEventReader, isFromVscode, previewEvents } from '../copilot-cli/reader';
import { findChat } from './chat-state';
import { readChat } from './reader';
import { findWorkspaceFolder } from './root';
import { VscodeTools } from './tools';

function findSettingsFolder(): string {
  if (process.platform === 'darwin') return path.join(os.homedir(), 'Library', 'Application Support');
  if (process.platform === 'win32') return process.env.APPDATA || path.join(os.homedir(), 'AppData', 'Roaming');
  return process.env.XDG_CONFIG_HOME || path.join(os.homedir(), '.config');
}

export const copilotVscodeFormat: LogFormat = {
  name: 'copilot-vscode',
  home: () => path.join(findSettingsFolder(), 'Code', 'User'),
  logFolders: ['workspaceStorage', 'globalStorage/emptyWindowChatSessions'],
  // The streams of events, in the extension's own folder, repeat the chats with less detail.
  skippedFolders: /\/workspaceStorage\/[^/]+\/(?!chatSessions$)[^/]+$/,
  documentMark: /"(requester|responder)Username"\s*:/,

  detect(rows, log, files) {
    if (isFromVscode(rows)) {
      const preview = previewEvents(rows);
      return preview && { ...preview, root: findWorkspaceFolder(log, files, []) };
    }
    const chat = findChat(rows);
    if (!chat) return undefined;
    const added = rows.flatMap(({ k, v }) => (Array.isArray(k) && k.length === 1 && k[0] === 'requests' ? [v] : []));
    const requests = [chat.requests, ...added].flatMap(objects);
    return {
      nativeId: string(chat.sessionId) ?? path.parse(log).name,
      root: findWorkspaceFolder(log, files, requests),
      title: string(chat.customTitle ?? fields(requests[0]?.message).text),
      subAgent: false,
    };
  },

  read(log, builder) {
    const { files } = builder;
    if (!isFromVscode(readFirstRows(files, log, 40))) return readChat(log, builder);
    return new CopilotEventReader(log, builder, new VscodeTools(builder), findWorkspaceFolder(log, files, [])).read();
  },
};
