// Replaces a private value with one placeholder everywhere in a task, so that texts which were equal stay equal.
import { isUtf8 } from 'node:buffer';
import { CutpointError } from '../../lib/errors';
import { mapStrings } from '../../lib/json-strings';
import { detectUtf16, isBinary } from '../../lib/node/text';
import { escapeRegExp } from '../../lib/words';
import { type Folder, type FolderEntry, isLarge, toContent } from '../../platform/folders/folder';
import { rewriteHistory } from '../../platform/git/history';
import { GitError } from '../../platform/git/run';
import { findCredentials } from '../../platform/secrets/credential-files';
import { isDistinctiveSecret } from '../../platform/secrets/file-secrets';
import { createCodeDetector } from '../../platform/secrets/source-code';
import { type Redaction, TASK_PARTS } from './shared/task';
import type { Task } from './task';

export type Replacement = Pick<Redaction, 'kind' | 'placeholder'> & { value: string };

/** `path` is empty for a text that is no file. */
type Replacer = (text: string, path: string) => string;

const LABEL = /(?:pass|pwd|secret|token|key|auth)\w*\W{1,8}(?:str\W{1,4})?$|:\/\/[^\s:/@]*:$/i;
/** A secret of this length is replaced even in code, since no identifier this long looks like a key. */
const MIN_KEY_LENGTH = 20;

const isWord = (value: string): boolean => /^[\w.-]+$/.test(value) && !isDistinctiveSecret(value);

function patternFor({ kind, value }: Replacement): string {
  const literal = escapeRegExp(value);
  return kind !== 'secret' || isWord(value) ? `${literal}(?![\\w-]|\\.\\w)` : literal;
}

export function createReplacer(replacements: Replacement[]): Replacer {
  const byValue = new Map(replacements.map((replacement) => [replacement.value, replacement]));
  const patterns = replacements.toSorted((a, b) => b.value.length - a.value.length).map(patternFor);
  const pattern = new RegExp(patterns.join('|'), 'g');
  return (text, path) => {
    const isCode = createCodeDetector(path, text);
    // A password such as "postgres" is an ordinary word anywhere but after its own label.
    const isLabelled = (at: number): boolean =>
      LABEL.test(text.slice(Math.max(0, at - 100), at)) ||
      findCredentials(path, text).some(({ start, isSecret }) => isSecret && start === at);
    return text.replace(pattern, (value: string, at: number) => {
      const { kind, placeholder = value } = byValue.get(value) ?? {};
      if (kind !== 'secret') return isCode(at) ? value : placeholder;
      if (isWord(value)) return isLabelled(at) && !isCode(at) ? placeholder : value;
      return value.length < MIN_KEY_LENGTH && isCode(at) ? value : placeholder;
    });
  };
}

/** Keeps the file's encoding, and so every byte that is not replaced. */
function replaceInBytes(bytes: Buffer, path: string, change: Replacer): Buffer {
  if (isBinary(bytes)) return bytes;
  const wide = bytes.length % 2 === 0 ? detectUtf16(bytes) : undefined;
  const toLittleEndian = (data: Buffer): Buffer => (wide === 'utf-16be' ? Buffer.from(data).swap16() : data);
  const narrow = isUtf8(bytes) ? 'utf8' : 'latin1';
  const encoding = wide ? 'utf16le' : narrow;
  const text = toLittleEndian(bytes).toString(encoding);
  const changed = change(text, path);
  return changed === text ? bytes : toLittleEndian(Buffer.from(changed, encoding));
}

/** The same entry, if nothing changes. */
export function replaceInEntry(path: string, entry: FolderEntry, change: Replacer): FolderEntry {
  if (entry.kind === 'link') {
    const target = change(entry.target, '');
    return target === entry.target ? entry : { ...entry, target };
  }
  if (isLarge(entry.content)) return entry;
  const bytes = entry.content.read();
  const changed = replaceInBytes(bytes, path, change);
  return changed === bytes ? entry : { ...entry, content: toContent(changed) };
}

function replaceInHistory(dotGit: Folder, change: Replacer): Folder {
  try {
    return rewriteHistory(dotGit, (bytes, path) => replaceInBytes(bytes, path, change));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new CutpointError('damaged', `Nothing was redacted: the git history cannot be rewritten (${error.message}).`);
  }
}

/** Updates a redacted file's certainty: `verified` promises the original bytes, so it now counts as supplied. */
export function markRedacted({ provenance }: Omit<Task, 'id'>, path: string, reason: string): void {
  const file = provenance.files.find((listed) => listed.path === path);
  if (!file) return;
  const decision = file.certainty === 'verified' ? 'supplied' : file.decision;
  const evidence = `${reason} Before that: ${file.evidence}`;
  Object.assign(file, { certainty: 'inferred', proof: undefined, evidence, decision });
}

/** Changes the task in place. It leaves code alone: in a source file, only strings and comments change. */
export function replaceValues(task: Omit<Task, 'id'>, replacements: Replacement[], inHistory: boolean): void {
  if (replacements.length === 0) return;
  const change = createReplacer(replacements);
  for (const part of TASK_PARTS) {
    const folder = task.parts[part];
    if (!folder) continue;
    for (const [path, entry] of folder.entries) {
      const next = replaceInEntry(path, entry, change);
      folder.entries.set(path, next);
      if (next !== entry && part === 'workspace') markRedacted(task, path, 'Private values in it were redacted.');
    }
    if (folder.git && inHistory) folder.git = replaceInHistory(folder.git, change);
  }
  task.text = mapStrings(task.text, (text) => change(text, ''));
  task.provenance = mapStrings(task.provenance, (text) => change(text, ''));
}
