// Detects files that were edited by hand in a task folder, since replay's certainty no longer applies to them.
import { comparePaths } from '../../lib/paths';
import { type Folder, type FolderEntry, hashBlob, hashContent, isLarge } from '../../platform/folders/folder';
import { isWithheld, type WorkspaceFile } from '../replay/shared/workspace';
import type { Provenance } from './shared/task';

/** Git's object id where there can be one, because the library knows that without reading the file. */
function computeFingerprint(entry: FolderEntry): string {
  if (entry.kind === 'link') return `link:${entry.target}`;
  const { content } = entry;
  return !content.oid && isLarge(content) ? `sha256:${hashContent(content)}` : `git:${hashBlob(content)}`;
}

export function computeFingerprints({ entries }: Folder): Record<string, string> {
  return Object.fromEntries([...entries].map(([path, entry]) => [path, computeFingerprint(entry)]));
}

/** Records every difference from the `written` fingerprints as a decision of the author's. */
export function recordHandEdits(provenance: Provenance, workspace: Folder, written: Map<string, string>): Provenance {
  const files = new Map(provenance.files.map((file) => [file.path, file]));
  const decisions = [...provenance.decisions];
  for (const path of new Set([...files.keys(), ...workspace.entries.keys()])) {
    const file = files.get(path);
    const entry = workspace.entries.get(path);
    const was = file !== undefined && !isWithheld(file);
    if (entry ? was && written.get(path) === computeFingerprint(entry) : !was) continue;
    const verb = was ? 'edited in' : 'added to';
    const note = `${entry ? verb : 'removed from'} the task folder`;
    const record = {
      path,
      certainty: entry ? 'inferred' : 'unknown',
      doubtful: false,
      decision: entry ? 'supplied' : 'dropped',
      evidence: `This file was ${note}.`,
      writtenIn: file?.writtenIn,
    } satisfies WorkspaceFile;
    files.set(path, record);
    decisions.push({ path, decision: record.decision, note });
  }
  return { ...provenance, files: [...files.values()].sort((a, b) => comparePaths(a.path, b.path)), decisions };
}
