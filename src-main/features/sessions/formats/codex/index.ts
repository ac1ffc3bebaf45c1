// Codex's logs: JSONL files, which may be compressed with zstd.
import os from 'node:os';
import path from 'node:path';
import { resolveRecorded } from '../../../../lib/paths';
import { fields, string } from '../../files/json';
import { type LogFormat, UNKNOWN_ROOT } from '../../format';
import { isMachineMessage, unwrapMessage } from '../../reading/wrappers';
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
    const first = payloads
      .map((payload) => parseUserEvent(payload)?.text ?? string(fields(payload.goal).objective))
      .find((text) => text !== undefined && !isMachineMessage(text));
    return {
      nativeId: header?.id ?? '',
      root: resolveRecorded('/', header?.cwd ?? UNKNOWN_ROOT),
      title: first && unwrapMessage(first).text,
      subAgent: header?.subAgent ?? false,
    };
  },

  read: readCodexSession,
};
