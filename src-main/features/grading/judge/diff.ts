// The delivery's diff, as one text for the LLM judge. A file that is left out is named in it, and in the evidence.
import { structuredPatch } from 'diff';
import { count, formatBytes } from '../../../lib/words';
import { diffFolders, type FolderEntry } from '../../../platform/folders/folder';
import { isJunkPath } from '../../../platform/folders/scan';
import type { FileChange } from '../../../platform/folders/shared/views';
import type { EvidenceFile, EvidenceStore } from './evidence-store';
import type { ExtractedText } from './extract-text';

/** Beyond these sizes a change is data or output, which the judge searches and reads with its tools. */
const MAX_FILE_DIFF_LENGTH = 150_000;
const MAX_DIFF_LENGTH = 1_000_000;
const MAX_DIFFED_BYTES = 20 * 1024 * 1024;
const MAX_NAMED_FILES = 300;
const DIFF_OPTIONS = { context: 4, maxEditLength: 2000 };

export interface JudgeDiff {
  text: string;
  files: number;
  /** Texts that changed, but whose diff is too long to show. */
  unshown: string[];
  /** Files that changed, but have no text: images, scans and the like. */
  unreadable: string[];
}

const splitLines = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));
const entrySize = (entry?: FolderEntry): number => (entry?.kind === 'file' ? entry.content.size : 0);
const textOrEmpty = (file: EvidenceFile): string => ('text' in file ? file.text : '');

function formatDiff(old: string, now: string): string {
  if (old === now)
    return old === '' ? '(It is empty.)' : '(Only its encoding, line endings, metadata or secrets differ.)';
  const hunks = old && now && structuredPatch('', '', old, now, undefined, undefined, DIFF_OPTIONS)?.hunks;
  const lines = hunks
    ? hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines.filter((line) => !line.startsWith('\\'))])
    : [...splitLines(old).map((line) => `-${line}`), ...splitLines(now).map((line) => `+${line}`)];
  return lines.join('\n');
}

async function readFileDiff(store: EvidenceStore, path: string, entry?: FolderEntry): Promise<ExtractedText> {
  if (entry?.kind === 'link') return { text: `(It is a link to ${entry.target}.)` };
  const was = await store.open({ in: 'before', path });
  const is = await store.open({ in: 'delivery', path });
  const shown = 'absent' in is ? was : is;
  return 'unreadable' in shown ? shown : { text: formatDiff(textOrEmpty(was), textOrEmpty(is)) };
}

export async function buildJudgeDiff(store: EvidenceStore, signal: AbortSignal): Promise<JudgeDiff> {
  const before = store.folder('before');
  const after = store.folder('delivery');
  const changes = diffFolders(before, after).filter(({ path }) => !isJunkPath(path));
  const sizeAfter = ({ path }: FileChange): number => entrySize(after.entries.get(path) ?? before.entries.get(path));
  // Edits to the workspace's own files come first, then small files: code and notes, before bulk output.
  const byPriority = changes.toSorted(
    (a, b) => Number(b.change === 'changed') - Number(a.change === 'changed') || sizeAfter(a) - sizeAfter(b),
  );

  const blocks = new Map<string, string>();
  const unreadable: string[] = [];
  let room = MAX_DIFF_LENGTH;
  for (const change of byPriority) {
    signal.throwIfAborted();
    if (room < 100 || sizeAfter(change) > MAX_DIFFED_BYTES) continue;
    const { path } = change;
    const diff = await readFileDiff(store, path, after.entries.get(path));
    if ('unreadable' in diff) unreadable.push(path);
    const block = `## ${path} (${change.change})\n${'text' in diff ? diff.text : `(It ${diff.unreadable}.)`}`;
    if (block.length > Math.min(room, MAX_FILE_DIFF_LENGTH)) continue;
    blocks.set(path, block);
    room -= block.length;
  }

  const unshown = changes.filter(({ path }) => !blocks.has(path));
  const describe = (file: FileChange): string => `${file.path} (${file.change}, ${formatBytes(sizeAfter(file))})`;
  const named = unshown.slice(0, MAX_NAMED_FILES).map(describe);
  if (unshown.length > named.length) named.push(`and ${count(unshown.length - named.length, 'more file')}`);
  const text = [
    changes.length === 0 ? 'The delivery changed no file.' : `The delivery changed ${count(changes.length, 'file')}.`,
    ...(unshown.length > 0 ? [['Too long to show, so read or search these:', ...named].join('\n')] : []),
    ...changes.flatMap(({ path }) => blocks.get(path) ?? []),
  ].join('\n\n');
  return { text, files: changes.length, unshown: unshown.map(({ path }) => path), unreadable };
}
