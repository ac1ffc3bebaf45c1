// OpenCode has kept sessions in three ways. Each gives the same two records: a session, then its messages with parts.
import path from 'node:path';
import { decodeText } from '../../../../lib/node/text';
import { resolveRecorded } from '../../../../lib/paths';
import { epochMs, fields, type JsonFields, parseFields, string } from '../../files/json';
import { readWholeFile } from '../../files/log-files';
import { UNKNOWN_ROOT } from '../../format';
import type { SessionBuilder } from '../../reading/builder';

const SAFE_ID = /^\w+$/;

/** The session that an export, a file of the JSON tree or a record from the database describes. */
export function findSessionInfo(row: JsonFields): JsonFields | undefined {
  const info = row.info === undefined ? row : fields(row.info);
  // Only a record that has nothing else to show whose it is needs OpenCode's own form of id.
  const isSession = string(info.id)?.startsWith('ses_') || (Array.isArray(row.messages) && 'projectID' in info);
  return isSession && ('directory' in info || 'time' in info) ? info : undefined;
}

export function opencodeRoot(info: JsonFields): string {
  return resolveRecorded('/', string(info.directory ?? fields(info.location).directory) || UNKNOWN_ROOT);
}

export const createdAt = (info: JsonFields): number | undefined => epochMs(fields(info.time).created);

/** The `storage` folder, if the log is a session's file in the JSON tree. */
function findStorageFolder(log: string): string | undefined {
  const sessions = path.dirname(path.dirname(log));
  return path.basename(sessions) === 'session' ? path.dirname(sessions) : undefined;
}

/** The folder that holds the database or the tree, and the snapshots. */
export function findDataFolder(log: string): string {
  return path.dirname(findStorageFolder(log) ?? log);
}

function readDocuments(builder: SessionBuilder, folder: string, id: unknown): JsonFields[] {
  if (!SAFE_ID.test(string(id) ?? '')) return [];
  return builder.files
    .list(path.join(folder, String(id)))
    .filter((file) => file.endsWith('.json'))
    .map((file) => {
      const document = parseFields(decodeText(readWholeFile(builder.files, file)));
      return document.id === undefined ? { damaged: path.basename(file) } : document;
    });
}

export function* readTreeMessages(builder: SessionBuilder, log: string, sessionId: unknown): Generator<JsonFields> {
  const storage = findStorageFolder(log);
  if (storage === undefined) return;
  // Ids count up, but start over about every two years.
  const messages = readDocuments(builder, path.join(storage, 'message'), sessionId);
  if (messages.every((info) => createdAt(info) !== undefined))
    messages.sort((a, b) => (createdAt(a) ?? 0) - (createdAt(b) ?? 0));
  for (const info of messages) yield { info, parts: readDocuments(builder, path.join(storage, 'part'), info.id) };
}

/** A child session's own file: in the tree, or an export that is named after it and lies beside the log. */
export function findChildLog({ files }: SessionBuilder, log: string, id: string): string | undefined {
  if (!SAFE_ID.test(id)) return undefined;
  return files
    .list(path.dirname(log))
    .find((file) => file !== log && file.endsWith('.json') && path.basename(file).includes(id));
}
