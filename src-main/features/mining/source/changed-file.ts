// A text file that the recorded work changed, with the lines that are new in it.
import { diffFolders, type Folder } from '../../../platform/folders/folder';
import { isGenerated } from '../../../platform/secrets/source-code';
import { readSearchableFile } from '../../authoring/check/context';
import { parseSource, type SourceFile } from './source-file';

export interface ChangedFile extends SourceFile {
  /** Its text in the workspace, or nothing if it is new. */
  before: string;
  /** The lines that the old text has nowhere, so not those that were only moved or indented. */
  added: Set<number>;
}

const squeeze = (line: string): string => line.replace(/\s+/g, '');

export function parseChange(path: string, before: string, after: string): ChangedFile {
  const file = parseSource(path, after);
  const old = new Set(['', ...before.split('\n').map(squeeze)]);
  return { ...file, before, added: new Set(file.lines.flatMap((line, at) => (old.has(squeeze(line)) ? [] : at))) };
}

/** Without deleted, binary and generated files. */
export function listChangedFiles(workspace: Folder, delivery: Folder): ChangedFile[] {
  return diffFolders(workspace, delivery, delivery.entries.keys()).flatMap(({ path }) => {
    const after = isGenerated(path) ? undefined : readSearchableFile(delivery, path);
    return after === undefined ? [] : parseChange(path, readSearchableFile(workspace, path) ?? '', after);
  });
}
