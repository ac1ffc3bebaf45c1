// Codex's logs: JSONL files, which may be compressed with zstd.
import os from 'node:os';
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, string } from '../../files/json';
import { type LogFormat, UNKNOWN_ROOT } from '../../format';
import { parseUserEvent } from './messages';
import { parseCodexHeader } from './rollouts';
import { readCodexSession } from './threads';

export const codexFormat: LogFormat = {
  name: 'codex',
  home: () => process.env.CODEX_HOME || path.join(os.homedir(), '.codex'),
  logFolders: ['sessions', 'archived_sessions'],

  detect(rows) {
    const header = parseCodexHeader(rows);
    const payloads = rows
      .filter((row) => /^(event_msg|response_item|turn_context)$/.test(string(row.type) ?? ''))
      .map((row) => fields(row.payload));
    if (!header && payloads.length === 0) return undefined;
    return {
      nativeId: header?.id ?? '',
      root: resolveRecorded('/', header?.cwd ?? UNKNOWN_ROOT),
      title: payloads.map(parseUserEvent).find(Boolean)?.text,
      subAgent: header?.subAgent ?? false,
    };
  },

  read: readCodexSession,
};
