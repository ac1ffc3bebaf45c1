// Short views of a session that was read, and ways to save a log, for the tests of readers.
import path from 'node:path';
import { readLog } from '../../src-main/features/sessions/read';
import { folderWith } from './files.js';

export const asLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

export function saved(data, name = 'log.jsonl', others = {}) {
  return path.join(folderWith({ [name]: data, ...others }), name);
}

export const readSaved = (data, name, others) => readLog(saved(data, name, others));

export const asked = ({ requests }) => requests.map(({ text }) => text);

export const eventsOf = ({ events }, ...kinds) => events.filter(({ kind }) => kinds.includes(kind));

export const changesOf = (session) => eventsOf(session, 'write', 'edit', 'delete', 'move');

export const seenIn = (session) => eventsOf(session, 'observation').map(({ seen }) => seen);

/** Each notice's count, by its message. */
export const noticed = ({ notices }) => Object.fromEntries(notices.map(({ message, count }) => [message, count]));

/** A zstd frame of stored blocks, which needs no compressor. */
export function zstdFrame(text) {
  const data = Buffer.from(text);
  const most = 1 << 17;
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38])];
  for (let at = 0; at < data.length; at += most) {
    const block = data.subarray(at, at + most);
    const header = Buffer.alloc(3);
    header.writeUIntLE((block.length << 3) | Number(at + most >= data.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
