// A mark is a small file that says the hook ran for a prompt. It is written before the snapshot starts and again when
// that is complete. A failed run must leave a trace, or an earlier run for the same text could be mistaken for it.
import path from 'node:path';
import { stripPasteMarks } from '../../sessions/reading/paste-marks';
import { hashBytes, isSha256, listIfExists, randomFileName, readIfExists, type SnapshotStore } from './snapshot-store';

export interface RecorderSnapshot {
  end: number;
  /** The listing of the root folder. */
  tree: string;
  /** An object that lists what had only just changed, as `[path, ctime]`. A folder's path ends with a slash. */
  recent: string;
  /** The latest ctime of any file or folder. */
  newest: number;
}

export interface PromptMark {
  version: 1;
  /** The format of the agent's logs. */
  agent: string;
  session: string;
  /** See `hashPrompt`. The text is not stored, since another hook may block it for holding a secret. */
  prompt: string;
  root: string;
  start: number;
  snapshot?: RecorderSnapshot;
}

export interface MarkFile {
  file: string;
  start: number;
  /** Undefined if it is damaged, or from a newer Cutpoint. */
  read: () => PromptMark | undefined;
}

/** Text that an editor or the agent puts around what the person typed. */
const WRAPPING = /^(\s*<(ide_\w+|system-reminder)>[^]*?<\/\2>)+|\s--- Content from referenced files ---[^]*$/g;

export function hashPrompt(text: string): string {
  return hashBytes(stripPasteMarks(text.toWellFormed().replace(WRAPPING, '')).replace(/\s+/g, ' ').trim());
}

export function markFolder(store: SnapshotStore, agent: string, session: string): string {
  return store.resolve('sessions', hashBytes(`${agent}\n${session}`).slice(0, 32));
}

export function listMarkFolders(store: SnapshotStore): string[] {
  return listIfExists(store.resolve('sessions')).map((name) => store.resolve('sessions', name));
}

export const isMarkName = (name: string): boolean => /^\d+-[0-9a-f]+\.json$/.test(name);

export function newMarkFile(store: SnapshotStore, { agent, session, start }: PromptMark): string {
  return path.join(markFolder(store, agent, session), `${start}-${randomFileName()}.json`);
}

export function parseMark(bytes: Uint8Array | undefined): PromptMark | undefined {
  try {
    const mark = JSON.parse(new TextDecoder().decode(bytes)) as PromptMark;
    const { version, agent, session, prompt, root, start, snapshot } = mark;
    const hasNames = [agent, session, root].every((text) => typeof text === 'string') && isSha256(prompt);
    const hasValidSnapshot =
      snapshot === undefined ||
      (isSha256(snapshot.tree) && isSha256(snapshot.recent) && [snapshot.end, snapshot.newest].every(Number.isFinite));
    return version === 1 && hasNames && Number.isSafeInteger(start) && hasValidSnapshot ? mark : undefined;
  } catch {
    return undefined;
  }
}

/** Oldest first. */
export function listMarks(folder: string): MarkFile[] {
  return listIfExists(folder)
    .filter(isMarkName)
    .map((name): MarkFile => {
      const file = path.join(folder, name);
      return { file, start: parseInt(name), read: () => parseMark(readIfExists(file)) };
    })
    .sort((a, b) => a.start - b.start);
}
