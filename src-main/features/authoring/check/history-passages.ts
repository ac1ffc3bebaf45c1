// The text that `git log -p` would show the agent.
import { setImmediate as pause } from 'node:timers/promises';
import type { Progress } from '../../../lib/progress';
import { type Folder, sha256Hex, toContent } from '../../../platform/folders/folder';
import { readHistory } from '../../../platform/git/history';
import { GitError } from '../../../platform/git/run';
import { isGenerated } from '../../../platform/secrets/source-code';
import { computeFingerprints } from '../../tasks/hand-edits';
import { type Passage, readSearchableText, type TaskCheckContext } from './context';

export const hashGitFolder = (dotGit: Folder): string => sha256Hex([JSON.stringify(computeFingerprints(dotGit))]);

/** Cached, since the editor checks the same task again after every edit. */
let cached: { id: string; passages: Passage[] } | undefined;

/** Versions of a file share most lines, so each passage has only a version's new lines and their neighbours. */
async function readPassages(dotGit: Folder, { signal }: Progress): Promise<Passage[]> {
  const passages: Passage[] = [];
  const seen = new Map<string, Set<string>>();
  for (const { name, type, bytes } of readHistory(dotGit)) {
    signal.throwIfAborted();
    const whole = bytes && !isGenerated(name) ? readSearchableText(toContent(bytes)) : undefined;
    if (whole === undefined) continue;
    const lines = (type === 'blob' ? whole : whole.slice(whole.indexOf('\n\n'))).split('\n');
    const known = seen.get(name) ?? new Set<string>();
    const isNew = lines.map((line) => !known.has(line));
    const text = lines.filter((_, at) => isNew[at - 1] || isNew[at] || isNew[at + 1]).join('\n');
    for (const line of text.split('\n')) known.add(line);
    seen.set(name, known);
    if (passages.push({ place: { part: 'history', path: name }, text }) % 100 === 0) await pause();
  }
  return passages;
}

export async function loadHistoryPassages(
  { workspace: { git } }: TaskCheckContext,
  progress: Progress,
): Promise<Passage[]> {
  if (!git) return [];
  const id = hashGitFolder(git);
  try {
    if (cached?.id !== id) cached = { id, passages: await readPassages(git, progress) };
    return cached.passages;
  } catch (error) {
    // The privacy scan reads the same history, and reports the error.
    if (error instanceof GitError) return [];
    throw error;
  }
}
