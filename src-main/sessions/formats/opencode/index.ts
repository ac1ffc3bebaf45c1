// OpenCode's logs: a SQLite database, a tree of JSON files, or an export.
import os from 'node:os';
import path from 'node:path';
import type { Format } from '../../format';
import { string } from '../../json';
import { database } from './database';
import { readSessions } from './reader';
import { rootOf, sessionIn } from './stores';

export const opencode: Format = {
  name: 'opencode',
  home: () => path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), '.local', 'share'), 'opencode'),
  logFolders: ['.'],
  clutter: /\/opencode\/(snapshot|log|bin|tool-output|worktree|repos|storage\/(?!session$)[^/]+)$/,
  documentMark: /"id":\s*"ses_/,
  database,

  glance([row = {}, ...rest]) {
    const info = sessionIn(row) ?? rest.map(sessionIn).find(Boolean);
    if (!info) return undefined;
    const subAgent = typeof info.parentID === 'string';
    return { nativeId: string(info.id) ?? '', root: rootOf(info), title: string(info.title), subAgent };
  },

  read: readSessions,
};
