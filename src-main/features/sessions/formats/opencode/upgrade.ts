// OpenCode 2 copies version 1's messages into its own table, under the same ids, and leaves the old tables as they are.
// Either version may then add to a session, so only both tables together hold all of it.
import { fields, type JsonFields, objects, string, strings } from '../../files/json';
import { createdAt } from './stores';

const messageId = (message: JsonFields): unknown => fields(message.info).id;
const messageTime = (message: JsonFields): number => createdAt(fields(message.info)) ?? 0;

function typedText({ info, parts }: JsonFields): string {
  const typed = objects(parts).filter((part) => part.type === 'text' && !part.ignored && !part.synthetic);
  return fields(info).role === 'user' ? strings(typed.map((part) => part.text)).join('\n\n') : '';
}

function countContent({ parts }: JsonFields): number {
  return objects(parts).filter(({ type }) => /^(text|reasoning|tool)$/.test(string(type) ?? '')).length;
}

/** The copy drops details, such as the folder and attached files, so the original is used unless it is stale. */
function isStale(original: JsonFields, copy: JsonFields): boolean {
  const { role, damaged, time } = fields(original.info);
  if (damaged) return true;
  if (role !== fields(copy.info).role) return false;
  if (role !== 'user') return fields(time).completed === undefined || countContent(original) < countContent(copy);
  const hasFiles = objects(original.parts).some(({ type }) => type === 'file');
  return hasFiles ? !typedText(copy).includes(typedText(original)) : typedText(copy) !== typedText(original);
}

/**
 * Both lists are in order. If the session `wasCopied`, a request that only version 1 has was no longer part of the
 * conversation when version 2 went on with it: a revert there deletes only the copies.
 */
export function mergeVersions(older: JsonFields[], newer: JsonFields[], wasCopied: boolean): JsonFields[] {
  const originals = new Map(older.map((message) => [messageId(message), message]));
  const copied = new Set(newer.map(messageId));
  const uncopied = older.filter((message) => !copied.has(messageId(message)));
  const canRevert = wasCopied || uncopied.length < older.length;
  const merged: JsonFields[] = [];
  let next = 0;
  for (const message of newer) {
    const original = originals.get(messageId(message));
    let isUndone = false;
    for (let old = uncopied[next]; old && messageTime(old) < messageTime(message); old = uncopied[++next]) {
      isUndone ||= canRevert && !original && typedText(old) !== '';
      merged.push(isUndone ? { ...old, undoneBefore: messageId(message) } : old);
    }
    merged.push(original && !isStale(original, message) ? original : message);
  }
  return [...merged, ...uncopied.slice(next)];
}
