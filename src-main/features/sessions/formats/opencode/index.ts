// OpenCode's logs: a SQLite database, a tree of JSON files, or an export.
import os from 'node:os';
import path from 'node:path';
import { string } from '../../files/json';
import type { LogFormat } from '../../format';
import { opencodeDatabase } from './database';
import { readOpencodeSession } from './reader';
import { findSessionInfo, opencodeRoot } from './stores';

export const opencodeFormat: LogFormat = {
  name: 'opencode',
  home: () => path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), '.local', 'share'), 'opencode'),
  logFolders: ['.'],
  skippedFolders: /\/opencode\/(snapshot|log|bin|tool-output|worktree|repos|storage\/(?!session$)[^/]+)$/,
  documentMark: /"id":\s*"ses_/,
  database: opencodeDatabase,

  detect([row = {}, ...rest]) {
    const info = findSessionInfo(row) ?? rest.map(findSessionInfo).find(Boolean);
    if (!info) return undefined;
    const subAgent = typeof info.parentID === 'string';
    return { nativeId: string(info.id) ?? '', root: opencodeRoot(info), title: string(info.title), subAgent };
  },

  read: readOpencodeSession,
};
