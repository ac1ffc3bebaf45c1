// A mark is a small file that says the hook ran for a prompt. It is written before the snapshot starts and again when
// that is complete. A failed run must leave a trace, or an earlier run for the same text could be mistaken for it.
import path from 'node:path';
import { withoutPasteMarks } from '../sessions/paste-marks';
import { bytesIn, hashOf, isHash, namesIn, type Store, uniqueName } from './store';

export interface Snapshot {
  end: number;
  /** The listing of the root folder. */
  tree: string;
  /** An object that lists what had only just changed, as `[path, ctime]`. A folder's path ends with a slash. */
  recent: string;
  /** The latest ctime of any file or folder. */
  newest: number;
}

export interface Mark {
  version: 1;
  /** The format of the agent's logs. */
  agent: string;
  session: string;
  /** See `hashPrompt`. The text is not stored, since another hook may block it for holding a secret. */
  prompt: string;
  root: string;
  start: number;
  snapshot?: Snapshot;
}

export interface MarkFile {
  file: string;
  start: number;
  /** Undefined if it is damaged, or from a newer Cutpoint. */
  read(): Mark | undefined;
}

/** Text that an editor or the agent puts around what the person typed. */
const WRAPPING = /^(\s*<(ide_\w+|system-reminder)>[^]*?<\/\2>)+|\s--- Content from referenced files ---[^]*$/g;

export function promptKey(text: string): string {
  return hashOf(withoutPasteMarks(text.toWellFormed().replace(WRAPPING, '')).replace(/\s+/g, ' ').trim());
}

export function sessionFolder(store: Store, agent: string, session: string): string {
  return store.place('sessions', hashOf(`${agent}\n${session}`).slice(0, 32));
}

export function sessionFolders(store: Store): string[] {
  return namesIn(store.place('sessions')).map((name) => store.place('sessions', name));
}

export const isMarkName = (name: string): boolean => /^\d+-[0-9a-f]+\.json$/.test(name);

export function newMarkFile(store: Store, { agent, session, start }: Mark): string {
  return path.join(sessionFolder(store, agent, session), `${start}-${uniqueName()}.json`);
}

export function parseMark(bytes: Uint8Array | undefined): Mark | undefined {
  try {
    const mark = JSON.parse(new TextDecoder().decode(bytes)) as Mark;
    const { version, agent, session, prompt, root, start, snapshot } = mark;
    const hasNames = [agent, session, root].every((text) => typeof text === 'string') && isHash(prompt);
    const hasValidSnapshot =
      snapshot === undefined ||
      (isHash(snapshot.tree) && isHash(snapshot.recent) && [snapshot.end, snapshot.newest].every(Number.isFinite));
    return version === 1 && hasNames && Number.isSafeInteger(start) && hasValidSnapshot ? mark : undefined;
  } catch {
    return undefined;
  }
}

/** Oldest first. */
export function marksIn(folder: string): MarkFile[] {
  return namesIn(folder)
    .filter(isMarkName)
    .map((name): MarkFile => {
      const file = path.join(folder, name);
      return { file, start: parseInt(name), read: () => parseMark(bytesIn(file)) };
    })
    .sort((a, b) => a.start - b.start);
}
